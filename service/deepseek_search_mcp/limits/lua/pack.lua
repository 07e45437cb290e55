-- Replaces a closed day's hash with its compressed form, unless another worker has done so.
local key = book_key(args.book, args.day)
local packed = book_key('packed:' .. args.book, args.day)
if redis.call('EXISTS', key) == 0 then return 0 end
redis.call('DEL', packed)  -- A Redis that is out of memory refuses only a script's first write, and never a DEL.
redis.call('SET', packed, args.data, 'EX', args.seconds)
redis.call('DEL', key)
return 1

-- Replaces a closed day's hash with its compressed form, unless another worker has done so.
local packed = base .. 'packed:' .. args.day
if redis.call('EXISTS', usage_key(args.day)) == 0 then return 0 end
redis.call('DEL', packed)  -- A Redis that is out of memory refuses only a script's first write, and never a DEL.
redis.call('SET', packed, args.data, 'EX', args.seconds)
redis.call('DEL', usage_key(args.day))
return 1

-- Counts a request in its profile's window. Returns 0, or the milliseconds until there is room.
local key, id, limit = base .. 'window:' .. args.window, args.id, args.limit
local SPAN_MS = 60000

if redis.call('ZSCORE', key, id) then return 0 end
if args.is_tool_call then count_recent(args.window, 'calls') end
if redis.call('ZCOUNT', key, now - SPAN_MS, '+inf') >= limit then
  local blocking = redis.call('ZRANGE', key, -limit, -limit, 'WITHSCORES')
  return blocking[2] + SPAN_MS + 1 - now
end
-- Adding comes before trimming: a Redis that is out of memory refuses only a script's first write.
redis.call('ZADD', key, now, id)
redis.call('ZREMRANGEBYSCORE', key, '-inf', now - SPAN_MS - 1)
redis.call('PEXPIRE', key, SPAN_MS + 1)
return 0

-- The readiness check. It uses every command that the service needs, on key names that it builds as they do,
-- so that it fails wherever they would: on a full or read-only Redis, under a narrow ACL, or behind a cluster proxy.
local text, hash, set = base .. 'ready', base .. 'ready:hash', base .. 'ready:set'
local commands = {
  {'SET', text, 1}, {'GET', text}, {'EXISTS', text}, {'EXPIRE', text, 1}, {'PEXPIRE', text, 1000},
  {'HSET', hash, 'a', 1}, {'HINCRBY', hash, 'a', 1}, {'HGET', hash, 'a'}, {'HMGET', hash, 'a'}, {'HGETALL', hash},
  {'HDEL', hash, 'a'},
  {'ZADD', set, now, 'a'}, {'ZSCORE', set, 'a'}, {'ZCARD', set}, {'ZCOUNT', set, 0, 1}, {'ZRANGE', set, 0, 0},
  {'ZRANGEBYSCORE', set, 0, 1}, {'ZREMRANGEBYSCORE', set, 0, 1}, {'ZREM', set, 'a'}, {'DEL', text},
}
for _, command in ipairs(commands) do redis.call(unpack(command)) end
return 0

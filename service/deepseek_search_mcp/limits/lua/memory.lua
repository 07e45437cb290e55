-- Returns {bytes in use, maxmemory}, or zeros if this Redis refuses INFO.
local info = redis.pcall('INFO', 'memory')
if type(info) ~= 'string' then return {0, 0} end
return {tonumber(string.match(info, 'used_memory:(%d+)')) or 0, tonumber(string.match(info, 'maxmemory:(%d+)')) or 0}

-- Counts each profile's tool calls of the last ten minutes, in one hash for each half minute.
-- A field is "<profile> calls" or "<profile> served".
local BUCKET_MS, BUCKETS = 30000, 20

local function recent_key(age) return base .. 'recent:' .. string.format('%d', math.floor(now / BUCKET_MS) - age) end

local function count_recent(profile, what)
  redis.call('HINCRBY', recent_key(0), profile .. ' ' .. what, 1)
  redis.call('PEXPIRE', recent_key(0), (BUCKETS + 1) * BUCKET_MS)
end

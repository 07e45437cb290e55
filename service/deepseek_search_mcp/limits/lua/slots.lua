-- Slots and pacing, for the scripts that admit, settle and tick.
-- A call id names one call: "<worker> <serial> <tool> <the most slots for its profile, or 0> <profile>".
local slot_count, qps = args.slots, args.qps
local SLOTS, HELD = base .. 'slots', base .. 'held'
local LEASE_MS, PACE_MS, IDLE_MS = 8000, 1100, 900000

local function parse(id)
  local worker, tool, cap, profile = string.match(id, '^(%S+) %S+ (%S+) (%d+) (.+)$')
  return {id = id, worker = worker, tool = tool, cap = tonumber(cap), profile = profile}
end

local function put(key, score, member)
  local added = redis.call('ZADD', key, score, member)
  redis.call('PEXPIRE', key, IDLE_MS)
  return added == 1
end

local function count_held(call, change)
  for _, field in ipairs({call.tool, ':' .. call.profile}) do
    if redis.call('HINCRBY', HELD, field, change) <= 0 then redis.call('HDEL', HELD, field) end
  end
end

local function held(field)
  return tonumber(redis.call('HGET', HELD, field)) or 0
end

local function hold(call, duration)
  if put(SLOTS, now + duration, call.id) then count_held(call, 1) end
  redis.call('PEXPIRE', HELD, IDLE_MS)
end

local function release(call)
  if redis.call('ZREM', SLOTS, call.id) == 1 then count_held(call, -1) end
end

-- Counts the call against its endpoint's QPS, as sent at that time.
local function pace(call, sent)
  if qps[call.tool] == 0 then return end
  put(base .. 'pace:' .. call.tool, sent, call.id)
  redis.call('ZREMRANGEBYSCORE', base .. 'pace:' .. call.tool, '-inf', now - PACE_MS)
end

local function paced_out(tool)
  return qps[tool] > 0 and redis.call('ZCOUNT', base .. 'pace:' .. tool, now - PACE_MS + 1, '+inf') >= qps[tool]
end

local function tool_has_room(tool)
  if redis.call('ZCARD', SLOTS) >= slot_count or paced_out(tool) then return false end
  return tool ~= 'fetch' or held('fetch') < math.max(1, slot_count - 1)
end

local function profile_has_room(call)
  return call.cap == 0 or held(':' .. call.profile) < call.cap
end

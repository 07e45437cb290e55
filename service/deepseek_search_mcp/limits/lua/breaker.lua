-- A circuit breaker for each tool. Its hash exists from the first failure until the next good reply:
--   failures, first, last   how many calls failed in a row, and when the first and the last of them did
--   pause, until            set while it is open: the length of the pause, and its end
--   probe                   the call that was let through after the pause
local FIRST_PAUSE_MS, LONGEST_PAUSE_MS, WAIT_FOR_PROBE_MS = 2000, 30000, 1000

local function breaker_key(tool) return base .. 'breaker:' .. tool end

-- Returns the milliseconds for which calls are refused, or 0, and whether the next call would be the probe.
local function breaker_wait(tool, threshold)
  if threshold == 0 then return 0, false end
  local state = redis.call('HMGET', breaker_key(tool), 'until', 'probe')
  if not state[1] then return 0, false end
  if now < tonumber(state[1]) then return state[1] - now, false end
  -- A probe that no longer holds a slot has ended without a verdict, or its worker has died.
  if state[2] and redis.call('ZSCORE', SLOTS, state[2]) then return WAIT_FOR_PROBE_MS, false end
  return 0, true
end

-- Records what a call showed about DeepSeek. Returns 'opened', 'closed' or 'unchanged'.
local function breaker_record(call, health, threshold)
  if health == 'unknown' then return 'unchanged' end
  local key = breaker_key(call.tool)
  local state = redis.call('HMGET', key, 'first', 'pause', 'probe')
  local first, pause, probe = state[1], state[2], state[3]
  if health == 'up' then
    if first then redis.call('DEL', key) end
    return pause and 'closed' or 'unchanged'
  end

  local failures = redis.call('HINCRBY', key, 'failures', 1)
  redis.call('HSET', key, 'first', first or now, 'last', now)
  redis.call('EXPIRE', key, 86400)
  if pause and probe == call.id then
    pause = math.min(2 * pause, LONGEST_PAUSE_MS)
    redis.call('HSET', key, 'pause', pause, 'until', now + pause)
  elseif not pause and threshold > 0 and failures >= threshold then
    redis.call('HSET', key, 'pause', FIRST_PAUSE_MS, 'until', now + FIRST_PAUSE_MS)
    return 'opened'
  end
  return 'unchanged'
end

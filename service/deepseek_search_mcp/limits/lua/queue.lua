-- The queue. Each profile has a lane for each tool; the profile served longest ago goes next.
-- A free slot is offered to that call, which claims it in admit.lua. An offer costs no money.
local OFFERS, ORDER = base .. 'offers', base .. 'order'
local OFFER_MS, HEARTBEAT_MS = 3000, 2000

local function lane(tool, profile) return base .. 'lane:' .. tool .. ':' .. profile end
local function turns(tool) return base .. 'turns:' .. tool end

local function anyone_waits()
  return redis.call('EXISTS', turns('search'), turns('fetch')) > 0
end

local function next_number()
  local number = redis.call('HINCRBY', ORDER, '#', 1)
  redis.call('PEXPIRE', ORDER, IDLE_MS)
  return number
end

-- Returns 1 if the worker had been taken for dead, so that its waiters may have been dropped.
local function heartbeat(worker)
  local key = base .. 'worker:' .. worker
  local alive_until = tonumber(redis.call('GET', key)) or 0
  redis.call('SET', key, now + HEARTBEAT_MS, 'PX', IDLE_MS)
  return alive_until > now and 0 or 1
end

local function enqueue(call)
  if redis.call('ZSCORE', lane(call.tool, call.profile), call.id) then return end
  put(lane(call.tool, call.profile), next_number(), call.id)
  put(turns(call.tool), redis.call('HGET', ORDER, call.profile) or 0, call.profile)
end

local function dequeue(call)
  local key = lane(call.tool, call.profile)
  if redis.call('ZREM', key, call.id) == 1 and redis.call('EXISTS', key) == 0 then
    redis.call('ZREM', turns(call.tool), call.profile)
  end
end

local function take_turn(profile)
  local number = next_number()
  redis.call('HSET', ORDER, profile, number)
  redis.call('ZADD', turns('search'), 'XX', number, profile)
  redis.call('ZADD', turns('fetch'), 'XX', number, profile)
end

-- Takes back whatever the call has: its place, its offer or its slot.
local function withdraw(call)
  dequeue(call)
  release(call)
  if redis.call('ZREM', OFFERS, call.id) == 1 then
    redis.call('ZREM', base .. 'pace:' .. call.tool, call.id)
  end
end

-- The call that is next for this tool. Each profile that it passes holds a slot, which bounds the search.
local function first_in_line(tool)
  local rank = 0
  while true do
    local entry = redis.call('ZRANGE', turns(tool), rank, rank, 'WITHSCORES')
    if not entry[1] then return nil end
    local head = redis.call('ZRANGE', lane(tool, entry[1]), 0, 0, 'WITHSCORES')
    local call = head[1] and parse(head[1])
    if not call then
      redis.call('ZREM', turns(tool), entry[1])
    elseif (tonumber(redis.call('GET', base .. 'worker:' .. call.worker)) or 0) <= now then
      dequeue(call)
    elseif profile_has_room(call) then
      call.turn, call.arrival = tonumber(entry[2]), tonumber(head[2])
      return call
    else
      rank = rank + 1
    end
  end
end

local function earlier(a, b)
  if not (a and b) then return a or b end
  if a.turn ~= b.turn then return a.turn < b.turn and a or b end
  return a.arrival < b.arrival and a or b
end

local function reap()
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', SLOTS, '-inf', now)) do withdraw(parse(id)) end
end

-- Offers every free slot. `awake` is the id of a call that needs no wake-up message.
local function dispatch(awake)
  while anyone_waits() do
    local call = earlier(tool_has_room('search') and first_in_line('search'),
                         tool_has_room('fetch') and first_in_line('fetch'))
    if not call then return end
    dequeue(call)
    take_turn(call.profile)
    hold(call, OFFER_MS)
    pace(call, now + OFFER_MS)
    put(OFFERS, now, call.id)
    if call.id ~= awake then redis.pcall('PUBLISH', base .. 'wake:' .. call.worker, call.id) end
  end
end

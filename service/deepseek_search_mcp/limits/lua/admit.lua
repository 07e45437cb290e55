-- Refuses, queues or admits a call. An admitted call is charged, and its billing is 'unknown' until it is settled.
-- Returns {verdict, 1 if the worker was forgotten, ms until an open breaker lets a call through}.
local call, day, currency, price = parse(ARGV[4]), ARGV[5], ARGV[6], ARGV[7]
local service_budget, profile_budget = tonumber(ARGV[8]), tonumber(ARGV[9])  -- nil is no cap
local breaker_threshold = tonumber(ARGV[10])
local record = base .. 'call:' .. call.id

if redis.call('EXISTS', record) == 1 then return {'admitted', 0, 0} end
if redis.call('ZSCORE', DONE, call.id) then return {'already_settled', 0, 0} end
reap()

local spent = redis.call('HMGET', usage_key(day), currency,
  call.profile .. ' search ' .. currency .. ' cost', call.profile .. ' fetch ' .. currency .. ' cost')
local paused_ms, is_probe = breaker_wait(call.tool, breaker_threshold)
local refusal = (service_budget and (spent[1] or 0) + price > service_budget and 'service_budget')
  or (profile_budget and (spent[2] or 0) + (spent[3] or 0) + price > profile_budget and 'profile_budget')
  or (paused_ms > 0 and 'breaker_open')
if refusal then
  withdraw(call)
  dispatch()
  return {refusal, 0, paused_ms}
end

local forgotten = 0
if redis.call('ZREM', OFFERS, call.id) == 0 then
  if not anyone_waits() and tool_has_room(call.tool) and profile_has_room(call) then
    take_turn(call.profile)
  else
    forgotten = heartbeat(call.worker)
    enqueue(call)
    dispatch(call.id)
    if redis.call('ZREM', OFFERS, call.id) == 0 then return {'waiting', forgotten, 0} end
  end
end

local account = call.profile .. ' ' .. call.tool .. ' ' .. currency
if is_probe then redis.call('HSET', breaker_key(call.tool), 'probe', call.id) end
hold(call, LEASE_MS)
pace(call, now)
redis.call('SET', record, day .. ' ' .. currency .. ' ' .. price, 'EX', 2 * 86400)
book(day, account .. ' unknown unsettled', 1)
charge(day, account, currency, price)
renew_expiry(day)
return {'admitted', forgotten, 0}

-- Refuses, queues or admits a call. An admitted call is charged, and its billing is 'unknown' until it is settled.
-- Returns {verdict, 1 if the worker was forgotten, ms until an open breaker lets a call through, spending before it}.
local call, day, currency, price = parse(args.call), args.day, args.currency, args.price
local record = base .. 'call:' .. call.id
local spent = spending(day, args.budgets)

if redis.call('EXISTS', record) == 1 then return {'admitted', 0, 0, spent} end
if redis.call('ZSCORE', DONE, call.id) then return {'already_settled', 0, 0, spent} end
reap()

local paused_ms, is_probe = breaker_wait(call.tool, args.breaker_threshold)
local refusal = paused_ms > 0 and 'breaker_open'
for index, budget in ipairs(args.budgets) do
  if spent[index] + price > budget.limit then refusal = 'over_budget' end
end
if refusal then
  withdraw(call)
  dispatch()
  return {refusal, 0, paused_ms, spent}
end

local forgotten = 0
if redis.call('ZREM', OFFERS, call.id) == 0 then
  if not anyone_waits() and tool_has_room(call.tool) and profile_has_room(call) then
    take_turn(call.profile)
  else
    forgotten = heartbeat(call.worker)
    enqueue(call)
    dispatch(call.id)
    if redis.call('ZREM', OFFERS, call.id) == 0 then return {'waiting', forgotten, 0, spent} end
  end
end

local account = {day = day, profile = call.profile, group = args.group, tool = call.tool, currency = currency}
if is_probe then redis.call('HSET', breaker_key(call.tool), 'probe', call.id) end
hold(call, LEASE_MS)
pace(call, now)
redis.call('SET', record, day .. ' ' .. currency .. ' ' .. price .. ' ' .. args.group, 'EX', 2 * 86400)
book(account, 'unknown', 'unsettled', 1)
charge(account, price)
renew_expiry(account)
return {'admitted', forgotten, 0, spent}

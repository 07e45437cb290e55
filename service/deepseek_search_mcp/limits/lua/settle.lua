-- Ends a call, whether it waited or ran: frees what it held, and reclassifies its charge once.
-- Returns how the call changed its tool's circuit breaker.
local call, billing, outcome = parse(args.call), args.billing, args.outcome
local breaker_change = 'unchanged'
local record = base .. 'call:' .. call.id

withdraw(call)  -- removing comes first, so that the script also runs when Redis is out of memory
mark_done(call.id)
local charged = redis.call('GET', record)
if charged then
  local day, currency, price, group = string.match(charged, '(%S+) (%S+) (%S+) ?(%S*)')
  local account = {day = day, profile = call.profile, group = group, tool = call.tool, currency = currency}
  redis.call('DEL', record)
  if outcome then book(account, billing, outcome, 1) end
  book(account, 'unknown', 'unsettled', -1)
  if billing == 'free' and price ~= '0' then charge(account, '-' .. price) end
  if args.is_served then count_recent(call.profile, 'served') end
  breaker_change = breaker_record(call, args.health, args.breaker_threshold)
end
reap()
dispatch()
return breaker_change

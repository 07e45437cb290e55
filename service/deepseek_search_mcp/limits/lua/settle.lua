-- Ends a call, whether it waited or ran: frees what it held, and reclassifies its charge once.
-- Returns how the call changed its tool's circuit breaker.
local call, billing, outcome = parse(args.call), args.billing, args.outcome
local breaker_change = 'unchanged'
local record = base .. 'call:' .. call.id

withdraw(call)  -- removing comes first, so that the script also runs when Redis is out of memory
mark_done(call.id)
local charged = redis.call('GET', record)
if charged then
  local day, currency, price = string.match(charged, '(%S+) (%S+) (%S+)')
  local account = call.profile .. ' ' .. call.tool .. ' ' .. currency
  redis.call('DEL', record)
  if outcome then book(day, account .. ' ' .. billing .. ' ' .. outcome, 1) end
  book(day, account .. ' unknown unsettled', -1)
  if billing == 'free' and price ~= '0' then charge(day, account, currency, '-' .. price) end
  breaker_change = breaker_record(call, args.health, args.breaker_threshold)
end
reap()
dispatch()
return breaker_change

-- Ends a call, whether it waited or ran: frees what it held, and reclassifies its charge once.
local call, billing, outcome = parse(ARGV[4]), ARGV[5], ARGV[6]
local record = base .. 'call:' .. call.id

withdraw(call)  -- removing comes first, so that the script also runs when Redis is out of memory
mark_done(call.id)
local charged = redis.call('GET', record)
if charged then
  local day, currency, price = string.match(charged, '(%S+) (%S+) (%S+)')
  local account = call.profile .. ' ' .. call.tool .. ' ' .. currency
  redis.call('DEL', record)
  book(day, account .. ' ' .. billing .. ' ' .. outcome, 1)
  book(day, account .. ' unknown unsettled', -1)
  if billing == 'free' and price ~= '0' then charge(day, account, currency, '-' .. price) end
end
reap()
dispatch()
return 0

-- Records a call that the cache answered, and the price that it saved.
-- Returns the spending.
local call, day, price = args.call, args.day, args.price
local account = call.profile .. ' ' .. call.tool .. ' ' .. args.currency
if mark_done(call.id) then
  book(day, account .. ' cached cached', 1)  -- Its billing, then its outcome.
  book(day, account .. ' saved', price)
  renew_expiry(day)
end
return spending(day, args.budgets)

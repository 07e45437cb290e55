-- Records a call that the cache answered, and the price that it saved.
-- Returns the spending.
local account = args.account
if mark_done(args.id) then
  book(account, 'cached', 'cached', 1)
  book(account, 'saved', nil, args.price)
  renew_expiry(account)
  count_recent(account.profile, 'served')
end
return spending(account.day, args.budgets)

-- Records a call that the cache answered, and the price that it saved.
-- Returns the spending.
local id, day, profile, tool, currency, price, with_month = unpack(ARGV)
local account = profile .. ' ' .. tool .. ' ' .. currency
if mark_done(id) then
  book(day, account .. ' cached cached', 1)  -- Its billing, then its outcome.
  book(day, account .. ' saved', price)
  renew_expiry(day)
end
return spending(day, profile, currency, with_month == '1')

-- Records a call that the cache answered, and the price that it saved.
local id, day, account, price = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if mark_done(id) then
  book(day, account .. ' cached cached', 1)  -- Its billing, then its outcome.
  book(day, account .. ' saved', price)
  renew_expiry(day)
end
return 0

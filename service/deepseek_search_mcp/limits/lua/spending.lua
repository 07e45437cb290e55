-- Returns {what was spent of each budget, the ids of the calls in flight}. Those calls may still be refunded.
local in_flight = {}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', base .. 'slots', now + 1, '+inf')) do
  if redis.call('EXISTS', base .. 'call:' .. id) == 1 then in_flight[#in_flight + 1] = id end
end
return {spending(args.day, args.budgets), in_flight}

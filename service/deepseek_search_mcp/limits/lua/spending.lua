-- Returns {what was spent of each budget, "<group> <profile>" for each call in flight}. Those may still be refunded.
local in_flight = {}
for _, id in ipairs(redis.call('ZRANGEBYSCORE', base .. 'slots', now + 1, '+inf')) do
  local record = redis.call('GET', base .. 'call:' .. id)
  if record then in_flight[#in_flight + 1] = string.match(record, '%S+ %S+ %S+ ?(%S*)') .. string.match(id, ' %S+$') end
end
return {spending(args.day, args.budgets), in_flight}

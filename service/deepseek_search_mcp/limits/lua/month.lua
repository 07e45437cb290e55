-- Records a month's budgets in a hash from "<scope> <owner>" to "<currency> <limit>". An empty value removes one.
local key = base .. 'budgets:' .. args.month
for owner, budget in pairs(args.budgets) do
  if budget == '' then redis.call('HDEL', key, owner) else redis.call('HSET', key, owner, budget) end
end
redis.call('EXPIRE', key, 432 * 86400)
return 0

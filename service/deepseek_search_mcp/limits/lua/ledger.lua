-- A day's usage is one hash. An account is "<profile> <tool> <currency>"; money is whole millionths.
local DONE = base .. 'done'

local function usage_key(day) return base .. 'usage:' .. day end

local function book(day, field, change)
  if redis.call('HINCRBY', usage_key(day), field, change) == 0 then redis.call('HDEL', usage_key(day), field) end
end

local function renew_expiry(day)
  redis.call('EXPIRE', usage_key(day), 400 * 86400)
end

local function charge(day, account, currency, amount)
  book(day, account .. ' cost', amount)
  book(day, currency, amount)
end

-- Remembers for two minutes that a call is over, so that a late or repeated command cannot count it again.
local function mark_done(id)
  redis.call('ZREMRANGEBYSCORE', DONE, '-inf', now)
  local first = redis.call('ZADD', DONE, now + 120000, id) == 1
  redis.call('PEXPIRE', DONE, 120000)
  return first
end

-- Returns what was spent of each budget: the sum of its `fields` on that day or, if `is_monthly`, in its month.
-- A month is the sum of its days, so it also counts days from before a monthly budget was set.
local function spending(day, budgets)
  local spent = {}
  for index, budget in ipairs(budgets) do
    spent[index] = 0
    for number = 1, budget.is_monthly and 31 or 1 do
      local some_day = budget.is_monthly and string.sub(day, 1, 8) .. string.format('%02d', number) or day
      for _, amount in ipairs(redis.call('HMGET', usage_key(some_day), unpack(budget.fields))) do
        spent[index] = spent[index] + (amount or 0)
      end
    end
  end
  return spent
end

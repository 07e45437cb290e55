-- A day has two books, each one hash: 'usage' by profile, and 'groups' by the group that a profile was in when it was
-- charged. A field is "<profile or group> <tool> <currency> <what>"; money is whole millionths.
local DONE = base .. 'done'

local function book_key(name, day) return base .. name .. ':' .. day end

local function add(key, field, change)
  if redis.call('HINCRBY', key, field, change) == 0 then redis.call('HDEL', key, field) end
end

-- An account has the day, profile, group, tool and currency of one call. Only 'usage' keeps the outcome.
local function book(account, what, outcome, change)
  local field = ' ' .. account.tool .. ' ' .. account.currency .. ' ' .. what
  add(book_key('usage', account.day), account.profile .. field .. (outcome and ' ' .. outcome or ''), change)
  if account.group ~= '' then add(book_key('groups', account.day), account.group .. field, change) end
end

local function renew_expiry(account)
  redis.call('EXPIRE', book_key('usage', account.day), 400 * 86400)
  if account.group ~= '' then redis.call('EXPIRE', book_key('groups', account.day), 400 * 86400) end
end

local function charge(account, amount)
  book(account, 'cost', nil, amount)
  add(book_key('usage', account.day), account.currency, amount)
end

-- Remembers for two minutes that a call is over, so that a late or repeated command cannot count it again.
local function mark_done(id)
  redis.call('ZREMRANGEBYSCORE', DONE, '-inf', now)
  local first = redis.call('ZADD', DONE, now + 120000, id) == 1
  redis.call('PEXPIRE', DONE, 120000)
  return first
end

-- Returns what was spent of each budget: the sum of its `fields` in its `book`, on that day or, if `is_monthly`, in its
-- month. A month is the sum of its days, so it also counts days from before a monthly budget was set.
local function spending(day, budgets)
  local spent = {}
  for index, budget in ipairs(budgets) do
    spent[index] = 0
    for number = 1, budget.is_monthly and 31 or 1 do
      local some_day = budget.is_monthly and string.sub(day, 1, 8) .. string.format('%02d', number) or day
      for _, amount in ipairs(redis.call('HMGET', book_key(budget.book, some_day), unpack(budget.fields))) do
        spent[index] = spent[index] + (amount or 0)
      end
    end
  end
  return spent
end

-- A day's usage is one hash. An account is "<profile> <tool> <currency>"; money is whole millionths.
local DONE = KEYS[1] .. 'done'

local function usage_key(day) return KEYS[1] .. 'usage:' .. day end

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

-- Returns what was spent: {the service's month, the profile's month, the service's day, the profile's day}.
-- A month is the sum of its days, so it also counts days from before a monthly budget was set.
local function spending(day, profile, currency, with_month)
  local function on(some_day)
    local spent = redis.call('HMGET', usage_key(some_day), currency,
      profile .. ' search ' .. currency .. ' cost', profile .. ' fetch ' .. currency .. ' cost')
    return tonumber(spent[1] or 0), (spent[2] or 0) + (spent[3] or 0)
  end
  local by_service, by_profile = 0, 0
  for number = 1, with_month and 31 or 0 do
    local service_part, profile_part = on(string.sub(day, 1, 8) .. string.format('%02d', number))
    by_service, by_profile = by_service + service_part, by_profile + profile_part
  end
  return {by_service, by_profile, on(day)}
end

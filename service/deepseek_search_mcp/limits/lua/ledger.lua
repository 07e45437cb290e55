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

-- Returns {slots in use, calls waiting}.
local waiting = 0
for _, tool in ipairs({'search', 'fetch'}) do
  for _, profile in ipairs(redis.call('ZRANGE', base .. 'turns:' .. tool, 0, -1)) do
    waiting = waiting + redis.call('ZCARD', base .. 'lane:' .. tool .. ':' .. profile)
  end
end
return {redis.call('ZCOUNT', base .. 'slots', now + 1, '+inf'), waiting}

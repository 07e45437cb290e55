-- Returns {field, count, ...} for the last ten minutes: the given `fields` of recent.lua, or else all of them.
-- All includes "<profile> pending", for calls that hold a slot or wait for one.
local counts = {}
local function add(field, count) counts[field] = (counts[field] or 0) + (count or 0) end

for age = 0, BUCKETS - 1 do
  if args.fields then
    for _, field in ipairs(args.fields) do add(field, redis.call('HGET', recent_key(age), field)) end
  else
    local flat = redis.call('HGETALL', recent_key(age))
    for index = 1, #flat, 2 do add(flat[index], flat[index + 1]) end
  end
end
if not args.fields then
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', base .. 'slots', now + 1, '+inf')) do
    add(string.match(id, '%S+$') .. ' pending', 1)
  end
  for _, tool in ipairs({'search', 'fetch'}) do
    for _, profile in ipairs(redis.call('ZRANGE', base .. 'turns:' .. tool, 0, -1)) do
      add(profile .. ' pending', redis.call('ZCARD', base .. 'lane:' .. tool .. ':' .. profile))
    end
  end
end

local reply = {}
for field, count in pairs(counts) do
  reply[#reply + 1] = field
  reply[#reply + 1] = count
end
return reply

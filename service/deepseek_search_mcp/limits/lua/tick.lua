-- Renews the worker's leases, restoring any that is gone, and moves the queue on.
-- Returns {1 if the worker was forgotten, ms until pacing next lets a waiter go or 0, its offered call ids...}.
local worker = args.worker
reap()
local reply = {heartbeat(worker), 0}
for _, id in ipairs(args.leases) do
  if not redis.call('ZSCORE', DONE, id) then hold(parse(id), LEASE_MS) end
end
dispatch()

for _, tool in ipairs({'search', 'fetch'}) do
  if redis.call('EXISTS', turns(tool)) == 1 and paced_out(tool) then
    local blocking = redis.call('ZRANGE', base .. 'pace:' .. tool, -qps[tool], -qps[tool], 'WITHSCORES')
    local wait = blocking[2] + PACE_MS - now
    if reply[2] == 0 or wait < reply[2] then reply[2] = wait end
  end
end
for _, id in ipairs(redis.call('ZRANGE', OFFERS, 0, -1)) do
  if parse(id).worker == worker then reply[#reply + 1] = id end
end
return reply

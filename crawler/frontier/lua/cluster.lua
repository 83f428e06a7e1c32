-- Who is alive, and how much work there is for them.

local HEARD_WITHIN_MS = 6000
local LEADER_MS = 3000
local SHIFT_START_MS = 3000 -- a shift that has not begun by then is presumed lost in the broker
local PAUSE_GRACE_MS = 2000 -- for the requests under way, which would otherwise be made again
local LOOK_AHEAD_MS = 150

-- Renews a worker's shifts and leases. Returns the tokens that it should give up.
function op.heartbeat(args)
  proceed_when_full()
  call('HSET', WORKERS, args.worker, cmsgpack.pack(args.slots, now))
  if args.slots == 0 then call('HDEL', WORKERS, args.worker) end
  if args.first then wake_coordinator() end
  for shift, id in pairs(args.shifts) do call('ZADD', job_key(id) .. ':shifts', 'XX', now + HEARD_WITHIN_MS, shift) end
  local void = {}
  for _, token in ipairs(args.tokens) do
    local packed = call('HGET', LEASES, token)
    if packed then call('ZADD', LEASE_ENDS, now + LEASE_MS, token) end
    local job = packed and load_job(cmsgpack.unpack(packed).job) or {}
    local wanted = is_crawling(job) or (job.state == 'paused' and now < job.changed + PAUSE_GRACE_MS)
    if not wanted then void[#void + 1] = token end
  end
  return void
end

function op.end_shift(args)
  proceed_when_full()
  call('ZREM', job_key(args.job) .. ':shifts', args.shift)
end

op.wake = wake_coordinator

function op.check_writable() refuse_when_full() end

function op.book_shifts(args)
  refuse_when_full()
  for _, shift in ipairs(args.shifts) do call('ZADD', job_key(args.job) .. ':shifts', now + SHIFT_START_MS, shift) end
end

local function live_workers()
  local flat, workers, slots, silent = call('HGETALL', WORKERS), 0, 0, {}
  for i = 1, #flat, 2 do
    local offered, heard = cmsgpack.unpack(flat[i + 1])
    if heard > now - HEARD_WITHIN_MS then workers, slots = workers + 1, slots + offered else silent[#silent + 1] = flat[i] end
  end
  return workers, slots, silent
end

local function shifts_wanted(job)
  if not is_crawling(job) then return 0 end
  if job.backlog > MAX_BACKLOG then return job.leased end
  local hosts = call('ZCARD', job.prefix .. 'ready') + call('ZCOUNT', job.prefix .. 'waiting', '-inf', now + LOOK_AHEAD_MS)
  local wanted = job.leased + (budget_spent(job) and 0 or math.min(job.queued, hosts * job.per_host))
  return math.min(wanted, job.parallel or wanted)
end

-- Returns the job's demand for shifts, or nothing once it needs no more attention.
local function tend(job)
  if job.state == 'running' and job.attached_until and job.attached_until < now then set_state(job, 'paused', 'abandoned') end
  if job.state == 'running' then promote(job) end
  settle(job)
  local idle = job.state ~= 'running' and job.leased == 0 and (job.state == 'paused' or free_frontier(job))
  save(job)
  if idle then return end
  call('ZREMRANGEBYSCORE', job.prefix .. 'shifts', '-inf', now)
  return { job = job.id, wanted = shifts_wanted(job), running = call('ZCARD', job.prefix .. 'shifts') }
end

function op.tick(args)
  proceed_when_full()
  call('ZREMRANGEBYSCORE', COORDINATORS, '-inf', now)
  call('ZADD', COORDINATORS, now + HEARD_WITHIN_MS, args.coordinator)
  if (call('GET', LEADER) or args.coordinator) ~= args.coordinator then return cjson.encode({ leader = false }) end
  call('SET', LEADER, args.coordinator, 'PX', LEADER_MS)

  local _, slots, silent = live_workers()
  for _, worker in ipairs(silent) do call('HDEL', WORKERS, worker) end
  local answer = { leader = true, slots = slots, lapsed = reap() }
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do
    local demand = tend(load_job(id))
    if demand then
      answer.demands = answer.demands or {}
      table.insert(answer.demands, demand)
    else
      call('SREM', ACTIVE, id)
    end
  end
  for _, id in ipairs(call('ZRANGEBYSCORE', EXPIRING, '-inf', now, 'LIMIT', 0, 10)) do delete(load_job(id)) end
  return cjson.encode(answer)
end

function op.resign(args)
  call('ZREM', COORDINATORS, args.coordinator)
  if call('GET', LEADER) == args.coordinator then call('DEL', LEADER) end
end

function op.census()
  local workers, slots = live_workers()
  local census = { workers = workers, slots = slots, coordinators = 0, schedulers = 0, running = 0, detached = 0,
    queued = 0, ready_hosts = 0, leases = call('HLEN', LEASES),
    notifications = call('ZCOUNT', OUTBOX, '-inf', now + 60000),
    counters = pairs_of(call('HGETALL', METRICS), tonumber) }
  for _, name in ipairs(call('ZRANGEBYSCORE', COORDINATORS, now, '+inf')) do
    census.coordinators = census.coordinators + 1
    if name:find('^standing') then census.schedulers = census.schedulers + 1 end
  end
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do
    local job = load_job(id)
    if job.state == 'running' then
      census.running, census.queued = census.running + 1, census.queued + job.queued + job.delayed
      census.ready_hosts = census.ready_hosts + call('ZCARD', job.prefix .. 'ready')
      if not job.attached_until then census.detached = census.detached + 1 end
    end
  end
  return cjson.encode(census)
end

-- For a private stack that no command is using: what they were watching must not run on unwatched.
function op.pause_attached()
  proceed_when_full()
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do
    local job = load_job(id)
    if job.state == 'running' and job.attached_until then
      set_state(job, 'paused', 'abandoned')
      save(job)
    end
  end
end

-- For a private stack whose workers are all gone: their leases need not be waited out.
function op.forget_processes()
  proceed_when_full()
  for _, token in ipairs(call('ZRANGE', LEASE_ENDS, 0, -1)) do call('ZADD', LEASE_ENDS, 0, token) end
  call('DEL', WORKERS, LEADER, COORDINATORS, 'webhunter-shifts', 'unacked', 'unacked_index')
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do call('DEL', job_key(id) .. ':shifts') end
end

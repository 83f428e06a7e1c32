-- Politeness: one record for each host, shared by all jobs. Its locks are counted here and owned by leases.

local HOST_MEMORY_MS = 7200000 -- longer than any request may take
local HOST_TURN_MS = 100 -- how long a job keeps a host that other jobs want
local HOST_GRACE_MS = 300 -- how long a free host is held for the job whose turn it is
local LOCAL_HOSTS = { ['localhost'] = true, ['127.0.0.1'] = true, ['[::1]'] = true }

local hosts_in_hand = {}

local function load_host(name)
  local host = hosts_in_hand[name]
  if host then return host end
  local packed = call('GET', 'wh:host:' .. name)
  host = packed and cmsgpack.unpack(packed) or {
    locks = 0, last_end = 0, free_at = 0, crawl_delay = 0, latency = 0, failures = 0, throttles = 0, turn_end = 0,
    line = {}, -- the jobs that are waiting for a turn
  }
  host.name, hosts_in_hand[name] = name, host
  return host
end

local function save_hosts()
  for name, host in pairs(hosts_in_hand) do
    if host.changed then
      host.changed, host.name = nil, nil
      local needed_for = math.floor(math.max(host.free_at - now, host.crawl_delay)) + HOST_MEMORY_MS
      call('SET', 'wh:host:' .. name, cmsgpack.pack(host), 'PX', needed_for)
    end
  end
end

local function delay_for(job, host)
  if host.name == '' then return 0 end
  return math.max(LOCAL_HOSTS[host.name:gsub(':%d+$', '')] and job.local_delay or job.delay, host.crawl_delay)
end

-- In seconds. Tenths are the resolution, so that jitter does not reorder links.
local function host_cost(host)
  return math.floor(host.latency / 100) / 10 + math.min(host.failures, 5)
end

local function place_in_line(host, job)
  for place, id in ipairs(host.line) do
    if id == job.id then return place end
  end
end

-- When the job may next send to the host. A time in the future may be only the time to ask again.
local function ready_at(job, host)
  if job.blocked and job.blocked[host.name] then return now end -- to be emptied, not asked
  local delay = delay_for(job, host)
  local free_at = math.max(host.free_at, host.last_end + delay)
  local mine = host.last_job == job.id
  local at = free_at
  if host.locks > 0 and (host.exclusive or delay > 0 or host.locks >= job.per_host) then
    at = math.max(free_at, now + (mine and 1000 or 10))
  end
  -- Jobs that want one host take turns, in the order they asked.
  local first = host.line[1]
  if first and first ~= job.id and at <= now and not (mine and now < host.turn_end) then
    if host.locks > 0 or now < free_at + HOST_GRACE_MS then
      at, mine = now + 10, false
    else
      table.remove(host.line, 1)
      host.changed = true
    end
  end
  if at > now and not mine and not place_in_line(host, job) then host.line[#host.line + 1], host.changed = job.id, true end
  return at
end

-- With a delay there is one request at a time: only then is the gap that the server sees certain.
local function lock_host(job, host, alone)
  local delay, place = delay_for(job, host), place_in_line(host, job)
  if place then table.remove(host.line, place) end
  if host.last_job ~= job.id then host.last_job, host.turn_end = job.id, now + HOST_TURN_MS end
  host.locks, host.exclusive, host.changed = host.locks + 1, alone or delay > 0, true
  return delay
end

local function rest_host(host, pause) host.free_at, host.changed = math.max(host.free_at, now + pause), true end

-- `contact` is nil when nothing was sent. The delay runs from the end of a response to the next request.
local function unlock_host(host, delay, contact)
  host.locks, host.changed = math.max(host.locks - 1, 0), true
  if not contact then return end
  host.last_end = now
  rest_host(host, delay)
  if not contact.latency then return end
  host.latency = host.latency == 0 and contact.latency or 0.7 * host.latency + 0.3 * contact.latency
  host.failures = contact.failed and host.failures + 1 or 0
  host.throttles = contact.throttled and host.throttles + 1 or 0
  if contact.throttled then
    rest_host(host, math.max(contact.retry_after or 0, math.max(delay, 1000) * 1.5 ^ (host.throttles - 1)))
  end
end

-- Politeness: one record and one set of locks for each host, shared by all jobs.

local HOST_MEMORY_MS = 3600000
local HOST_TURN_MS = 100 -- how long a job keeps a host that other jobs want
local HOST_GRACE_MS = 300 -- how long a free host is held for the job whose turn it is
local LOCAL_HOSTS = { ['localhost'] = true, ['127.0.0.1'] = true, ['[::1]'] = true }

local function load_host(name)
  local key = host_key(name)
  local fields = call('HMGET', key, 'last_end', 'free_at', 'crawl_delay', 'latency', 'failures', 'throttles',
    'exclusive', 'turn_end', 'last_job')
  local function number(index) return tonumber(fields[index]) or 0 end
  return {
    name = name, key = key, last_end = number(1), free_at = number(2), crawl_delay = number(3), latency = number(4),
    failures = number(5), throttles = number(6), exclusive = number(7) == 1, turn_end = number(8), last_job = fields[9],
  }
end

local function delay_for(job, host)
  if host.name == '' then return 0 end
  return math.max(LOCAL_HOSTS[host.name] and job.local_delay or job.delay, host.crawl_delay)
end

-- In seconds. Tenths are the resolution, so that jitter does not reorder links.
local function host_cost(host)
  return math.floor(host.latency / 100) / 10 + math.min(host.failures, 5)
end

-- When the job may next send to the host. A time in the future may be only the time to ask again.
local function ready_at(job, host)
  local delay = delay_for(job, host)
  local free_at = math.max(host.free_at, host.last_end + delay)
  local locks = call('SCARD', host.key .. ':locks')
  local mine = host.last_job == job.id
  local at = free_at
  if locks > 0 and (host.exclusive or delay > 0 or locks >= job.per_host) then
    at = math.max(free_at, now + (mine and 1000 or 10))
  end
  -- Jobs that want one host take turns, in the order they asked.
  local line = host.key .. ':line'
  if at <= now and not (mine and now < host.turn_end) then
    local first = call('ZRANGE', line, 0, 0)[1]
    if first and first ~= job.id then
      if locks > 0 or now < free_at + HOST_GRACE_MS then
        at, mine = now + 10, false
      else
        call('ZREM', line, first)
      end
    end
  end
  if at > now and not mine and call('ZADD', line, 'NX', now, job.id) == 1 then call('PEXPIRE', line, HOST_MEMORY_MS) end
  return at
end

-- With a delay there is one request at a time: only then is the gap that the server sees certain.
local function lock_host(job, host, token, alone)
  local exclusive = alone or delay_for(job, host) > 0
  host.exclusive = exclusive
  if host.last_job ~= job.id then host.last_job, host.turn_end = job.id, now + HOST_TURN_MS end
  call('SADD', host.key .. ':locks', token)
  call('ZREM', host.key .. ':line', job.id)
  call('HSET', host.key, 'exclusive', exclusive and 1 or 0, 'last_job', job.id, 'turn_end', host.turn_end)
  call('PEXPIRE', host.key, HOST_MEMORY_MS)
  return delay_for(job, host)
end

-- `contact` is nil when nothing was sent. The delay runs from the end of a response to the next request.
local function unlock_host(name, token, delay, contact)
  local host = load_host(name)
  call('SREM', host.key .. ':locks', token)
  if not contact then return end
  local pause = delay
  if contact.latency then
    host.latency = host.latency == 0 and contact.latency or 0.7 * host.latency + 0.3 * contact.latency
    host.failures = contact.failed and host.failures + 1 or 0
    host.throttles = contact.throttled and host.throttles + 1 or 0
    if contact.throttled then
      pause = math.max(contact.retry_after or 0, math.max(delay, 1000) * 1.5 ^ (host.throttles - 1))
    end
  end
  local free_at = math.max(host.free_at, now + pause)
  call('HSET', host.key, 'last_end', now, 'free_at', free_at, 'latency', host.latency, 'failures', host.failures,
    'throttles', host.throttles)
  call('PEXPIRE', host.key, math.floor(free_at - now + host.crawl_delay) + HOST_MEMORY_MS)
end

local function rest_host(name, pause)
  call('HSET', host_key(name), 'free_at', math.max(load_host(name).free_at, now + pause))
end

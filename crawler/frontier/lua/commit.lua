-- Commit: record the outcome, dedupe and push the links, free the host. Without its lease it changes nothing.

local MAX_LOSSES = 4
local MAX_PATH = 200

local function end_lease(token, contact)
  local packed = call('HGET', LEASES, token)
  if not packed then return end
  local lease = cmsgpack.unpack(packed)
  call('HDEL', LEASES, token)
  call('ZREM', LEASE_ENDS, token)
  unlock_host(load_host(lease.host), lease.delay, not lease.borrowed and contact or nil)
  if lease.borrowed then unlock_host(load_host(lease.borrowed), lease.delay, contact) end
  local job = load_job(lease.job)
  if job then job.leased = job.leased - 1 end
  return lease, job
end

local function record_latency(latency)
  local doublings = math.ceil(math.log(math.max(latency, 1)) / math.log(2))
  count_in(METRICS, 'latency:' .. math.min(doublings, 17), 1)
  count_in(METRICS, 'latency-microseconds', math.floor(latency * 1000))
end

local function is_repeat(job, result)
  local identities = job.prefix .. 'identities'
  for _, identity in ipairs(result.identities) do
    if call('SISMEMBER', identities, identity) == 1 then return true end
  end
  call('SADD', identities, unpack(result.identities))
  return false
end

local function record_results(job, results, number)
  for _, result in ipairs(results) do
    local within_goal = not (job.goal and job.results >= job.goal)
    local recurring = within_goal and job.schedule and call('EXISTS', schedule_key(job.schedule)) == 1
    -- Repeats are remembered too: the next run may reach one of them first.
    local new = recurring and call('SADD', schedule_key(job.schedule) .. ':known', result.identities[1]) == 1
    if within_goal and not is_repeat(job, result) then
      job.results, job.last_result = job.results + 1, number
      local context = { number = number, requests = job.requests, path = path_to(job, number, MAX_PATH) }
      if recurring then context.new = new end
      call('XADD', job.prefix .. 'results', '*', 'data', result.data, 'context', cjson.encode(context))
    end
  end
end

-- These arrive as the words of their commands, since a page may revise a thousand links.
local function record_learning(job, report, touched)
  each_batch(report.learned or {}, 4000, function(...) call('BITFIELD', job.prefix .. 'lessons', 'OVERFLOW', 'SAT', ...) end)
  each_batch(report.notes or {}, 4000, function(...) call('HSET', job.prefix .. 'notes', ...) end)
  for host, scores in pairs(report.scores or {}) do
    each_batch(scores, 4000, function(...) call('ZADD', job.prefix .. 'queue:' .. host, 'XX', ...) end)
    touched[host] = true
  end
end

local function record_findings(job, lease, entry, number, report)
  local touched = {}
  if report.read then job.read = job.read + 1 end
  if report.parallel then job.parallel = report.parallel end
  if report.roots then job.roots = call('RPUSH', job.prefix .. 'roots', unpack(report.roots)) end
  record_results(job, report.results or {}, number)
  record_learning(job, report, touched)
  for reason, fingerprints in pairs(report.skipped or {}) do
    local skipped = cmsgpack.pack(SKIPPED, reason)
    for _, fingerprint in ipairs(fingerprints) do count(job, reason, call('HSETNX', job.prefix .. 'urls', fingerprint, skipped)) end
  end
  if report.links and job.max_depth and entry.depth > 1 then
    call('HSET', job.prefix .. 'children', number, cmsgpack.pack(report.links))
  end
  local settled = offer_children(job, report.links or {}, number, entry, touched)
  hold_in_reserve(job, report.reserve or {}, number)
  touched[lease.host] = nil
  file_hosts(job, touched)
  return settled
end

-- The URL gets another turn, unless the job has ended.
local function put_back(job, lease, entry, wait)
  if is_over(job) then return count(job, 'unvisited', 1) end
  postpone(job, lease.host, lease.fingerprint, entry, lease.score, wait)
end

local function close_visit(job, lease)
  if is_over(job) then return end
  file_host(job, lease.host)
  settle(job)
end

-- Returns nothing for a stale lease; else the job, and the positions of the links that need not be offered again.
local function commit(report)
  local lease, job = end_lease(report.token, report.contact)
  if not job then return end
  if report.contact and report.contact.latency then record_latency(report.contact.latency) end
  if report.crawl_delay then
    load_host(lease.host).crawl_delay = report.crawl_delay
    if not (lease.robots_known or is_over(job)) then call('HSET', job.prefix .. 'hosts', lease.host, 1) end
  end
  if report.rest then rest_host(load_host(lease.host), report.rest) end
  if report.cookies then
    call('HSET', job.prefix .. 'cookies', report.cookies[1], report.cookies[2])
    job.has_cookies = 1
  end
  if not report.requested then job.requests = job.requests - 1 end

  local entry, settled = load_entry(job, lease.fingerprint), {}
  if report.page then
    local number = conclude(job, lease.fingerprint, entry, url_of(entry.place, lease.host), report.page, ARGV[3])
    if not is_over(job) then
      -- Redis undoes nothing when a script fails, and a job with its counts half changed would never end.
      local recorded, answer = pcall(record_findings, job, lease, entry, number, report)
      if not recorded then
        job.cause = 'a fault in Web Hunter; the log of a worker has the details'
        finish(job, 'error')
        save(job)
        save_hosts()
        error(answer)
      end
      settled = answer
    end
  else
    if report.failed_try then entry.extra.tries = (entry.extra.tries or 0) + 1 end
    put_back(job, lease, entry, report.wait or 0)
  end
  close_visit(job, lease)
  return job, settled
end

-- With `next_token`, the next claim is made in the same step. Asking for that is refused whole by a full Redis.
function op.commit(report)
  if report.next_token then refuse_when_full() else proceed_when_full() end
  local job, settled = commit(report)
  if not job then return end
  local next_claim = report.next_token and cjson.encode(claim(job, report.next_token))
  save(job)
  return { settled, next_claim }
end

-- Takes back the leases of workers that fell silent. Their requests may have gone out, so their hosts rest.
local function reap()
  local lapsed = call('ZRANGEBYSCORE', LEASE_ENDS, '-inf', now, 'LIMIT', 0, 500)
  for _, token in ipairs(lapsed) do
    local lease, job = end_lease(token, {})
    if job then
      local entry = load_entry(job, lease.fingerprint)
      entry.extra.losses = (entry.extra.losses or 0) + 1
      if entry.extra.losses < MAX_LOSSES then
        put_back(job, lease, entry, 0)
      else
        conclude(job, lease.fingerprint, entry, url_of(entry.place, lease.host), { outcome = 'killed-workers',
          detail = MAX_LOSSES .. ' workers died while they held it' })
      end
      close_visit(job, lease)
      save(job)
    end
  end
  if #lapsed > 0 then count_in(METRICS, 'leases-lapsed', #lapsed) end
  return #lapsed
end

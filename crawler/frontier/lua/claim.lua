-- Claim: take the best URL on a ready host, lock the host, reserve budget and start a lease.

local ANCHORS_ON_PATH = 4
local SUSPECT_AFTER_LOSSES = 2
local NAP_MS = 200
local KEEPER_NAP_MS = 50
local MAX_BACKLOG = 32 * 1024 * 1024 -- bytes on their way to a keeper; past it the crawl waits

-- Each host that is about to be ready wakes one idle shift, not all of them.
local function nap(job)
  local after = '(' .. string.format('%.17g', math.max(job.alarm or 0, now))
  local due = call('ZRANGEBYSCORE', job.prefix .. 'waiting', after, now + NAP_MS, 'WITHSCORES', 'LIMIT', 0, 1)[2]
  if not due then return { wait = job.parcels > 0 and KEEPER_NAP_MS or NAP_MS } end
  job.alarm = tonumber(due)
  return { wait = due - now, booked = true }
end

local function beam_is_full(job, entry)
  if not job.beam_width or entry.depth == 0 or entry.extra.admitted or entry.extra.via or entry.extra.role then
    return false
  end
  entry.extra.admitted = true
  return call('HINCRBY', job.prefix .. 'children', 'level:' .. entry.depth, 1) > job.beam_width
end

local function start_lease(job, token, host, fingerprint, entry, score)
  local robots_known = call('HGET', job.prefix .. 'hosts', host.name) == '1'
  local delay = lock_host(job, host, not robots_known)
  entry.state = LEASED
  save_entry(job, fingerprint, entry)
  call('HSET', LEASES, token, cmsgpack.pack({ job = job.id, host = host.name, fingerprint = fingerprint, score = score,
    delay = delay, robots_known = robots_known }))
  call('ZADD', LEASE_ENDS, now + LEASE_MS, token)
  job.leased, job.requests, job.since = job.leased + 1, job.requests + 1, job.since or now
  local anchors = {}
  if job.informed then
    for _, step in ipairs(path_to(job, entry.parent, ANCHORS_ON_PATH - 1)) do anchors[#anchors + 1] = step.anchor end
  end
  anchors[#anchors + 1] = entry.anchor
  return {
    token = token, url = url_of(entry.place, host.name), host = host.name, depth = entry.depth, cost = entry.cost,
    priority = math.floor(score) / 1000, extra = entry.extra, anchors = anchors, host_cost = host_cost(host),
    note = job.informed and call('HGET', job.prefix .. 'notes', fingerprint) or nil,
    validators = job.conditional and call('HGET', job.prefix .. 'validators', fingerprint) or nil,
    revision = job.revision,
    number = job.pages, dry_for = job.pages - job.last_result, roots = job.roots, has_cookies = job.has_cookies == 1,
  }
end

local function claim(job, token)
  settle(job)
  if not is_crawling(job) then return { over = true } end
  if job.backlog > MAX_BACKLOG then return { wait = KEEPER_NAP_MS } end
  if budget_spent(job) or (job.parallel and job.leased >= job.parallel) then return { wait = NAP_MS } end
  promote(job)
  for _ = 1, 100 do
    local name = call('ZRANGE', job.prefix .. 'ready', 0, 0)[1]
    if not name then return nap(job) end
    local host = load_host(name)
    local at = ready_at(job, host)
    local lease
    if at <= now or at > now + PATIENCE_MS then
      local best = call('ZPOPMIN', job.prefix .. 'queue:' .. name)
      local fingerprint, score = best[1], tonumber(best[2])
      local entry = load_entry(job, fingerprint)
      local suspect = (entry.extra.losses or 0) >= SUSPECT_AFTER_LOSSES
      job.queued = job.queued - 1
      if job.blocked and job.blocked[name] then
        conclude(job, fingerprint, entry, url_of(entry.place, name), { outcome = 'blocked' })
      elseif at > now then
        conclude(job, fingerprint, entry, url_of(entry.place, name), { outcome = 'host-unavailable',
          detail = string.format('the host asks for a wait of %d minutes', (at - now) / 60000) })
      elseif beam_is_full(job, entry) then
        mark_skipped(job, fingerprint, 'pruned')
      elseif suspect and job.suspect and call('HEXISTS', LEASES, job.suspect) == 1 then
        -- URLs that were in hand when workers died go one at a time, so that only the guilty one is given up.
        postpone(job, name, fingerprint, entry, score, 500)
      else
        if suspect then job.suspect = token end
        lease = start_lease(job, token, host, fingerprint, entry, score)
      end
    end
    file_host(job, name)
    if lease then return { lease = lease } end
  end
  return { wait = 0, booked = true }
end

function op.claim(args)
  refuse_when_full()
  local job = load_job(args.job)
  if not job then return cjson.encode({ over = true }) end
  local answer = claim(job, args.token)
  save(job)
  return cjson.encode(answer)
end

-- Locks a second host under a lease, for a robots.txt that redirects there. Returns 0, or how long to wait.
function op.borrow(args)
  local packed = call('HGET', LEASES, args.token)
  local lease = packed and cmsgpack.unpack(packed)
  local job = lease and load_job(lease.job)
  if not job then return NAP_MS end
  local host = load_host(args.host)
  local at = ready_at(job, host)
  if at > now then return math.ceil(at - now) end
  lease.borrowed, lease.delay = args.host, lock_host(job, host, true)
  call('HSET', LEASES, args.token, cmsgpack.pack(lease))
  return 0
end

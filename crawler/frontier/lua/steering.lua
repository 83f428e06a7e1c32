-- Looking into a job's frontier while it runs, and changing its course.

local STEERED_LIMITS = { 'goal', 'max_pages', 'time_limit', 'host_weight', 'informed', 'beam_width' }

-- Returns the job's new revision; or nothing if it is over, or has been changed since `revision` was read.
function op.steer(args)
  refuse_when_full()
  local job = load_job(args.job)
  if not job or is_over(job) or job.closing or job.revision ~= args.revision then return end
  call('SET', job.prefix .. 'spec', args.plan.spec)
  for _, name in ipairs(STEERED_LIMITS) do job[name] = args.plan.limits[name] end
  job.revision = job.revision + 1
  for _, host in ipairs(args.block) do
    job.blocked = job.blocked or {}
    job.blocked[host] = true
    file_host(job, host)
  end
  offer_seeds(job, args.plan.seeds)
  settle(job)
  save(job)
  return job.revision
end

local function leading_hosts(job, limit)
  local names = call('ZRANGE', job.prefix .. 'ready', 0, limit - 1)
  for _, name in ipairs(call('ZRANGE', job.prefix .. 'waiting', 0, limit - 1)) do names[#names + 1] = name end
  return names
end

local function describe_links(job, host, flat, into)
  for i = 1, #flat, 2 do
    local entry = load_entry(job, flat[i])
    into[#into + 1] = cjson.encode({ fingerprint = flat[i], host = host, url = url_of(entry.place, host),
      anchor = entry.anchor, depth = entry.depth, cost = entry.cost, carry = entry.extra.carry or 0,
      priority = math.floor(flat[i + 1]) / 1000, note = call('HGET', job.prefix .. 'notes', flat[i]) or '' })
  end
  return into
end

-- The best links of the hosts whose turns come first, one JSON text each.
function op.best_links(args)
  local job, found = load_job(args.job), {}
  for _, host in ipairs(job and not is_over(job) and leading_hosts(job, args.limit) or {}) do
    describe_links(job, host, call('ZRANGE', job.prefix .. 'queue:' .. host, 0, args.limit - 1, 'WITHSCORES'), found)
  end
  return found
end

-- Some of the links that wait at a host, and the cursor to go on from.
function op.scan_links(args)
  local job = load_job(args.job)
  if not job or is_over(job) then return { '0', {} } end
  local scan = call('ZSCAN', job.prefix .. 'queue:' .. args.host, args.cursor, 'COUNT', 500)
  return { scan[1], describe_links(job, args.host, scan[2], {}) }
end

function op.rescore(args)
  refuse_when_full()
  local job, touched = load_job(args.job), {}
  if not job or is_over(job) then return end
  record_learning(job, args.report, touched)
  file_hosts(job, touched)
end

function op.host_states(args)
  local job, found, seen = load_job(args.job), {}, {}
  if not job or is_over(job) then return found end
  local names = leading_hosts(job, args.limit)
  for _, name in ipairs(call('HRANDFIELD', job.prefix .. 'hosts', args.limit)) do names[#names + 1] = name end
  for _, name in ipairs(names) do
    if not seen[name] and #found < args.limit then
      local host = load_host(name)
      local delay = delay_for(job, host)
      seen[name] = true
      found[#found + 1] = cjson.encode({ host = name, queued = call('ZCARD', job.prefix .. 'queue:' .. name),
        fetching = host.locks, delay = delay / 1000, latency = math.floor(host.latency) / 1000, failures = host.failures,
        wait = math.ceil(math.max(host.free_at - now, host.last_end + delay - now, 0)) / 1000, throttled = host.throttles > 0,
        blocked = job.blocked and job.blocked[name] or false })
    end
  end
  return found
end

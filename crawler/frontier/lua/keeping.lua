-- The way from the workers to a job's keeper, the process that owns its output, and back.

local KEEPER_HEARD_MS = 5000

-- Sends a part of a long body. Returns 1 if it was taken, 0 if the keeper is behind, nothing for a stale lease.
function op.send_chunk(args)
  refuse_when_full()
  local packed = call('HGET', LEASES, args.token)
  local job = packed and load_job(cmsgpack.unpack(packed).job)
  if not job or is_over(job) then return end
  if job.backlog > MAX_BACKLOG then return 0 end
  send_to_keeper(job, 'chunk', args.token .. ' ' .. args.offset, ARGV[3])
  save(job)
  return 1
end

local function take_from_keeper(job, args)
  each_batch(args.validators or {}, 4000, function(...)
    job.conditional = true
    call('HSET', job.prefix .. 'validators', ...)
  end)
  if args.prepared and job.preparing then
    job.preparing = nil
    wake_coordinator()
  end
  for _, result in ipairs(args.results or {}) do
    if result.page > 0 then
      record_results(job, { result }, result.page)
    elseif not (job.goal and job.results >= job.goal) and not is_repeat(job, result) then
      job.results, job.last_result = job.results + 1, job.pages
      call('XADD', job.prefix .. 'results', '*', 'data', result.data, 'context', '{}')
    end
  end
  local touched = {}
  for number, links in pairs(args.links or {}) do
    local page = load_page(job, number)
    if job.max_depth and page.depth > 1 then
      local earlier = call('HGET', job.prefix .. 'children', number)
      local all = earlier and cmsgpack.unpack(earlier) or {}
      for _, link in ipairs(links) do all[#all + 1] = link end
      call('HSET', job.prefix .. 'children', number, cmsgpack.pack(all))
    end
    offer_children(job, links, tonumber(number), page, touched)
  end
  file_hosts(job, touched)
  -- A replay trims nothing, and so counts nothing twice.
  local trimmed = args.written and call('XTRIM', job.prefix .. 'parcels', 'MINID', args.written) or 0
  if trimmed > 0 then job.parcels, job.backlog = job.parcels - trimmed, job.backlog - args.bytes end
  if args.ending then
    job.notes, job.faulted = args.ending.notes, args.ending.faulted
    finish(job, job.goal and job.results >= job.goal and 'goal' or job.closing)
  else
    settle(job)
  end
end

-- Takes what the keeper has made of some parcels, and drops them. Returns how the job stands.
function op.keep(args)
  proceed_when_full()
  local job = load_job(args.job)
  if not job or is_over(job) then return cjson.encode({ over = true }) end
  take_from_keeper(job, args)
  save(job)
  return cjson.encode({ over = is_over(job), paused = job.state == 'paused', preparing = job.preparing,
    closing = job.closing, drained = job.parcels == 0 and job.leased == 0, roots = job.roots,
    revision = job.revision })
end

-- The running jobs that write to this data folder's machine and that no command watches.
function op.jobs_to_keep(args)
  proceed_when_full()
  if args.standing then call('ZADD', KEEPERS, now + KEEPER_HEARD_MS, args.owner) end
  call('ZREMRANGEBYSCORE', KEEPERS, '-inf', now)
  local found = {}
  for _, id in ipairs(call('SMEMBERS', ACTIVE)) do
    local job = load_job(id)
    if job.owner == args.owner and job.state == 'running' and (job.closing or not job.attached_until) then
      found[#found + 1] = id
    end
  end
  return found
end

function op.has_standing_keeper(args) return tonumber(call('ZSCORE', KEEPERS, args.owner) or 0) > now end

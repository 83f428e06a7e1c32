-- A job's life: running, perhaps paused, then finished or failed, and at last deleted.

local ATTACHED_MS = 15000
local PAUSED_KEPT_MS = 30 * 86400000
local HOSTS_FREED_AT_ONCE = 500

local function set_state(job, state, reason)
  if job.state == 'running' and job.since then job.elapsed, job.since = job.elapsed + now - job.since, nil end
  job.state, job.reason, job.changed = state, reason, now
  call('SADD', ACTIVE, job.id)
  if state == 'running' then
    call('ZREM', EXPIRING, job.id)
  else
    call('ZADD', EXPIRING, now + math.max(job.retention, state == 'paused' and PAUSED_KEPT_MS or 0), job.id)
  end
  -- An entry with no result in it wakes whoever is waiting on the stream.
  call('XADD', job.prefix .. 'results', '*', 'state', state)
  wake_coordinator()
end

local function is_over(job) return job.state == 'finished' or job.state == 'failed' end
local function elapsed(job) return job.elapsed + (job.since and now - job.since or 0) end
local function budget_spent(job) return job.max_pages and job.requests >= job.max_pages end

local function is_crawling(job) return job.state == 'running' and not job.closing and not job.preparing end

-- A job with a keeper ends in two steps: the crawl is closed, and the keeper finishes once it has written it all.
local function finish(job, reason)
  if reason == 'exhausted' and job.read == 0 and not job.reports_failures then reason = 'unreachable' end
  if reason == 'exhausted' and job.gave_up then reason = 'host-unavailable' end
  if job.owner and not job.closing and reason ~= 'error' then
    job.closing = reason
    return send_to_keeper(job, 'wake', '', '')
  end
  set_state(job, (reason == 'unreachable' or reason == 'error') and 'failed' or 'finished', reason)
  if job.queued + job.delayed > 0 then count(job, 'unvisited', job.queued + job.delayed) end
  job.queued, job.delayed, job.ended = 0, 0, now
  if job.notifies then call('ZADD', OUTBOX, now, job.id) end
end

-- Ends the job if its goal or a budget is reached, or nothing is left to do.
local function settle(job)
  if not is_crawling(job) then return end
  if job.goal and job.results >= job.goal then return finish(job, 'goal') end
  if job.time_limit and elapsed(job) >= job.time_limit then return finish(job, 'time-limit') end
  -- A parcel that the keeper has not read may yet lead to links.
  if job.leased > 0 or (job.parcels > 0 and job.queued + job.delayed == 0) then return end
  while job.queued + job.delayed == 0 do
    if not call_up_reserve(job, '+inf') then return finish(job, 'exhausted') end
  end
  if budget_spent(job) then finish(job, 'max-pages') end
end

-- Frees a part of the frontier, so that a job with a million hosts does not stall Redis. True when all is freed.
local function free_frontier(job)
  local scan = call('HSCAN', job.prefix .. 'hosts', job.freed or 0, 'COUNT', HOSTS_FREED_AT_ONCE)
  for i = 1, #scan[2], 2 do call('UNLINK', job.prefix .. 'queue:' .. scan[2][i]) end
  job.freed = scan[1]
  if scan[1] ~= '0' then return false end
  for _, part in ipairs(FRONTIER_PARTS) do call('UNLINK', job.prefix .. part) end
  return true
end

local function delete(job)
  repeat until free_frontier(job)
  for _, part in ipairs(RECORD_PARTS) do call('UNLINK', job.prefix .. part) end
  call('UNLINK', job_key(job.id), job.prefix .. 'notify')
  counts[job.prefix .. 'tally'] = nil
  call('SREM', ACTIVE, job.id)
  for _, index in ipairs({ JOBS, EXPIRING, OUTBOX }) do call('ZREM', index, job.id) end
  if job.schedule then call('ZREM', schedule_key(job.schedule) .. ':runs', job.id) end
end

local function create(id, plan, extra)
  local job = { id = id, prefix = job_key(id) .. ':', state = 'running', created = now, elapsed = 0, roots = 0,
    arrivals = 0, queued = 0, delayed = 0, leased = 0, requests = 0, pages = 0, read = 0, results = 0, last_result = 0,
    parcels = 0, backlog = 0, revision = 0, preparing = plan.limits.owner and true }
  for _, fields in ipairs({ plan.limits, extra }) do
    for name, value in pairs(fields) do job[name] = value or nil end
  end
  call('SET', job.prefix .. 'spec', plan.spec)
  call('SET', job.prefix .. 'secrets', plan.secrets)
  if plan.notify then
    call('SET', job.prefix .. 'notify', cjson.encode(plan.notify))
    job.notifies = 1
  end
  hold_in_reserve(job, plan.reserve or {}, 0)
  offer_seeds(job, plan.seeds)
  call('ZADD', JOBS, now, id)
  call('SADD', ACTIVE, id)
  wake_coordinator()
  save(job)
end

function op.submit(args)
  refuse_when_full()
  if call('EXISTS', job_key(args.job)) == 0 then
    create(args.job, args.plan, { attached_until = args.attached and now + ATTACHED_MS })
  end
end

-- Returns the state that the job was in, or nothing if there is no such job.
function op.control(args)
  proceed_when_full()
  local job = load_job(args.job)
  if not job then return end
  local before = job.state
  if args.action == 'delete' then
    delete(job)
    return before
  elseif args.action == 'pause' and before == 'running' then
    set_state(job, 'paused', args.reason)
  elseif args.action == 'resume' and not is_over(job) then
    if before == 'paused' then set_state(job, 'running') end
    job.attached_until = args.attached and now + ATTACHED_MS
  elseif args.action == 'stop' and not is_over(job) then
    if not job.closing then finish(job, 'stopped') end
    if job.state == 'paused' then
      set_state(job, 'running') -- for its keeper to finish
      job.attached_until = nil
    end
  elseif args.action == 'fail' and not is_over(job) then
    job.cause = args.reason
    finish(job, 'error')
  end
  save(job)
  return before
end

-- A job that a command is watching is paused when that command dies, and goes on if it was only asleep.
function op.attend(args)
  refuse_when_full()
  local job = load_job(args.job)
  if not job or not job.attached_until then return end
  if job.reason == 'abandoned' then set_state(job, 'running') end
  job.attached_until = now + ATTACHED_MS
  save(job)
end

local function pairs_of(flat, convert)
  local map = {}
  for i = 1, #flat, 2 do map[flat[i]] = convert(flat[i + 1]) end
  return map
end

local function status_of(id)
  local job = load_job(id)
  if not job then return nil end
  local soonest = call('ZRANGE', job.prefix .. 'waiting', 0, 0, 'WITHSCORES')[2]
  local stalled = soonest and job.leased == 0 and call('ZCARD', job.prefix .. 'ready') == 0
  return {
    id = id, kind = job.kind, title = job.title, state = job.state, reason = job.reason, cause = job.cause,
    schedule = job.schedule, noun = job.noun, notes = job.notes, faulted = job.faulted, owner = job.owner,
    revision = job.revision, max_pages = job.max_pages,
    created = job.created / 1000, ended = job.ended and job.ended / 1000, seconds = elapsed(job) / 1000,
    goal = job.goal, results = job.results, requests = job.requests, pages = job.pages, leased = job.leased,
    queued = job.queued + job.delayed, detached = not job.attached_until,
    wait = stalled and math.max(soonest - now, 0) / 1000 or 0,
    outcomes = pairs_of(call('HGETALL', job.prefix .. 'tally'), tonumber),
  }
end

-- One JSON text for each job that still exists.
function op.status(args)
  local ids = args.jobs or call('ZREVRANGE', args.schedule and schedule_key(args.schedule) .. ':runs' or JOBS, args.offset,
    args.offset + args.limit - 1)
  local found = {}
  for _, id in ipairs(ids) do
    local status = status_of(id)
    if status then found[#found + 1] = cjson.encode(status) end
  end
  return found
end

-- Takes a notification that is due, and hides it until its next try in case the sender dies.
function op.take_notification(args)
  local id = call('ZRANGEBYSCORE', OUTBOX, '-inf', now, 'LIMIT', 0, 1)[1]
  if not id then return end
  proceed_when_full()
  call('ZADD', OUTBOX, now + args.hidden, id)
  local job = load_job(id)
  job.deliveries = (job.deliveries or 0) + 1
  save(job)
  return { id, call('GET', job.prefix .. 'notify'), job.deliveries }
end

function op.settle_notification(args)
  proceed_when_full()
  local key = job_key(args.job) .. ':notify'
  if #args.remaining == 0 then
    call('ZREM', OUTBOX, args.job)
    call('DEL', key)
  elseif call('SET', key, cjson.encode(args.remaining), 'XX') then
    call('ZADD', OUTBOX, now + args.wait, args.job)
  end
end

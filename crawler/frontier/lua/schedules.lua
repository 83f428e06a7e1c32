-- Recurring jobs. A firing moves the due time and creates the job in one step, so it happens exactly once.

function op.add_schedule(args)
  refuse_when_full()
  call('HSET', schedule_key(args.schedule), 'plan', args.plan, 'about', args.about, 'paused', 0, 'skipped', 0)
  call('ZADD', SCHEDULES, args.due, args.schedule)
end

local function schedule_status(id)
  local fields = call('HMGET', schedule_key(id), 'about', 'paused', 'skipped', 'last_job')
  if not fields[1] then return nil end
  local status = cjson.decode(fields[1])
  status.id, status.paused, status.skipped, status.last_job = id, fields[2] == '1', tonumber(fields[3]), fields[4] or nil
  status.runs = call('ZCARD', schedule_key(id) .. ':runs')
  status.due = not status.paused and tonumber(call('ZSCORE', SCHEDULES, id)) or nil
  return cjson.encode(status)
end

function op.schedules(args)
  local found = {}
  for _, id in ipairs(args.schedules or call('ZRANGEBYSCORE', SCHEDULES, '-inf', args.due_only and now / 1000 or '+inf')) do
    found[#found + 1] = schedule_status(id)
  end
  return found
end

-- With `due`, fires only if no other coordinator has moved that time. Returns what happened.
function op.fire(args)
  refuse_when_full()
  local key = schedule_key(args.schedule)
  local plan, last = unpack(call('HMGET', key, 'plan', 'last_job'))
  if not plan then return 'gone' end
  if args.due then
    if tonumber(call('ZSCORE', SCHEDULES, args.schedule)) ~= args.due then return 'taken' end
    call('ZADD', SCHEDULES, args.next_due, args.schedule)
  end
  local previous = last and load_job(last)
  if previous and not is_over(previous) then
    if args.due then call('HINCRBY', key, 'skipped', 1) end
    return 'overlap'
  end
  create(args.job, cjson.decode(plan), { schedule = args.schedule })
  call('HSET', key, 'last_job', args.job)
  call('ZADD', key .. ':runs', now, args.job)
  return 'fired'
end

function op.control_schedule(args)
  proceed_when_full()
  local key = schedule_key(args.schedule)
  if call('EXISTS', key) == 0 then return end
  if args.action == 'remove' then
    call('UNLINK', key, key .. ':runs', key .. ':known')
    call('ZREM', SCHEDULES, args.schedule)
  elseif args.action == 'pause' or call('HGET', key, 'paused') == '1' then
    call('HSET', key, 'paused', args.action == 'pause' and 1 or 0)
    call('ZADD', SCHEDULES, args.action == 'pause' and '+inf' or args.due, args.schedule)
  end
end

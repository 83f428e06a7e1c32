-- A job's frontier: the entry for each URL, a sorted set for each host, and the hosts ranked by their best URL.

local QUEUED, DELAYED, LEASED, DONE, SKIPPED = 1, 2, 3, 4, 5
local PINNED_BELOW = -500000 -- a priority under this was set outright, and evidence does not move it
local MAX_NOTES = 100000
local PATIENCE_MS = 900000 -- a host that asks for a longer wait than this is given up

-- An entry is packed small, because a job holds millions. `place` is the URL without its host; a local
-- file has no host.
local function load_entry(job, fingerprint)
  local packed = call('HGET', job.prefix .. 'urls', fingerprint)
  if not packed then return nil end
  local state, a, b, c, place, anchor, extra = cmsgpack.unpack(packed)
  if state == SKIPPED then return { state = state, reason = a } end
  if state == DONE then return { state = state, depth = a, number = b } end
  return { state = state, depth = a, parent = b, cost = c / 10, place = place, anchor = anchor, extra = extra or {} }
end

local function save_entry(job, fingerprint, entry)
  local packed = cmsgpack.pack(entry.state, entry.depth, entry.parent, math.floor(entry.cost * 10 + 0.5), entry.place,
    entry.anchor)
  call('HSET', job.prefix .. 'urls', fingerprint, next(entry.extra) and packed .. cmsgpack.pack(entry.extra) or packed)
end

-- `https://` costs nothing and `.html` one byte. No URL holds a control character.
local function place_of(url, host)
  if host == '' then return url end
  local place = url:sub(5, 5) == 's' and url:sub(9 + #host) or '\1' .. url:sub(8 + #host)
  return place:sub(-5) == '.html' and place:sub(1, -6) .. '\2' or place
end

local function url_of(place, host)
  if host == '' then return place end
  if place:byte(-1) == 2 then place = place:sub(1, -2) .. '.html' end
  return place:byte(1) == 1 and 'http://' .. host .. place:sub(2) or 'https://' .. host .. place
end

local function count(job, name, amount) count_in(job.prefix .. 'tally', name, amount) end

-- Thousandths of priority before the point; the order of arrival, which breaks ties, after it.
local function score_of(job, priority)
  job.arrivals = job.arrivals + 1
  return math.floor(priority * 1000 + 0.5) + job.arrivals % 1e9 / 1e9
end

-- Files the host under ready or waiting, so that a claim never scans past hosts that it cannot use.
local function file_host(job, name)
  local best = call('ZRANGE', job.prefix .. 'queue:' .. name, 0, 0, 'WITHSCORES')[2]
  local host = best and load_host(name)
  local at = best and ready_at(job, host)
  if best and (at <= now or at > now + PATIENCE_MS) then
    call('ZADD', job.prefix .. 'ready', best + math.floor(1000 * job.host_weight * host_cost(host)), name)
    call('ZREM', job.prefix .. 'waiting', name)
  else
    call('ZREM', job.prefix .. 'ready', name)
    if best then call('ZADD', job.prefix .. 'waiting', at, name) else call('ZREM', job.prefix .. 'waiting', name) end
  end
end

local function file_hosts(job, names)
  for name in pairs(names) do
    call('HSETNX', job.prefix .. 'hosts', name, 0)
    file_host(job, name)
  end
end

local function enqueue(job, host, fingerprint, entry, score)
  entry.state = QUEUED
  save_entry(job, fingerprint, entry)
  call('ZADD', job.prefix .. 'queue:' .. host, score, fingerprint)
  job.queued = job.queued + 1
end

local function postpone(job, host, fingerprint, entry, score, wait)
  if wait <= 0 then return enqueue(job, host, fingerprint, entry, score) end
  entry.state, entry.extra.score = DELAYED, score
  save_entry(job, fingerprint, entry)
  call('ZADD', job.prefix .. 'delayed', now + wait, fingerprint .. ' ' .. host)
  job.delayed = job.delayed + 1
end

local function mark_skipped(job, fingerprint, reason)
  call('HSET', job.prefix .. 'urls', fingerprint, cmsgpack.pack(SKIPPED, reason))
  count(job, reason, 1)
end

local function send_to_keeper(job, label, about, data)
  call('XADD', job.prefix .. 'parcels', '*', label, about, 'data', data)
  job.parcels, job.backlog = job.parcels + 1, job.backlog + #about + #data
end

-- Gives the URL its one outcome and its number in the job's log of pages.
local function conclude(job, fingerprint, entry, url, page, parcel)
  job.pages = job.pages + 1
  page.url, page.parent, page.anchor, page.depth, page.cost = url, entry.parent, entry.anchor, entry.depth, entry.cost
  page.role, page.tag = entry.extra.role, entry.extra.tag
  call('HSET', job.prefix .. 'pages', job.pages, cmsgpack.pack(page))
  call('HSET', job.prefix .. 'urls', fingerprint, cmsgpack.pack(DONE, entry.depth, job.pages))
  if job.owner and not job.ended then
    page.number = job.pages
    send_to_keeper(job, 'page', cmsgpack.pack(page), parcel or '')
  end
  if job.informed then call('HDEL', job.prefix .. 'notes', fingerprint) end
  count(job, page.outcome, 1)
  if page.outcome == 'host-unavailable' then job.gave_up = true end
  count_in(METRICS, 'outcome:' .. page.outcome, 1)
  return job.pages
end

local function load_page(job, number) return cmsgpack.unpack(call('HGET', job.prefix .. 'pages', number)) end

-- The links that led to a page, oldest first, and at most `limit` of them.
local function path_to(job, number, limit)
  local backwards, path = {}, {}
  while number > 0 and #backwards < limit do
    local page = load_page(job, number)
    backwards[#backwards + 1], number = { url = page.url, anchor = page.anchor }, page.parent
  end
  for i = #backwards, 1, -1 do path[#path + 1] = backwards[i] end
  return path
end

-- Returns whether the link had a note, or has none for want of room.
local function keep_note(job, link)
  if not link.note then return false end
  local notes = job.prefix .. 'notes'
  if call('HLEN', notes) >= MAX_NOTES and call('HEXISTS', notes, link.fingerprint) == 0 then return false end
  return call('HSET', notes, link.fingerprint, link.note) == 0
end

local offer_children

-- Queues a new link, or lets a known one gain from this sighting. Returns true if the link needs no more offers.
local function offer(job, link, parent, depth, touched)
  local entry = load_entry(job, link.fingerprint)
  local fresh = { depth = depth, parent = parent, cost = link.cost or 0, place = place_of(link.url, link.host),
    anchor = link.anchor or '', extra = link.extra or {} }

  if not entry or entry.state == SKIPPED then
    if entry then count(job, entry.reason, -1) end
    if job.max_depth and depth > job.max_depth then return mark_skipped(job, link.fingerprint, 'too-deep') end
    enqueue(job, link.host, link.fingerprint, fresh, score_of(job, link.priority))
    keep_note(job, link)
    touched[link.host] = true
  elseif entry.state == QUEUED then
    local queue = job.prefix .. 'queue:' .. link.host
    local before, score = math.floor(call('ZSCORE', queue, link.fingerprint)), score_of(job, link.priority)
    local better = score < before
    -- Pooled evidence includes the earlier sightings, so it may also move a link down.
    local pooled = keep_note(job, link) and before > PINNED_BELOW * 1000
    if better or (pooled and math.floor(score) > before) then
      call('ZADD', queue, score, link.fingerprint)
      touched[link.host] = true
    end
    if depth < entry.depth or (better and not link.note and not job.max_depth and entry.depth > 0) then
      fresh.state, fresh.place = QUEUED, entry.place
      for _, kept in ipairs({ 'tries', 'losses', 'role' }) do fresh.extra[kept] = entry.extra[kept] or fresh.extra[kept] end
      save_entry(job, link.fingerprint, fresh)
    end
  elseif not job.max_depth then
    return true
  elseif depth < entry.depth and entry.state == DONE then
    -- A shorter way to a page already read brings its links within the depth limit.
    local page = load_page(job, entry.number)
    page.parent, page.anchor, page.depth = parent, fresh.anchor, depth
    call('HSET', job.prefix .. 'pages', entry.number, cmsgpack.pack(page))
    call('HSET', job.prefix .. 'urls', link.fingerprint, cmsgpack.pack(DONE, depth, entry.number))
    local children = call('HGET', job.prefix .. 'children', entry.number)
    if children then offer_children(job, cmsgpack.unpack(children), entry.number, page, touched) end
  elseif depth < entry.depth then
    entry.depth, entry.parent, entry.anchor = depth, parent, fresh.anchor
    save_entry(job, link.fingerprint, entry)
  end
end

-- A link that goes `beside` its page, as a redirect does, takes the page's place in the search tree.
offer_children = function(job, links, number, page, touched)
  local settled = {}
  for index, link in ipairs(links) do
    local parent, depth = number, page.depth + 1
    if link.beside then parent, depth = page.parent, page.depth end
    if offer(job, link, parent, depth, touched) then settled[#settled + 1] = index - 1 end
  end
  return settled
end

local function offer_seeds(job, links)
  local touched = {}
  for _, link in ipairs(links) do offer(job, link, 0, 0, touched) end
  file_hosts(job, touched)
end

local function hold_in_reserve(job, links, parent)
  for _, link in ipairs(links) do
    if not link.after or call('HEXISTS', job.prefix .. 'urls', link.fingerprint) == 0 then
      link.parent, job.arrivals, job.reserved = link.after and parent or 0, job.arrivals + 1, (job.reserved or 0) + 1
      local due = link.after and job.pages + link.after + job.arrivals / 1e12 - 1 or 1e13 + job.arrivals
      call('ZADD', job.prefix .. 'reserve', due, cjson.encode(link))
    end
  end
end

-- Queues the first link in reserve that is due by page number `by`. Returns whether there was one.
local function call_up_reserve(job, by)
  if (job.reserved or 0) == 0 then return false end
  local held = call('ZRANGEBYSCORE', job.prefix .. 'reserve', '-inf', by, 'LIMIT', 0, 1)[1]
  if not held then return false end
  call('ZREM', job.prefix .. 'reserve', held)
  local link, touched = cjson.decode(held), {}
  job.reserved = job.reserved - 1
  offer(job, link, link.parent, link.parent > 0 and load_page(job, link.parent).depth + 1 or 0, touched)
  file_hosts(job, touched)
  return true
end

-- Brings in the retries, the reserve and the hosts whose time has come.
local function promote(job)
  call_up_reserve(job, job.pages)
  if job.delayed > 0 then
    for _, member in ipairs(call('ZRANGEBYSCORE', job.prefix .. 'delayed', '-inf', now, 'LIMIT', 0, 100)) do
      local fingerprint, host = member:match('(%S+) (.*)')
      local entry = load_entry(job, fingerprint)
      local score = entry.extra.score
      entry.extra.score, job.delayed = nil, job.delayed - 1
      call('ZREM', job.prefix .. 'delayed', member)
      enqueue(job, host, fingerprint, entry, score)
      file_host(job, host)
    end
  end
  for _, host in ipairs(call('ZRANGEBYSCORE', job.prefix .. 'waiting', '-inf', now, 'LIMIT', 0, 100)) do
    file_host(job, host)
  end
end

-- The best links that wait at a host, and the notes on them.
function op.waiting(args)
  local prefix = job_key(args.job) .. ':'
  local best = call('ZRANGEBYSCORE', prefix .. 'queue:' .. args.host, PINNED_BELOW * 1000, '+inf', 'LIMIT', 0, args.limit)
  return { best, #best > 0 and call('HMGET', prefix .. 'notes', unpack(best)) or {} }
end

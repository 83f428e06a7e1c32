-- The keys, the clock and the job record. All the files in this folder are joined into one script.

local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
local op = {}

local JOBS = 'wh:jobs' -- sorted set: job by creation time
local ACTIVE = 'wh:active' -- set: jobs that the coordinator must look at
local EXPIRING = 'wh:expiring' -- sorted set: ended or paused job by the time it is deleted
local OUTBOX = 'wh:outbox' -- sorted set: ended job by the time its notification is next tried
local LEASES = 'wh:leases' -- hash: token to lease
local LEASE_ENDS = 'wh:lease-ends' -- sorted set: token by the time it lapses
local WORKERS = 'wh:workers' -- hash: worker to its slots and last heartbeat
local COORDINATORS = 'wh:coordinators' -- sorted set: coordinator by the time it is presumed dead
local LEADER = 'wh:leader' -- string: the coordinator that starts shifts
local KEEPERS = 'wh:keepers' -- sorted set: data folder by the time its standing keeper is presumed dead
local METRICS = 'wh:metrics' -- hash: counters over all jobs
local WAKE = 'wh:wake' -- list: a token here cuts the coordinator's sleep short
local SCHEDULES = 'wh:schedules' -- sorted set: schedule by the time it is due

-- Freed when a job ends.
local FRONTIER_PARTS = {
  'urls', -- hash, the dedupe set: fingerprint to entry
  'ready', -- sorted set: host that may be fetched now, by its best URL's score
  'waiting', -- sorted set: host by the time it may be fetched
  'delayed', -- sorted set: fingerprint and host, by the time of the retry
  'hosts', -- hash: every host met, and whether its robots.txt is known
  'notes', -- hash: fingerprint to the evidence pooled on it
  'lessons', -- string: the counters that the heuristic learns from
  'children', -- hash: page number to its links, under a depth limit
  'identities', -- set: what the results so far are, to drop repeats
  'reserve', -- sorted set: link that is held back, by the page number at which it comes in
  'cookies', -- hash: site to cookies
  'shifts', -- sorted set: shift by the time it is presumed dead
  'secrets', -- string: the logins and headers that the job sends
  'parcels', -- stream: what the workers have sent and the keeper has not yet written
  'validators', -- hash: fingerprint to the ETag and date of the keeper's copy
} -- and 'queue:HOST', sorted set: fingerprint by cost plus heuristic

-- Kept until the job is deleted.
local RECORD_PARTS = {
  'spec', -- string: what was asked for
  'roots', -- list: URLs whose sites have joined the scope
  'tally', -- hash: outcome to count
  'pages', -- hash: page number to its outcome and its place in the search tree
  'results', -- stream
}

local LEASE_MS = 10000

local function job_key(id) return 'wh:job:' .. id end
local function schedule_key(id) return 'wh:schedule:' .. id end

-- A job's limits, state and counts. It is packed whole, since each claim and commit reads nearly all of it.
local function load_job(id)
  local packed = call('GET', job_key(id))
  return packed and cmsgpack.unpack(packed) or nil
end

local function save(job) call('SET', job_key(job.id), cmsgpack.pack(job)) end

local counts = {}

local function count_in(key, name, amount)
  counts[key] = counts[key] or {}
  counts[key][name] = (counts[key][name] or 0) + amount
end

local function save_counts()
  for key, amounts in pairs(counts) do
    for name, amount in pairs(amounts) do call('HINCRBY', key, name, amount) end
  end
end

local function wake_coordinator()
  if call('LLEN', WAKE) == 0 then call('LPUSH', WAKE, 1) end
end

-- Redis lets a script that has begun to write go on past maxmemory. So work that only adds begins with a write
-- that a full Redis refuses, and work that finishes or frees something begins with one that it allows.
local function refuse_when_full() call('SET', 'wh:writable', 1) end
local function proceed_when_full() call('DEL', 'wh:nothing') end

local function each_batch(items, size, act)
  for first = 1, #items, size do act(unpack(items, first, math.min(first + size - 1, #items))) end
end

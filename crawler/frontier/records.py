"""What passes between Python and the Lua scripts. Durations are in milliseconds unless a name says otherwise."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field

from crawler.web.addresses import server_of
from crawler.web.outcomes import NEVER_REQUESTED
from crawler.web.urls import fingerprint

FIRST = -1_000_000.0
"""The priority of seeds and redirects. Evidence does not move a link whose priority is near it."""

State = Literal["running", "paused", "finished", "failed"]


class Extra(Struct, omit_defaults=True):
    """What only some frontier entries need."""

    role: str = ""
    """Empty for an ordinary page. The engine knows `seed` and `guessed-seed`; a kind of job may add its own."""
    carry: float = 0.0
    tries: int = 0
    via: tuple[str, ...] = ()
    """The URLs that redirected here."""
    cookie_set: bool = False
    rut: tuple[int, str] | None = None
    trusted: bool = False
    """An API that the user named. It may be private, and robots.txt is not addressed to its clients."""
    form: str | None = None
    """URL-encoded fields, to be sent by POST."""
    tag: str = ""
    """Whatever a kind of job wants back with the answer. It follows redirects."""


class Offer(Struct, omit_defaults=True):
    fingerprint: str
    host: str
    url: str
    priority: float
    anchor: str = ""
    cost: float = 0.0
    note: str = ""
    beside: bool = False
    """Takes the place of its page in the search tree, as the target of a redirect does."""
    after: int | None = None
    """In the reserve: comes in after this many more pages, if the frontier has not run dry before."""
    extra: Extra | None = None


def offer(url: str, priority: float, *, role: str = "", anchor: str = "") -> Offer:
    return Offer(fingerprint(url), server_of(url), url, priority, anchor, extra=Extra(role) if role else None)


class Lease(Struct):
    token: str
    url: str
    host: str
    depth: int
    cost: float
    priority: float
    extra: Extra
    anchors: list[str]
    host_cost: float
    number: int
    dry_for: int
    """Pages since the last result."""
    roots: int
    """How many URLs have widened the scope so far."""
    has_cookies: bool
    revision: int
    """How often the job's description has been changed."""
    note: str = ""
    validators: str = ""


class Claim(Struct):
    lease: Lease | None = None
    over: bool = False
    wait: float = 0.0
    booked: bool = False
    """Whether a host will be ready for this shift after the wait."""


class Contact(Struct, omit_defaults=True):
    """How a host answered. With no latency, a request may have been sent but nothing is known of it."""

    latency: float | None = None
    failed: bool = False
    throttled: bool = False
    retry_after: float = 0.0


class PageRecord(Struct, omit_defaults=True):
    """A URL whose turn came. The worker gives the outcome; the commit adds its place in the search tree."""

    outcome: str
    detail: str = ""
    priority: float | None = None
    heuristic: float | None = None
    reasons: tuple[str, ...] = ()
    number: int = 0
    url: str = ""
    parent: int = 0
    anchor: str = ""
    depth: int = 0
    cost: float = 0.0
    role: str = ""
    status: int = 0
    """The HTTP status, unless it is 200."""
    target: str = ""
    """Where it redirects."""
    tag: str = ""


class Finding(Struct):
    data: str
    identities: list[str]
    """A result that shares any of these with an earlier one is a repeat. The first also names it across runs."""
    page: int = 0
    """From a keeper: the number of the page whose result this is, to be recorded as if its reader had found it."""


class Report(Struct, omit_defaults=True):
    """Everything that one visit changes. Without a `page`, the URL goes back to the frontier."""

    token: str
    page: PageRecord | None = None
    wait: float = 0.0
    rest: float = 0.0
    """Like `wait`, but for all the URLs of the host."""
    failed_try: bool = False
    requested: bool = False
    read: bool = False
    contact: Contact | None = None
    crawl_delay: float | None = None
    cookies: tuple[str, str] | None = None
    roots: list[str] = field(default_factory=list)
    """URLs whose sites join the scope."""
    parallel: int | None = None
    links: list[Offer] = field(default_factory=list)
    reserve: list[Offer] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    results: list[Finding] = field(default_factory=list)
    learned: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: dict[str, list[str]] = field(default_factory=dict)
    parcel: bytes = b""
    """For the job's keeper."""
    next_token: str | None = None
    """Asks for the next claim too."""

    def learn(self, increments: Mapping[int, int]) -> None:
        for slot, amount in increments.items():
            self.learned += ("INCRBY", "i32", f"#{slot}", f"{amount:d}")

    def revise(self, host: str, fingerprint: str, priority: float, note: bytes = b"") -> None:
        """Gives a queued link a new priority. Equal ones keep the order in which they are revised."""
        scores = self.scores.setdefault(host, [])
        scores += (repr(round(priority * 1000) + len(scores) / 1e6), fingerprint)
        if note:
            self.notes += (fingerprint, note.hex())


class Limits(Struct, omit_defaults=True):
    """The part of a job's settings that claim and commit enforce."""

    kind: str
    title: str
    noun: str
    delay: float
    local_delay: float
    per_host: int
    retention: float
    host_weight: float
    goal: int | None = None
    max_pages: int | None = None
    time_limit: float | None = None
    max_depth: int | None = None
    parallel: int | None = None
    beam_width: int | None = None
    informed: Literal[1] | None = None
    owner: str | None = None
    """For a job with a keeper, the id of the data folder on whose machine the keeper runs."""
    reports_failures: bool = False
    """Whether a run in which no page could be read is a result, not a failure."""


class Plan(Struct, omit_defaults=True):
    """A job that is ready to start."""

    limits: Limits
    spec: str
    secrets: str
    seeds: list[Offer]
    reserve: list[Offer] = field(default_factory=list)
    notify: list[str] = field(default_factory=list)


class JobStatus(Struct, frozen=True):
    id: str
    kind: str
    title: str
    noun: str
    """What one result is called."""
    state: State
    created: float
    seconds: float
    """Spent running, pauses left out."""
    results: int
    requests: int
    pages: int
    queued: int
    leased: int
    detached: bool
    wait: float
    """Seconds until a host may be asked again, when all are resting."""
    outcomes: dict[str, int]
    revision: int
    """How often the job has been steered."""
    max_pages: int | None = None
    reason: str | None = None
    cause: str | None = None
    goal: int | None = None
    ended: float | None = None
    schedule: str | None = None
    owner: str | None = None
    notes: tuple[str, ...] = ()
    """What the job's keeper adds to the summary."""
    faulted: bool = False
    """Whether the job found what its caller hoped it would not, such as a broken link."""

    @property
    def created_at(self) -> datetime:
        return datetime.fromtimestamp(self.created, UTC)

    @property
    def over(self) -> bool:
        return self.state in ("finished", "failed")

    @property
    def goal_reached(self) -> bool:
        return not self.faulted and self.reason == ("exhausted" if self.goal is None else "goal")

    @property
    def visited(self) -> dict[str, int]:
        return {name: count for name, count in self.outcomes.items() if count and name not in NEVER_REQUESTED}

    @property
    def skipped(self) -> dict[str, int]:
        return {name: count for name, count in self.outcomes.items() if count and name in NEVER_REQUESTED}


class Demand(Struct):
    job: str
    wanted: int
    running: int


class Tick(Struct):
    leader: bool
    slots: int = 0
    lapsed: int = 0
    demands: list[Demand] = field(default_factory=list)


class Census(Struct):
    workers: int
    slots: int
    coordinators: int
    schedulers: int
    running: int
    detached: int
    queued: int
    ready_hosts: int
    leases: int
    notifications: int
    counters: dict[str, int]

    @property
    def shortage(self) -> str:
        """What must be started before a job can move; empty if nothing."""
        missing = [name for name, count in (("coordinator", self.coordinators), ("worker", self.workers)) if not count]
        commands = " and ".join(f"`webhunter {name}`" for name in missing)
        return f"no {' or '.join(missing)} is running; start {commands} with the same Redis URL" if missing else ""

    @property
    def has_detached_work(self) -> bool:
        return bool(self.detached or self.notifications)

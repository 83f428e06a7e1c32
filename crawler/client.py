"""The Python API. The command line is built on it, and on nothing else."""

import inspect
import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self

from crawler import course, settings
from crawler.course import Course
from crawler.errors import ClusterError, UsageError, WebHunterError
from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection
from crawler.frontier.helm import Helm, HostState, WaitingLink
from crawler.frontier.jobs import Action, JobStore
from crawler.frontier.parcels import ParcelPost
from crawler.frontier.records import Census, JobStatus, PageRecord, Plan
from crawler.frontier.schedules import Schedule, ScheduleStore
from crawler.jobs.check.request import Check
from crawler.jobs.crawl import Crawl, Result, restore
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.index.request import Index
from crawler.jobs.mirror.request import Mirror
from crawler.jobs.shop.request import Shop
from crawler.jobs.watch.request import Watch
from crawler.run import Run
from crawler.runtime.embedded import Membership
from crawler.runtime.keepers import keep_in_background, owner_id
from crawler.runtime.notifier import check_targets
from crawler.units import Duration
from crawler.web.urls import is_web

Options = ParamSpec("Options")
_CLUSTER_WAIT_SECONDS = 3.0
_REQUESTS_REMEMBERED = 32


def _as_method(kind: Callable[Options, Crawl[Result]]) -> Callable[Concatenate["Client", Options], Run[Result]]:
    def start(client: "Client", /, *args: Options.args, **kwargs: Options.kwargs) -> Run[Result]:
        return client.run(kind(*args, **kwargs))

    start.__doc__ = kind.__doc__
    return start


def _as_function(kind: Callable[Options, Crawl[Result]]) -> Callable[Options, Run[Result]]:
    """A function that takes what the kind's class takes, and runs it on a client of its own."""

    def start(*args: Options.args, **kwargs: Options.kwargs) -> Run[Result]:
        client = Client()
        try:
            return client._run(kind(*args, **kwargs), release=client.close)
        except BaseException:
            client.close()
            raise

    start.__name__ = start.__qualname__ = kind.__name__.lower()
    start.__doc__ = kind.__doc__
    start.__dict__["__signature__"] = inspect.signature(kind).replace(return_annotation=Run)
    return start


class Client:
    """Talks to the cluster at `redis`, or else to a private stack that runs for as long as the client is open."""

    def __init__(self, redis: str | None = None, home: str | os.PathLike[str] | None = None) -> None:
        self._url: str | None = redis or settings.setting("redis_url")
        self.home = Path(home).resolve() if home else settings.home()
        self._connection: Connection | None = None
        self._close: Callable[[], object] = lambda: None
        self._requests: dict[tuple[str, int], Crawl[Any]] = {}

    hunt = _as_method(Hunt)
    mirror = _as_method(Mirror)
    check = _as_method(Check)
    index = _as_method(Index)
    watch = _as_method(Watch)
    shop = _as_method(Shop)

    @property
    def embedded(self) -> bool:
        return self._url is None

    def run(self, crawl: Crawl[Result]) -> Run[Result]:
        """Starts a job and watches it."""
        return self._run(crawl, release=self._stay_open)

    def submit(self, crawl: Crawl[Any]) -> str:
        """Starts a job that goes on without its caller, and returns its id."""
        plan = self._plan(crawl)
        return self._seen_to(JobStore(self._staffed()).submit(plan, attached=False))

    def jobs(self, limit: int = 50, schedule: str | None = None, offset: int = 0) -> list[JobStatus]:
        """The newest first."""
        return self._jobs.newest(limit, schedule and self._schedules.get(schedule).id, offset)

    def status(self, job: str) -> JobStatus:
        return self._jobs.status(job)

    def request(self, job: str) -> Crawl[Any]:
        """What the job was asked to do, without its logins."""
        return self._restored(job, self.status(job).revision)

    def results(self, job: str) -> Iterator[Any]:
        return map(self.request(job).result, self._jobs.results(job))

    def results_after(self, job: str, cursor: str = "0", limit: int = 500) -> tuple[list[Any], str]:
        """Some results, and the cursor to go on from. The cursor stays the same when there are no more."""
        cursor, stored = self._jobs.read_results(job, cursor, limit=limit)
        return list(map(self.request(job).result, stored)), cursor

    def pages(self, job: str, after: int = 0) -> Iterator[PageRecord]:
        """Every URL whose turn came, with its outcome."""
        return self._jobs.pages(self.status(job).id, after)

    def waiting(self, job: str, limit: int = 10) -> list[WaitingLink]:
        """The best links in the frontier, and for a hunt why they are."""
        return course.waiting(self.connect(), job, self.request(job), limit)

    def hosts(self, job: str, limit: int = 20) -> list[HostState]:
        return Helm(self.connect(), self.status(job).id).hosts(limit)

    def steer(self, job: str, change: Course) -> None:
        """Changes a running or paused job."""
        course.steer(self.connect(), job, change)

    def report(self, job: str) -> str:
        """The job as one self-contained HTML page."""
        return self.request(job).report(self.status(job), list(self.results(job)), self.pages(job))

    def pause(self, job: str) -> None:
        self._control(job, "pause")

    def stop(self, job: str) -> None:
        self._control(job, "stop")
        self._seen_to(job)

    def delete(self, job: str) -> None:
        self._jobs.control(job, "delete")

    def resume(self, job: str) -> None:
        """Lets a paused job go on without its caller."""
        self._staffed()
        self._control(job, "resume")
        self._seen_to(job)

    def attach(self, job: str) -> Run[Any]:
        """Watches a job, resuming it if it is paused. Its earlier results come first."""
        connection, request = self._staffed(), self.request(job)
        self._control(job, "resume", attached=True)
        return Run(connection, job, request.result, self.home if self._owns(job) else None, self._stay_open)

    def schedule(
        self, crawl: Crawl[Any], *, every: Duration | None = None, cron: str | None = None, timezone: str | None = None
    ) -> Schedule:
        """With `every`, the first run is due at once."""
        from crawler.runtime.timetable import next_due, timing_of

        plan, timing = self._plan(crawl), timing_of(every, cron, timezone)
        now = self._schedules.now()
        return self._schedules.add(plan, timing, now if timing.every else next_due(timing, now))

    def schedules(self) -> list[Schedule]:
        return self._schedules.all()

    def run_schedule(self, schedule: str) -> str:
        """Starts an extra run now, and returns its job's id."""
        self._staffed()
        firing, job = self._schedules.fire(found := self._schedules.get(schedule))
        if firing != "fired":
            raise UsageError(f"the last run of schedule {schedule}, job {found.last_job}, has not ended")
        return self._seen_to(job)

    def pause_schedule(self, schedule: str) -> None:
        self._schedules.control(self._schedules.get(schedule), "pause")

    def resume_schedule(self, schedule: str) -> None:
        from crawler.runtime.timetable import next_due

        found = self._schedules.get(schedule)
        self._schedules.control(found, "resume", next_due(found.timing, self._schedules.now()))

    def remove_schedule(self, schedule: str) -> None:
        self._schedules.control(self._schedules.get(schedule), "remove")

    def census(self) -> Census:
        return Cluster(self.connect()).census()

    def has_keeper(self) -> bool:
        """Whether a standing process writes the output of the jobs that are submitted from this data folder."""
        return ParcelPost(self.connect()).has_standing_keeper(owner_id(self.home))

    def connect(self, with_workers: bool = False) -> Connection:
        if self._connection is None:
            if self._url is None:
                self._connection, self._close = self._join(with_workers)
            else:
                connection = Connection(self._url)
                connection.check_format()
                self._connection, self._close = connection, connection.close
        return self._connection

    def close(self) -> None:
        self._connection = None
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _jobs(self) -> JobStore:
        return JobStore(self.connect())

    @property
    def _schedules(self) -> ScheduleStore:
        return ScheduleStore(self.connect())

    def _run(self, crawl: Crawl[Result], release: Callable[[], None]) -> Run[Result]:
        plan = self._plan(crawl)
        connection = self._staffed()
        job = JobStore(connection).submit(plan, attached=True)
        return Run(connection, job, crawl.result, self.home if crawl.kept else None, release)

    def _stay_open(self) -> None:
        """Given to a run in place of `close`. Being a bound method, it keeps the client and its stack alive."""

    def _plan(self, crawl: Crawl[Any]) -> Plan:
        check_targets(crawl.notify)
        plan = crawl.plan()
        plan.limits.owner = owner_id(self.home) if crawl.kept else None
        if not self.embedded and not all(is_web(seed.url) for seed in plan.seeds):
            raise UsageError("a cluster cannot read this machine's files; hunt a folder without a Redis URL")
        return plan

    def _restored(self, job: str, revision: int) -> Crawl[Any]:
        """Remembered, since a live view asks several times a second and a request may hold 100,000 seeds."""
        if len(self._requests) > _REQUESTS_REMEMBERED:
            self._requests = {}
        requests, key = self._requests, (job, revision)
        return requests.get(key) or requests.setdefault(key, restore(self._jobs.spec(job)))

    def _owns(self, job: str) -> bool:
        owner = self.status(job).owner
        return owner is not None and owner == owner_id(self.home)

    def _seen_to(self, job: str) -> str:
        """Gives a job that nobody watches a keeper, if it needs one here."""
        if self._url and self._owns(job) and not self.has_keeper():
            keep_in_background(self._url, self.home)
        return job

    def _control(self, job: str, action: Action, attached: bool = False) -> None:
        before = self._jobs.control(job, action, attached)
        if before in ("finished", "failed"):
            raise UsageError(f"job {job} has already {before}")

    def _staffed(self) -> Connection:
        connection = self.connect(with_workers=True)
        deadline = time.monotonic() + _CLUSTER_WAIT_SECONDS
        while not self.embedded and (shortage := self.census().shortage):
            if time.monotonic() > deadline:
                raise ClusterError(f"at {connection.shown}, {shortage}")
            time.sleep(0.1)
        return connection

    def _join(self, with_workers: bool) -> tuple[Connection, Callable[[], object]]:
        membership = Membership(self.home, with_workers)
        try:
            connection = Connection(membership.wait_until(_answers))
        except BaseException:
            membership.leave(stack_stays=False)
            raise
        return connection, weakref.finalize(self, _leave, membership, connection)


def _answers(url: str) -> bool:
    connection = Connection(url)
    try:
        return connection.answers()
    finally:
        connection.close()


def _leave(membership: Membership, connection: Connection) -> None:
    stays = False
    with suppress(WebHunterError):
        stays = Cluster(connection).census().has_detached_work
    connection.close()
    membership.leave(stays)


hunt = _as_function(Hunt)
mirror = _as_function(Mirror)
check = _as_function(Check)
index = _as_function(Index)
watch = _as_function(Watch)
shop = _as_function(Shop)

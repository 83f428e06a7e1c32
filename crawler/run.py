"""A job that its caller watches as it runs."""

import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Generic, NamedTuple, Self

from crawler.errors import ClusterError, JobFailedError, RedisFullError, RedisUnavailableError, WebHunterError
from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection
from crawler.frontier.jobs import JobStore
from crawler.frontier.records import JobStatus, PageRecord
from crawler.jobs.crawl import Result
from crawler.runtime.keepers import Keeping
from crawler.summary import failure_of

POLL_SECONDS = 0.2
ATTEND_SECONDS = 2.0
OUTAGE_SECONDS = 60.0
_QUIET_SECONDS = 8.0


class Update(NamedTuple, Generic[Result]):
    results: list[Result]
    status: JobStatus
    trouble: str
    """Why the job is not moving, if the cluster is at fault."""


class _Attendance:
    """Tells Redis that the job is still watched, however long the caller's loop body takes."""

    def __init__(self, connection: Connection, job: str, keep_in: Path | None, release: Callable[[], None]) -> None:
        self.jobs = JobStore(connection)
        self.job = job
        self.status = self.jobs.status(job)
        self.trouble = ""
        self.full = False
        self._cluster = Cluster(connection)
        self._release = release
        self._over = False
        self._ended = threading.Event()
        self._keeping = Keeping(connection, job, keep_in) if keep_in else None
        threading.Thread(target=self._attend, name="attendance", daemon=True).start()

    def end(self, keep: bool = False) -> None:
        if self._over:
            return
        self._over = True
        try:
            with suppress(WebHunterError):
                if self.jobs.status(self.job).state == "running":
                    self.jobs.control(self.job, "pause" if keep else "stop", reason="interrupted")
                if self._keeping:
                    self._keeping.leaving.set()
                    self._keeping.join()
                self.status = self.jobs.status(self.job)
        finally:
            self._ended.set()
            self._release()

    def _attend(self) -> None:
        while not self._ended.wait(ATTEND_SECONDS):
            try:
                self.jobs.attend(self.job)
                self.trouble, self.full = self._cluster.census().shortage, False
            except ClusterError as error:
                self.trouble, self.full = str(error), isinstance(error, RedisFullError)


class Run(Generic[Result]):
    """Iterate over it for the results as they arrive. Leaving the loop, or its `with` block, stops the job."""

    def __init__(
        self,
        connection: Connection,
        job: str,
        decode: Callable[[Mapping[str, Any]], Result],
        keep_in: Path | None,
        release: Callable[[], None],
    ) -> None:
        """With `keep_in`, a data folder, the job's keeper runs here."""
        self.id = job
        self._decode = decode
        self._position = "0"
        self._entered = False
        self._attendance = _Attendance(connection, job, keep_in, release)
        self._closed = weakref.finalize(self, self._attendance.end)

    @property
    def status(self) -> JobStatus:
        """As last seen; final once the loop has ended."""
        return self._attendance.status

    def pages(self, after: int = 0) -> Iterator[PageRecord]:
        return self._attendance.jobs.pages(self.id, after)

    def __iter__(self) -> Iterator[Result]:
        # Inside a `with` block the block decides, since only it sees a Ctrl-C in the loop's body.
        with nullcontext() if self._entered else self:
            for update in self.updates():
                yield from update.results

    def updates(self) -> Iterator[Update[Result]]:
        """New results and the job's status, several times a second, until the job ends or is paused."""
        attendance = self._attendance
        well_at = started = time.monotonic()
        draining = False
        while self._closed.alive:
            try:
                # The status is read first, so that a job seen to be over has no results left unread.
                attendance.status = status = attendance.jobs.status(self.id)
                draining = status.state != "running" and status.reason != "abandoned"
                before = self._position
                self._position, stored = attendance.jobs.read_results(self.id, before, 0 if draining else POLL_SECONDS)
                trouble = attendance.trouble if status.requests or time.monotonic() - started > _QUIET_SECONDS else ""
            except RedisUnavailableError as error:
                before, stored, draining, trouble = self._position, [], False, str(error)
                time.sleep(POLL_SECONDS)
            if not trouble or attendance.full:
                well_at = time.monotonic()
            elif time.monotonic() - well_at > OUTAGE_SECONDS:
                raise ClusterError(f"{trouble}; later, `webhunter jobs resume {self.id}` goes on")
            yield Update([self._decode(result) for result in stored], attendance.status, trouble)
            if draining and self._position == before:
                if attendance.status.state == "failed":
                    raise JobFailedError(failure_of(attendance.status, self.pages()))
                return

    def close(self) -> None:
        """Stops the job if it is still running."""
        self._closed()

    def __enter__(self) -> Self:
        self._entered = True
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self._attendance.end(keep=isinstance(error, KeyboardInterrupt | ClusterError))
        self.close()

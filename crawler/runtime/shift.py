"""A shift: a few seconds of claim, fetch and commit for one job. Losing or repeating one is harmless."""

import random
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress

from crawler.errors import RedisUnavailableError
from crawler.frontier.connection import Connection
from crawler.frontier.records import Claim, Report
from crawler.frontier.work import LEASE_SECONDS, Frontier, Receipt
from crawler.runtime import logs
from crawler.runtime.assignment import Assignment
from crawler.runtime.presence import Hold, Presence
from crawler.runtime.visitor import Visitor

# Lengths vary so that shifts which began together do not end together.
SHIFT_SECONDS = (2.0, 4.0)
IDLE_SECONDS = 1.5
_JOBS_HELD = 32


class Worker:
    """What the shifts in one process share."""

    def __init__(self, connection: Connection, presence: Presence, reads_files: bool) -> None:
        self._reads_files = reads_files
        self._connection = connection
        self._presence = presence
        self._visitors: OrderedDict[tuple[str, int], Visitor] = OrderedDict()
        self._loading = threading.Lock()

    def work_shift(self, job: str, shift: str) -> int:
        """Returns the number of pages finished."""
        frontier = Frontier(self._connection, job)
        pages = 0
        with suppress(RedisUnavailableError), self._connection.held(), self._presence.on_shift(shift, job):
            for report in self._reports(frontier):
                pages += report.page is not None
            frontier.end_shift(shift)
        return pages

    def _reports(self, frontier: Frontier) -> Iterator[Report]:
        busy_at = time.monotonic()
        ends = busy_at + random.uniform(*SHIFT_SECONDS)

        def goes_on() -> bool:
            return time.monotonic() < ends and not self._presence.stopping.is_set()

        claim: Claim | None = None
        hold = _new_hold()
        while claim or goes_on():
            if claim is None:
                hold = _new_hold()
                claim = frontier.claim(hold.token)
            if claim.over:
                return
            if claim.lease is None:
                if not claim.booked and time.monotonic() - busy_at > IDLE_SECONDS:
                    return
                time.sleep(claim.wait / 1000)
                # A host is counting on a booked shift to come back for it.
                ends = max(ends, time.monotonic() + 0.05) if claim.booked else ends
                claim = None
                continue
            self._presence.keep(held := hold)
            try:
                visitor = self._visitor(frontier, claim.lease.revision)
                report, visit = visitor.visit(claim.lease, held) if visitor else (Report(held.token), None)
                hold = _new_hold()
                report.next_token = hold.token if goes_on() else None
                receipt = _commit(frontier, report)
            finally:
                self._presence.drop(held)
            claim = receipt.next_claim if receipt else None
            if receipt:
                if visit:
                    visit.committed(receipt.settled)
                yield report
            busy_at = time.monotonic()

    def _visitor(self, frontier: Frontier, revision: int) -> Visitor | None:
        """None if the job has just ended, or cannot be done."""
        key = (frontier.job, revision)
        if visitor := self._visitors.get(key):
            return visitor
        with self._loading:
            if key not in self._visitors and (stored := frontier.stored_job()):
                try:
                    self._visitors[key] = Visitor(Assignment(self._connection, frontier, stored, self._reads_files))
                except Exception as error:
                    logs.exception("a job could not be taken up", job=frontier.job)
                    frontier.fail(f"a worker could not take it up: {error}"[:300])
                if len(self._visitors) > _JOBS_HELD:
                    self._visitors.popitem(last=False)
            return self._visitors.get(key)


def _new_hold() -> Hold:
    return Hold(secrets.token_hex(8), time.monotonic())


def _commit(frontier: Frontier, report: Report) -> Receipt | None:
    """A commit may be replayed safely, so it is tried for as long as its lease could last."""
    give_up = time.monotonic() + LEASE_SECONDS
    while True:
        try:
            return frontier.commit(report)
        except RedisUnavailableError:
            if time.monotonic() > give_up:
                raise
            report.next_token = None
            time.sleep(0.2)

"""Starts shifts in proportion to ready work. It keeps no state, so any number may run; one leads, the rest stand by."""

import heapq
import secrets
import threading
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kombu.exceptions import KombuError
from redis import RedisError

from crawler.errors import RedisUnavailableError
from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection
from crawler.frontier.jobs import JobStore
from crawler.frontier.records import Demand
from crawler.frontier.schedules import ScheduleStore
from crawler.runtime import logs
from crawler.runtime.broker import SHIFT_EXPIRES_SECONDS, SHIFT_TASK, celery_app
from crawler.runtime.keepers import Keepers
from crawler.runtime.notifier import Notifier
from crawler.runtime.timetable import fire_due

BUSY_TICK_SECONDS = 0.05
IDLE_TICK_SECONDS = 1.0


def share_slots(demands: Sequence[Demand], slots: int) -> Counter[str]:
    """Each free slot goes to the job that has the fewest and wants more, so a small job never waits for a large one."""
    free = slots - sum(demand.running for demand in demands)
    # Among equals the order is random: with fewer slots than jobs, a fixed order would starve the last.
    wanting = [(d.running, secrets.randbits(32), d.job, d.wanted) for d in demands if d.running < d.wanted]
    heapq.heapify(wanting)
    granted: Counter[str] = Counter()
    while wanting and granted.total() < free:
        running, order, job, wanted = heapq.heappop(wanting)
        granted[job] += 1
        if running + 1 < wanted:
            heapq.heappush(wanting, (running + 1, order, job, wanted))
    return granted


class Coordinator:
    def __init__(self, connection: Connection, home: Path, standing: bool) -> None:
        """Only a standing coordinator fires schedules; the one that a command starts for itself does not."""
        self.stopping = threading.Event()
        self._stopped = threading.Event()
        self.leading = False
        self.last_tick = 0.0
        self._name = f"{'standing' if standing else 'embedded'}-{secrets.token_hex(4)}"
        self._cluster = Cluster(connection)
        self._schedules = ScheduleStore(connection) if standing else None
        self._notifier = Notifier(JobStore(connection))
        self._keepers = Keepers(connection, home, standing)
        self._celery = celery_app(connection.url)
        self._next_chores = 0.0

    def run(self) -> None:
        outage = logs.Outage()
        logs.info("coordinator started", name=self._name)
        while not self.stopping.is_set():
            try:
                self._tick()
                outage.ended()
            except (RedisUnavailableError, KombuError, RedisError) as error:
                outage.began(error)
                self.stopping.wait(0.5)
        self._notifier.finish()
        try:
            self._cluster.resign(self._name)
        except RedisUnavailableError as error:
            outage.began(error)
        logs.info("coordinator stopped", name=self._name)
        self._stopped.set()

    def stop(self) -> None:
        """From another thread than the one that runs it."""
        self.stopping.set()
        self._cluster.wake_coordinator()
        self._stopped.wait(20)

    def _tick(self) -> None:
        tick = self._cluster.tick(self._name)
        self.last_tick = time.monotonic()
        if tick.leader != self.leading:
            self.leading = tick.leader
            logs.info("leading" if tick.leader else "standing by", name=self._name)
        if tick.lapsed:
            logs.warning("took back leases from silent workers", leases=tick.lapsed)
        if self.last_tick >= self._next_chores:
            self._next_chores = self.last_tick + IDLE_TICK_SECONDS / 2
            self._notifier.send_due()
            if self._schedules:
                fire_due(self._schedules)
            self._keepers.tend()
        for job, count in share_slots(tick.demands, tick.slots).items():
            self._start_shifts(job, count)
        if not tick.leader:
            self.stopping.wait(IDLE_TICK_SECONDS)
        elif tick.demands:
            # Redis times a blocking read only to a tenth of a second.
            self.stopping.wait(BUSY_TICK_SECONDS)
        else:
            self._cluster.sleep_until_woken(IDLE_TICK_SECONDS)

    def _start_shifts(self, job: str, count: int) -> None:
        shifts = [f"{job}-{secrets.token_hex(5)}" for _ in range(count)]
        self._cluster.book_shifts(job, shifts)
        for shift in shifts:
            self._celery.send_task(SHIFT_TASK, kwargs={"job": job}, task_id=shift, expires=SHIFT_EXPIRES_SECONDS)

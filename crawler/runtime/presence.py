"""A worker process's heartbeat: it announces the worker's slots and keeps its leases alive."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from crawler.errors import ClusterError
from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection
from crawler.frontier.work import LEASE_SECONDS
from crawler.runtime import logs
from crawler.web.transport import RESEND_SECONDS

HEARTBEAT_SECONDS = 1.0
_MARGIN_SECONDS = 1.0


@dataclass(eq=False, slots=True)
class Hold:
    """A lease as its worker knows it. A worker that was frozen or cut off finds out here, before it sends."""

    token: str
    confirmed: float
    """When the claim or the last renewal was sent; Redis's lease began no earlier."""
    void: bool = False

    def may_send(self) -> bool:
        return not self.void and time.monotonic() - self.confirmed < LEASE_SECONDS - RESEND_SECONDS - _MARGIN_SECONDS

    def called_off(self) -> bool:
        return self.void or time.monotonic() - self.confirmed > LEASE_SECONDS - _MARGIN_SECONDS


class Presence:
    def __init__(self, connection: Connection, name: str, slots: int) -> None:
        self.stopping = threading.Event()
        self._cluster = Cluster(connection)
        self._name = name
        self._slots = slots
        self._shifts: dict[str, str] = {}
        self._holds: set[Hold] = set()

    def start(self) -> None:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    @contextmanager
    def on_shift(self, shift: str, job: str) -> Iterator[None]:
        self._shifts[shift] = job
        try:
            yield
        finally:
            self._shifts.pop(shift, None)

    def keep(self, hold: Hold) -> None:
        self._holds.add(hold)

    def drop(self, hold: Hold) -> None:
        self._holds.discard(hold)

    def _beat(self) -> None:
        outage, first = logs.Outage(), True
        while True:
            holds, sent = self._holds.copy(), time.monotonic()
            slots = 0 if self.stopping.is_set() else self._slots
            try:
                tokens = [hold.token for hold in holds]
                void = self._cluster.heartbeat(self._name, slots, self._shifts.copy(), tokens, first)
            except ClusterError as error:
                outage.began(error)
                first = True
            else:
                outage.ended()
                first = False
                for hold in holds:
                    hold.void = hold.void or hold.token in void
                    hold.confirmed = sent
            if slots:
                self.stopping.wait(HEARTBEAT_SECONDS)
            else:
                time.sleep(HEARTBEAT_SECONDS)

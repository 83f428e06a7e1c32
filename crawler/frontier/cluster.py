"""The roll of workers and coordinators, and the coordinator's view of the work."""

from collections.abc import Mapping, Sequence

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.records import Census, Tick

LATENCY_BUCKETS = 18
"""The counter `latency:N` holds the requests that took up to 2**N milliseconds; the last holds all the rest."""


class Cluster:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def census(self) -> Census:
        return msgspec.json.decode(self._connection.run("census"), type=Census)

    def check_writable(self) -> None:
        self._connection.run("check_writable")

    def heartbeat(
        self, worker: str, slots: int, shifts: Mapping[str, str], tokens: Sequence[str], first: bool
    ) -> set[str]:
        """Renews the shifts (given with their jobs) and the leases. Returns the leases to give up."""
        arguments = {"worker": worker, "slots": slots, "shifts": shifts, "tokens": tokens, "first": first}
        return {token.decode() for token in self._connection.run("heartbeat", arguments)}

    def tick(self, coordinator: str) -> Tick:
        """For the leader, also takes back lapsed leases, and ends, frees and expires jobs."""
        return msgspec.json.decode(self._connection.run("tick", {"coordinator": coordinator}), type=Tick)

    def book_shifts(self, job: str, shifts: Sequence[str]) -> None:
        self._connection.run("book_shifts", {"job": job, "shifts": shifts})

    def sleep_until_woken(self, seconds: float) -> None:
        with self._connection.translated():
            self._connection.redis.blpop(["wh:wake"], seconds)

    def wake_coordinator(self) -> None:
        self._connection.run("wake")

    def resign(self, coordinator: str) -> None:
        self._connection.run("resign", {"coordinator": coordinator})

    def pause_attached(self) -> None:
        self._connection.run("pause_attached")

    def forget_processes(self) -> None:
        """Only for a Redis that no living worker or coordinator uses."""
        self._connection.run("forget_processes")

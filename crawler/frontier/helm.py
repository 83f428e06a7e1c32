"""A running job's frontier as its owner sees it: the links that wait, the hosts, and a change of course."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.records import FIRST, Plan, Report


class QueuedLink(msgspec.Struct):
    fingerprint: str
    host: str
    url: str
    anchor: str
    depth: int
    cost: float
    carry: float
    priority: float
    note: str

    @property
    def pinned(self) -> bool:
        return self.priority < FIRST / 2


class WaitingLink(msgspec.Struct, frozen=True):
    url: str
    anchor: str
    depth: int
    priority: float
    """The lowest goes first."""
    reasons: tuple[str, ...]


class HostState(msgspec.Struct, frozen=True):
    """Durations are in seconds."""

    host: str
    queued: int
    fetching: int
    """Requests under way, for any job."""
    wait: float
    delay: float
    latency: float
    failures: int
    """In a row."""
    throttled: bool
    blocked: bool


_decode_link = msgspec.json.Decoder(QueuedLink).decode


class Helm:
    def __init__(self, connection: Connection, job: str) -> None:
        self._connection, self._job = connection, job

    def steer(self, revision: int, plan: Plan, block: Sequence[str]) -> bool:
        """Takes the plan's description and limits, and queues its seeds. False if the job has changed or ended."""
        return bool(self._run("steer", revision=revision, plan=plan, block=block))

    def best_links(self, limit: int) -> list[QueuedLink]:
        return sorted(map(_decode_link, self._run("best_links", limit=limit)), key=lambda link: link.priority)[:limit]

    def every_link(self) -> Iterator[list[QueuedLink]]:
        """In batches, each of one host."""
        with self._connection.translated():
            hosts = [host.decode() for host, _ in self._connection.redis.hscan_iter(f"wh:job:{self._job}:hosts")]
        for host in hosts:
            cursor = ""
            while cursor != "0":
                position, links = self._run("scan_links", host=host, cursor=cursor or "0")
                cursor = position.decode()
                yield list(map(_decode_link, links))

    def rescore(self, report: Report) -> None:
        self._run("rescore", report=report)

    def hosts(self, limit: int) -> list[HostState]:
        states = (msgspec.json.decode(text, type=HostState) for text in self._run("host_states", limit=limit))
        return sorted(states, key=lambda state: (-state.queued, state.host))

    def _run(self, operation: str, **arguments: object) -> Any:
        return self._connection.run(operation, {"job": self._job, **arguments})

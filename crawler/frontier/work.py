"""A worker's side of the frontier: claim, commit, and what it may look up in between."""

from binascii import unhexlify
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.records import Claim, Report

LEASE_SECONDS = 10.0
_decode_claim = msgspec.json.Decoder(Claim).decode


class Receipt(NamedTuple):
    settled: list[int]
    """The positions of the report's links that need no further offer."""
    next_claim: Claim | None


class StoredJob(NamedTuple):
    spec: bytes
    secrets: bytes


class Frontier:
    def __init__(self, connection: Connection, job: str) -> None:
        self._connection = connection
        self.job = job
        self._prefix = f"wh:job:{job}:"

    def claim(self, token: str) -> Claim:
        return _decode_claim(self._connection.run("claim", {"job": self.job, "token": token}))

    def commit(self, report: Report) -> Receipt | None:
        """None if the lease was no longer held, and nothing changed."""
        parcel, report.parcel = report.parcel, b""
        try:
            answer = self._connection.run("commit", report, parcel)
        finally:
            report.parcel = parcel
        return answer and Receipt(answer[0], _decode_claim(answer[1]) if answer[1:] else None)

    def send_chunk(self, token: str, offset: int, chunk: bytes) -> bool:
        """False if the keeper is behind, or the lease is gone."""
        return bool(self._connection.run("send_chunk", {"token": token, "offset": str(offset)}, chunk))

    def borrow(self, token: str, host: str) -> float:
        """Locks a second host under the lease and returns 0, or returns the milliseconds to wait."""
        return float(self._connection.run("borrow", {"token": token, "host": host}))

    def recall(self, fingerprints: Sequence[str]) -> tuple[list[bytes], bytes]:
        """The note on each of these links, empty where there is none, and the job's lessons."""
        lessons, notes = self._connection.exchange(
            ("GET", self._prefix + "lessons"), ("HMGET", self._prefix + "notes", "", *fingerprints)
        )
        return [unhexlify(note) if note else b"" for note in notes[1:]], lessons or b""

    def waiting(self, host: str, limit: int) -> dict[str, bytes]:
        """The notes on the best links that wait at a host, by fingerprint."""
        names, notes = self._connection.run("waiting", {"job": self.job, "host": host, "limit": limit})
        return {name.decode(): unhexlify(note) for name, note in zip(names, notes, strict=True) if note}

    def stored_job(self) -> StoredJob | None:
        with self._connection.translated():
            stored: Any = self._connection.redis.mget(self._prefix + "spec", self._prefix + "secrets")
        return StoredJob(*stored) if all(stored) else None

    def roots(self, after: int) -> list[str]:
        with self._connection.translated():
            stored: Any = self._connection.redis.lrange(self._prefix + "roots", after, -1)
        return [root.decode() for root in stored]

    def fail(self, cause: str) -> None:
        self._connection.run("control", {"job": self.job, "action": "fail", "reason": cause})

    def cookies(self, site: str) -> str:
        with self._connection.translated():
            stored = self._connection.redis.hget(self._prefix + "cookies", site)
        return stored.decode() if isinstance(stored, bytes) else ""

    def end_shift(self, shift: str) -> None:
        self._connection.run("end_shift", {"job": self.job, "shift": shift})

"""A worker's side of the frontier: claim, commit, and what it may look up in between."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.records import Claim, Report

LEASE_SECONDS = 10.0
_decode_claim = msgspec.json.Decoder(Claim).decode


class Recollection(NamedTuple):
    notes: list[bytes]
    waiting: dict[str, bytes]
    lessons: bytes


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

    def commit(self, report: Report) -> list[int] | None:
        """The positions of the links that need no further offer; None if the lease was no longer held."""
        settled: list[int] | None = self._connection.run("commit", report)
        return settled

    def commit_and_claim(self, report: Report, token: str) -> tuple[list[int] | None, Claim]:
        settled, claim = self._connection.run_all(("commit", report), ("claim", {"job": self.job, "token": token}))
        return settled, _decode_claim(claim)

    def borrow(self, token: str, host: str) -> float:
        """Locks a second host under the lease and returns 0, or returns the milliseconds to wait."""
        return float(self._connection.run("borrow", {"token": token, "host": host}))

    def recall(self, fingerprints: Sequence[str], host: str, review: int) -> Recollection:
        """The notes on these links and on the `review` best others of the host, and the lessons."""
        arguments = {"job": self.job, "fingerprints": fingerprints, "host": host, "review": review}
        notes, waiting, waiting_notes, lessons = self._connection.run("recall", arguments)
        others = zip(waiting.decode().split(","), _unhex(waiting_notes), strict=True)
        own = set(fingerprints) if review else ()
        return Recollection(
            _unhex(notes)[: len(fingerprints)],
            {name: note for name, note in others if note and name not in own},
            lessons,
        )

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


def _unhex(joined: bytes) -> list[bytes]:
    return [bytes.fromhex(note) for note in joined.decode().split(",")]

"""The robots.txt files that all workers and jobs share, and each job's progress in getting one."""

from typing import Any

import msgspec

from crawler.frontier.connection import Connection

FRESH_SECONDS = 3600
# RFC 9309, 2.4: a copy may be used for longer while the file is unreachable.
KEPT_SECONDS = 24 * 3600
FAILURE_SECONDS = 60
ATTEMPT_SECONDS = 1800


class Attempt(msgspec.Struct):
    """The next request to make for a robots.txt; or, with an outcome, why there will be none for a while."""

    url: str
    redirects: int = 0
    failures: int = 0
    outcome: str = ""
    detail: str = ""


class RobotsCache:
    def __init__(self, connection: Connection, job: str) -> None:
        self._connection = connection
        self._job = job

    def look_up(self, name: str) -> tuple[str | None, float, Attempt | None]:
        """The text if there is one, the seconds for which it stays fresh, and this job's attempt to renew it."""
        with self._connection.translated():
            reads: Any = self._connection.redis.pipeline()
            text, left, attempt = reads.get(_text_key(name)).ttl(_text_key(name)).get(self._attempt_key(name)).execute()
        return (
            None if text is None else text.decode(),
            left - (KEPT_SECONDS - FRESH_SECONDS),
            msgspec.json.decode(attempt, type=Attempt) if attempt else None,
        )

    def keep(self, name: str, text: str) -> None:
        with self._connection.translated():
            writes: Any = self._connection.redis.pipeline()
            writes.set(_text_key(name), text, ex=KEPT_SECONDS).delete(self._attempt_key(name)).execute()

    def note(self, name: str, attempt: Attempt) -> None:
        with self._connection.translated():
            seconds = FAILURE_SECONDS if attempt.outcome else ATTEMPT_SECONDS
            self._connection.redis.set(self._attempt_key(name), msgspec.json.encode(attempt), ex=seconds)

    def _attempt_key(self, name: str) -> str:
        return f"wh:robots-attempt:{self._job}:{name}"


def _text_key(name: str) -> str:
    return f"wh:robots:{name}"

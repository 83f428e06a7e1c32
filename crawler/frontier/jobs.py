"""Jobs as their owners see them: submit, control, watch and read."""

import secrets
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from crawler.errors import UsageError
from crawler.frontier.connection import Connection
from crawler.frontier.records import JobStatus, PageRecord, Plan, State

Action = Literal["pause", "resume", "stop", "delete"]
_BATCH = 500


class Notification(NamedTuple):
    job: str
    targets: list[str]
    attempt: int


def new_id() -> str:
    """Begins with a letter, so that no spreadsheet reads it as a number."""
    return secrets.choice("ghjkmnpqrstvwxyz") + secrets.token_hex(4)[:7]


class JobStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def submit(self, plan: Plan, attached: bool) -> str:
        job = new_id()
        self._connection.run("submit", {"job": job, "plan": plan, "attached": attached})
        return job

    def control(self, job: str, action: Action, attached: bool = False, reason: str = "paused") -> State:
        """Returns the state that the job was in."""
        arguments = {"job": _checked(job), "action": action, "attached": attached, "reason": reason}
        before = self._connection.run("control", arguments)
        if before is None:
            raise _unknown(job)
        state: State = before.decode()
        return state

    def attend(self, job: str) -> None:
        self._connection.run("attend", {"job": job})

    def status(self, job: str) -> JobStatus:
        for status in self._statuses({"jobs": [_checked(job)]}):
            return status
        raise _unknown(job)

    def newest(self, limit: int, schedule: str | None = None, offset: int = 0) -> list[JobStatus]:
        return self._statuses({"limit": limit, "offset": offset} | ({"schedule": schedule} if schedule else {}))

    def spec(self, job: str) -> dict[str, Any]:
        with self._connection.translated():
            stored = self._connection.redis.get(f"wh:job:{job}:spec")
        if stored is None:
            raise _unknown(job)
        return msgspec.json.decode(stored, type=dict[str, Any])

    def read_results(
        self, job: str, after: str = "0", wait: float = 0, limit: int = _BATCH
    ) -> tuple[str, list[dict[str, Any]]]:
        """A batch of results, and the position to read on from. The position moves even if a batch holds none."""
        with self._connection.translated():
            block = int(wait * 1000) or None
            answer: Any = self._connection.redis.xread({f"wh:job:{job}:results": after}, count=limit, block=block)
        entries = answer[0][1] if answer else []
        decode = msgspec.json.decode
        results = [decode(entry[b"data"]) | decode(entry[b"context"]) for _, entry in entries if b"data" in entry]
        return (entries[-1][0].decode() if entries else after), results

    def results(self, job: str) -> Iterator[dict[str, Any]]:
        before, position = "", "0"
        while position != before:
            before = position
            position, batch = self.read_results(job, position)
            yield from batch

    def pages(self, job: str, after: int = 0) -> Iterator[PageRecord]:
        """In the order they were finished."""
        while True:
            with self._connection.translated():
                numbers = [str(number) for number in range(after + 1, after + 1 + _BATCH)]
                batch: Any = self._connection.redis.hmget(f"wh:job:{job}:pages", numbers)
            for packed in batch:
                if packed is None:
                    return
                page = msgspec.msgpack.decode(packed, type=PageRecord)
                page.number = after = after + 1
                yield page

    def take_notification(self, hidden_seconds: float) -> Notification | None:
        taken = self._connection.run("take_notification", {"hidden": 1000 * hidden_seconds})
        return Notification(taken[0].decode(), msgspec.json.decode(taken[1]), taken[2]) if taken else None

    def settle_notification(self, job: str, remaining: list[str], wait_seconds: float) -> None:
        self._connection.run("settle_notification", {"job": job, "remaining": remaining, "wait": 1000 * wait_seconds})

    def _statuses(self, arguments: dict[str, Any]) -> list[JobStatus]:
        return [msgspec.json.decode(text, type=JobStatus) for text in self._connection.run("status", arguments)]


def _checked(job: str) -> str:
    if not (job.isascii() and job.isalnum()):
        raise _unknown(job)
    return job


def _unknown(job: str) -> UsageError:
    return UsageError(f"there is no job {job!r}; `webhunter jobs list` shows them")

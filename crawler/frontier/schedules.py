"""Stored schedules. Times are whole seconds since 1970, by Redis's clock."""

from typing import Any, Literal

import msgspec

from crawler.errors import UsageError
from crawler.frontier.connection import Connection
from crawler.frontier.jobs import new_id
from crawler.frontier.records import Plan

Firing = Literal["fired", "overlap", "taken", "gone"]


class Timing(msgspec.Struct, frozen=True, omit_defaults=True):
    every: int | None = None
    cron: str | None = None
    timezone: str = "UTC"


class Schedule(msgspec.Struct, frozen=True):
    id: str
    kind: str
    title: str
    timing: Timing
    paused: bool
    runs: int
    skipped: int
    """Firings passed over because the run before had not ended."""
    due: int | None = None
    last_job: str | None = None


class ScheduleStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def now(self) -> int:
        with self._connection.translated():
            return int(self._connection.redis.time()[0])

    def add(self, plan: Plan, timing: Timing, due: int) -> Schedule:
        schedule = new_id()
        about = {"kind": plan.limits.kind, "title": plan.limits.title, "timing": timing}
        texts = {"plan": msgspec.json.encode(plan).decode(), "about": msgspec.json.encode(about).decode()}
        self._connection.run("add_schedule", {"schedule": schedule, "due": due, **texts})
        return self.get(schedule)

    def get(self, schedule: str) -> Schedule:
        if schedule.isascii() and schedule.isalnum():
            for found in self._read({"schedules": [schedule]}):
                return found
        raise UsageError(f"there is no schedule {schedule!r}; `webhunter schedules list` shows them")

    def all(self, due_only: bool = False) -> list[Schedule]:
        return self._read({"due_only": due_only})

    def fire(self, schedule: Schedule, next_due: int | None = None) -> tuple[Firing, str]:
        """With `next_due`, this is the firing that was due, and only one caller gets it."""
        job = new_id()
        timing = {"due": schedule.due, "next_due": next_due} if next_due else {}
        return self._connection.run("fire", {"schedule": schedule.id, "job": job, **timing}).decode(), job

    def control(self, schedule: Schedule, action: Literal["pause", "resume", "remove"], due: int = 0) -> None:
        self._connection.run("control_schedule", {"schedule": schedule.id, "action": action, "due": due})

    def _read(self, arguments: dict[str, Any]) -> list[Schedule]:
        return [msgspec.json.decode(text, type=Schedule) for text in self._connection.run("schedules", arguments)]

"""When recurring jobs are due."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from crawler.errors import UsageError
from crawler.frontier.schedules import ScheduleStore, Timing
from crawler.runtime import logs
from crawler.units import Duration, seconds

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def timing_of(every: Duration | None, cron: str | None, timezone: str | None) -> Timing:
    if (every is None) == (cron is None):
        raise UsageError("a schedule takes either an interval (every) or a cron expression")
    if cron is None:
        if timezone:
            raise UsageError("a time zone applies only to cron; every counts elapsed time")
        interval = round(seconds(every or 0, "every"))
        if interval < 1 or (isinstance(every, str) and not every.strip()[-1].isalpha()):
            raise UsageError(f"every needs a unit and at least a second, such as 30m or 6h; not {every!r}")
        return Timing(every=interval)
    expression = _NICKNAMES.get(cron.strip().lower(), " ".join(cron.split()))
    timing = Timing(cron=expression, timezone=timezone or get_localzone_name() or "UTC")
    try:
        zone = ZoneInfo(timing.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"{timing.timezone!r} is not a time zone; write it like Europe/Berlin or UTC") from None
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields: minute, hour, day, month, weekday")
        next(CronSim(expression, datetime.now(zone)))
    except (CronSimError, StopIteration) as error:
        raise UsageError(f"bad cron expression {cron!r}: {str(error).lower() or 'it never fires'}") from None
    return timing


def next_due(timing: Timing, now: int, last_due: int | None = None) -> int:
    """The first time after `now`. All the firings that were missed before it have been made up for by one."""
    if timing.every:
        start = now if last_due is None else last_due
        return start + ((now - start) // timing.every + 1) * timing.every
    local = datetime.fromtimestamp(now, UTC).astimezone(ZoneInfo(timing.timezone))
    # In the hour that is lived twice, the next time on the wall may be one that has passed.
    return next(due for moment in CronSim(timing.cron or "", local) if (due := int(moment.timestamp())) > now)


def fire_due(schedules: ScheduleStore) -> None:
    for schedule in schedules.all(due_only=True):
        firing, job = schedules.fire(schedule, next_due(schedule.timing, schedules.now(), schedule.due))
        if firing == "fired":
            logs.info("schedule fired", schedule=schedule.id, job=job)
        elif firing == "overlap":
            logs.warning("schedule skipped: its last run has not ended", schedule=schedule.id, job=schedule.last_job)

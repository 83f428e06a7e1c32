"""`webhunter schedules`."""

from typing import TYPE_CHECKING

import click

from crawler.cli.jobs import open_client
from crawler.cli.options import format_option, redis_option
from crawler.units import spoken

if TYPE_CHECKING:
    from crawler.client import Client
    from crawler.frontier.schedules import Schedule

_COLUMNS = ("id", "kind", "when", "next", "runs", "skipped", "last_job", "title")


@click.group()
def schedules() -> None:
    """Manage recurring crawls, made with --every or --cron."""


@schedules.command("list")
@format_option
@redis_option
def list_schedules(output: str, redis: str | None) -> None:
    """List schedules. `jobs list --schedule ID` lists the runs of one."""
    import msgspec

    from crawler.cli.output import write_rows

    client = open_client(redis)
    found = client.schedules()
    write_rows(
        output, _COLUMNS, (msgspec.to_builtins(each) | {"when": _when(each), "next": _next(each)} for each in found)
    )
    if any(not each.paused for each in found):
        warn_if_unattended(client)


@schedules.command()
@click.argument("schedule")
@redis_option
def run(schedule: str, redis: str | None) -> None:
    """Start an extra run now, detached, and print its job's id."""
    click.echo(open_client(redis).run_schedule(schedule))


def _control(action: str, done: str, help: str) -> None:
    @schedules.command(action, help=help)
    @click.argument("schedule")
    @redis_option
    def command(schedule: str, redis: str | None) -> None:
        getattr(open_client(redis), f"{action}_schedule")(schedule)
        click.echo(f"{done} {schedule}", err=True)


_control("pause", "Paused", "Start no more runs until it is resumed.")
_control("resume", "Resumed", "Start runs again, from its next time.")
_control("remove", "Removed", "Remove a schedule; its past runs stay.")


def describe(schedule: "Schedule") -> str:
    return f"{_when(schedule)}, first at {_next(schedule)}"


def warn_if_unattended(client: "Client") -> None:
    if not client.census().schedulers:
        command = "`webhunter up`" if client.embedded else "`webhunter coordinator` with the same Redis URL"
        click.echo(f"No coordinator is running, so no schedule fires until you start one: {command}", err=True)


def _when(schedule: "Schedule") -> str:
    timing = schedule.timing
    return f"every {spoken(timing.every)}" if timing.every else f"cron {timing.cron} {timing.timezone}"


def _next(schedule: "Schedule") -> str:
    from datetime import UTC, datetime
    from zoneinfo import ZoneInfo

    if schedule.due is None:
        return "paused"
    zone = ZoneInfo(schedule.timing.timezone) if schedule.timing.cron else None
    return datetime.fromtimestamp(schedule.due, UTC).astimezone(zone).isoformat(" ", "seconds")

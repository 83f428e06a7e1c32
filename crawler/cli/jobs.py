"""`webhunter jobs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crawler.cli.options import flag, format_option, redis_option, repeated, report_option, results_format_option

if TYPE_CHECKING:
    from crawler.client import Client
    from crawler.frontier.records import JobStatus

_COLUMNS = ("id", "kind", "state", "reason", "results", "requests", "queued", "started", "schedule", "title")


def open_client(redis: str | None) -> "Client":
    """A client that is closed when the command ends."""
    from crawler.client import Client

    return click.get_current_context().with_resource(Client(redis))


@click.group()
def jobs() -> None:
    """List, inspect and control jobs."""


@jobs.command("list")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, metavar="N", help="The newest N")
@click.option("--schedule", metavar="ID", help="Only the runs of this schedule")
@format_option
@redis_option
def list_jobs(limit: int, schedule: str | None, output: str, redis: str | None) -> None:
    """List jobs, the newest first."""
    from crawler.cli.output import write_rows

    write_rows(output, _COLUMNS, map(_row, open_client(redis).jobs(limit, schedule)))


@jobs.command()
@click.argument("job")
@flag("--pages", help="List each URL whose turn came, with its outcome")
@flag("--waiting", help="List the best links that wait, and why they are")
@flag("--hosts", help="List the hosts, and how each stands")
@format_option
@redis_option
def show(job: str, pages: bool, waiting: bool, hosts: bool, output: str, redis: str | None) -> None:
    """Show how a job stands and what became of its URLs."""
    import msgspec

    from crawler.cli.output import write_rows
    from crawler.summary import summary_of
    from crawler.units import printable

    client = open_client(redis)
    status = client.status(job)
    if pages:
        write_rows(
            output, ("number", "outcome", "depth", "url", "detail"), map(msgspec.structs.asdict, client.pages(job))
        )
    elif waiting:
        write_rows(output, ("priority", "url", "anchor", "reasons"), msgspec.to_builtins(client.waiting(job, 20)))
    elif hosts:
        columns = ("host", "queued", "fetching", "wait", "delay", "latency", "failures", "throttled", "blocked")
        write_rows(output, columns, msgspec.to_builtins(client.hosts(job, 100)))
    elif output == "table":
        seeds = client.request(job).typed_seeds()
        origin = ", ".join(seeds[:3]) + f" and {len(seeds) - 3:,} more" * (len(seeds) > 3)
        click.echo(printable(f"{status.kind} {status.title} from {origin}, started {_row(status)['started']}"))
        click.echo("\n".join(summary_of(status)))
    else:
        write_rows(output, _COLUMNS, [_row(status)])


@jobs.command()
@click.argument("job")
@results_format_option
@report_option
@redis_option
def results(job: str, output: str, report: Path | None, redis: str | None) -> None:
    """Print what a job has found so far."""
    from crawler.cli.output import write
    from crawler.views.base import view_of

    client = open_client(redis)
    view = view_of(client.request(job), output)
    write(output, view.document(output, view.ordered(client.results(job))))
    if report:
        report.write_text(client.report(job), encoding="utf-8")


@jobs.command()
@click.argument("job")
@flag("--detach", help="Leave it running, and print nothing of it")
@results_format_option
@flag("--quiet", "-q", help="Print no progress and no summary")
@redis_option
def resume(job: str, detach: bool, output: str, quiet: bool, redis: str | None) -> int | None:
    """Go on with a paused job. One that was started detached stays so."""
    from crawler.cli.launch import Launch
    from crawler.views.base import view_of

    client = open_client(redis)
    client.connect(with_workers=True)
    view_of(client.request(job), output)
    if detach or client.status(job).detached:
        client.resume(job)
        click.echo(f"Resumed {job}", err=True)
        return None
    return Launch(output=output, quiet=quiet).watch(client.attach(job), client.request(job))


@jobs.command()
@click.argument("job")
@repeated("--seed", "seeds", metavar="SEED", help="Add a seed; its site joins the scope")
@repeated("--hint", "hints", metavar="TEXT", help="Add a hint to a hunt")
@click.option("--goal", metavar="N|all", help="Change a hunt's goal")
@click.option("--strategy", metavar="NAME", help="Change a hunt's strategy")
@click.option("--max-pages", type=int, metavar="N", help="Change the budget of requests, those made so far included")
@click.option("--time-limit", metavar="DURATION", help="Change the time limit, counted from the start")
@repeated("--block", metavar="HOST", help="Ask nothing more of this host")
@redis_option
def steer(job: str, redis: str | None, **changes: Any) -> None:
    """Change the course of a running or paused job."""
    from crawler.course import Course

    open_client(redis).steer(job, Course(**changes))
    click.echo(f"Steered {job}", err=True)


def _control(action: str, done: str, help: str) -> None:
    @jobs.command(action, help=help)
    @click.argument("ids", nargs=-1, required=True, metavar="JOB...")
    @redis_option
    def command(ids: tuple[str, ...], redis: str | None) -> None:
        client = open_client(redis)
        for job in ids:
            getattr(client, action)(job)
            click.echo(f"{done} {job}", err=True)


_control("pause", "Paused", "Pause jobs; they keep their frontiers.")
_control("stop", "Stopped", "End jobs for good; they keep their results.")
_control("delete", "Deleted", "Delete jobs with their results.")


def _row(status: "JobStatus") -> dict[str, Any]:
    import msgspec

    started = status.created_at.astimezone().isoformat(" ", "seconds")
    return msgspec.structs.asdict(status) | {"started": started, "outcomes": status.visited | status.skipped}

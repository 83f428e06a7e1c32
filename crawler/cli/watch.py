"""`webhunter watch`, and `webhunter watches` for what it has recorded."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click

from crawler.cli.options import crawl_options, flag, format_option, repeated, report_option, request_arguments

EXAMPLES = """\b
Examples:
  webhunter watch example.com/pricing --select '#plans'
  webhunter watch example.com/tickets --when 'NOT "sold out"' --every 10m --notify ntfy://my-topic
  webhunter watch docs.example.com --depth 3 --name docs --ignore footer --report changes.html
  webhunter watches diff docs docs.example.com/install
"""


@click.command(epilog=EXAMPLES)
@click.argument("seeds", nargs=-1, metavar="SEED...")
@click.option("--name", metavar="NAME", help="The history to use [default: one made from the seeds]")
@repeated("--select", metavar="SELECTOR", help="Compare only what this CSS or XPath selector finds")
@repeated("--ignore", metavar="SELECTOR", help="Leave out what this CSS or XPath selector finds")
@repeated("--ignore-pattern", "ignore_patterns", metavar="REGEX", help="Leave out the text that matches this")
@flag("--any-order", help="Take no notice of items that only change places")
@click.option("--when", metavar="QUERY", help="Alert only when this query starts or stops matching")
@click.option("--trouble-after", type=int, metavar="N", help="Report a page that fails N runs in a row [default: 3]")
@click.option("--versions", type=int, metavar="N", help="Versions to keep of each page [default: 20]")
@report_option
@crawl_options
def watch(seeds: tuple[str, ...], **options: Any) -> int:
    """Report what has changed on each SEED since the last run.

    The first run records a baseline. With --depth, linked pages are watched too, and those added or removed are
    reported. Only the text that a reader sees is compared.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.watch.request import Watch

    launch = Launch.taken_from(options)
    return launch.start(Watch(**request_arguments(seeds, options)))


@click.group()
def watches() -> None:
    """List and compare what watches have recorded."""


@watches.command("list")
@format_option
def list_watches(output: str) -> None:
    """List the watches in the data folder."""
    from crawler.jobs.watch import history

    _write(output, ("name", "pages", "failing", "last_run", "last_change", "seed"), history.list_watches())


@watches.command()
@click.argument("name")
@format_option
def pages(name: str, output: str) -> None:
    """List a watch's pages and how each stands."""
    from crawler.jobs.watch import history

    _write(output, ("state", "version", "checked", "last_change", "url", "problem"), history.list_pages(name))


@watches.command()
@click.argument("name")
@click.argument("url", required=False)
@format_option
def versions(name: str, url: str | None, output: str) -> None:
    """List the versions of one page or of all, the newest first."""
    from crawler.jobs.watch import history

    _write(output, ("number", "at", "cause", "url"), history.list_versions(name, url))


@watches.command()
@click.argument("name")
@click.argument("url", required=False)
@click.option("--at", "number", type=int, metavar="VERSION", help="[default: the newest]")
def show(name: str, url: str | None, number: int | None) -> None:
    """Print the text of a version. A watch of one page needs no URL."""
    from crawler.cli.output import echo_lines
    from crawler.jobs.watch import history
    from crawler.units import printable

    echo_lines(map(printable, history.version_text(name, url, number).splitlines()))


@watches.command()
@click.argument("name")
@click.argument("url", required=False)
@click.option("--from", "old", type=int, metavar="VERSION", help="[default: the one before --to]")
@click.option("--to", "new", type=int, metavar="VERSION", help="[default: the newest]")
@flag("--whole", help="Print the whole text, not only the places that differ")
@format_option
def diff(name: str, url: str | None, old: int | None, new: int | None, whole: bool, output: str) -> None:
    """Show the words that differ between two versions. A watch of one page needs no URL."""
    from crawler.cli.output import echo_lines
    from crawler.jobs.watch import history
    from crawler.units import printable
    from crawler.views.watch import marked, passage_lines

    found = history.compare_versions(name, url, old, new)
    if output != "table":
        _write(output, ("mark", "text"), (piece for piece in found.pieces if whole or piece.mark != "same"))
        return
    ends = " to ".join(f"version {each.number} ({_local(each.at)})" for each in (found.old, found.new))
    click.echo(printable(f"{found.new.url}: {ends}" + ": no difference" * (not found.passages)), err=True)
    echo_lines([marked(found.pieces)] if whole else passage_lines(found.passages))


@watches.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def delete(names: tuple[str, ...]) -> None:
    """Delete watches' histories."""
    from crawler.jobs.watch import history

    for name in names:
        history.delete_watch(name)
        click.echo(f"Deleted {name}", err=True)


def _write(output: str, columns: Sequence[str], records: Iterable[Any]) -> None:
    from dataclasses import asdict

    from crawler.cli.output import write_rows

    def readable(row: dict[str, Any]) -> dict[str, Any]:
        if seeds := row.get("seeds"):
            row["seed"] = seeds[0] + f" and {len(seeds) - 1:,} more" * (len(seeds) > 1)
        return {name: _local(value) if isinstance(value, datetime) else value for name, value in row.items()}

    rows = map(asdict, records)
    write_rows(output, columns, rows if output == "jsonl" else map(readable, rows))


def _local(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")


COMMANDS: tuple[click.Command, ...] = (watch, watches)

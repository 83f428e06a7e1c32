"""The options that every crawling command shares. An option that is not given is left to the settings."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from crawler.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

redis_option = click.option(
    "--redis", metavar="URL", help="Use the cluster at this Redis [default: WEBHUNTER_REDIS_URL, or a private stack]"
)


def _format_option(*formats: str, help: str) -> Callable[[Callable[..., Any]], Any]:
    return click.option("--format", "output", type=click.Choice(formats, False), default="table", help=help)


format_option = _format_option("table", "jsonl", "csv", help="How to print [default: table]")
results_format_option = _format_option(
    "table", "jsonl", "csv", "junit", help="How to print results; junit is for check [default: table]"
)
report_option = click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE.html",
    help="Write a self-contained HTML report",
)


def flag(*names: str, help: str) -> Callable[[Command], Command]:
    return click.option(*names, is_flag=True, default=None, help=help)


def repeated(*names: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(*names, metavar=metavar, multiple=True, help=help)


_CRAWL_OPTIONS = (
    click.option("--seeds", "seed_files", type=click.File("rb"), multiple=True, help="Read seeds from a file"),
    repeated("--reserve", metavar="SEED", help="A seed to take up when no links are left"),
    click.option(
        "--scope",
        type=click.Choice(["dir", "host", "site", "web"], case_sensitive=False),
        help="How far from the seeds links may lead [default: site]",
    ),
    repeated("--include", metavar="PATTERN", help="Follow only URLs that contain this; * is a wildcard"),
    repeated("--exclude", metavar="PATTERN", help="Never follow URLs that contain this"),
    click.option("--depth", type=int, metavar="N", help="Go at most N links from a seed"),
    click.option("--max-pages", type=int, metavar="N", help="Make at most N requests, robots.txt aside"),
    click.option("--time-limit", metavar="DURATION", help="Stop after this long, such as 90s or 10m"),
    click.option("--delay", metavar="SECONDS", help="Between requests to a host [default: 1.1; localhost: 0]"),
    click.option("--per-host", type=int, metavar="N", help="Connections to a host that has no delay [default: 1]"),
    click.option("--timeout", metavar="DURATION", help="For one whole request [default: 60s]"),
    click.option("--max-size", metavar="SIZE", help="For one decoded body [default: 25MB]"),
    click.option("--contact", metavar="EMAIL", help="Tell site owners whom to write to"),
    repeated("--header", "headers", metavar="'NAME: VALUE'", help="Send a header, to the seeds' origins only"),
    repeated("--cookie", "cookies", metavar="NAME=VALUE", help="Send a cookie, to the seeds' origins only"),
    click.option("--auth", metavar="USER:PASSWORD", help="Log in with basic auth, at the seeds' origins only"),
    click.option("--proxy", metavar="URL", help="Send requests through this HTTP proxy"),
    flag("--allow-private", help="Let links lead to private and loopback addresses"),
    flag("--no-external", help="Send no request outside the seeds' hosts"),
    flag("--follow-traps", help="Go on along calendars and paths that look endless"),
    results_format_option,
    flag("--quiet", "-q", help="Print no progress and no summary"),
    flag("--detach", help="Print the job's id and leave it running"),
    click.option("--every", metavar="DURATION", help="Run now, and again at this interval"),
    click.option("--cron", metavar="EXPR", help="Run at these times, such as '0 7 * * 1-5'"),
    click.option("--timezone", "--tz", metavar="ZONE", help="For --cron [default: this machine's]"),
    repeated("--notify", metavar="URL", help="Report new results and failures to this Apprise address"),
    click.option("--keep", metavar="DURATION", help="Keep results this long after the job ends [default: 30d]"),
    redis_option,
)


def crawl_options(command: Command) -> Command:
    for option in reversed(_CRAWL_OPTIONS):
        command = option(command)
    return command


def request_arguments(seeds: Sequence[str], options: dict[str, Any], may_be_unseeded: bool = False) -> dict[str, Any]:
    """The keyword arguments for a kind of job, from what is left of a command's options."""
    from crawler.web.seed_lists import MAX_LIST_BYTES, read_seed_list

    files: list[BinaryIO] = [*options.pop("seed_files")]
    if "-" in seeds or not (seeds or files or may_be_unseeded or sys.stdin is None or sys.stdin.isatty()):
        files.append(sys.stdin.buffer)
    listed = [seed for file in files for seed in read_seed_list(file.read(MAX_LIST_BYTES + 1), file.name)]
    options["seeds"] = [seed for seed in seeds if seed != "-"] + listed
    options["headers"] = pairs(options["headers"], ":", "--header takes 'NAME: VALUE'")
    cookies = [cookie for line in options["cookies"] for cookie in line.split(";") if cookie.strip()]
    options["cookies"] = pairs(cookies, "=", "--cookie takes NAME=VALUE")
    return {name: value for name, value in options.items() if value not in (None, ())}


def pairs(items: Sequence[str], separator: str, usage: str) -> dict[str, str]:
    split = [item.partition(separator) for item in items]
    if not all(name.strip() and found for name, found, _ in split):
        raise UsageError(usage)
    return {name.strip(): value.strip() for name, _, value in split}

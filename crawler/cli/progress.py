"""Progress on standard error: one live line on a terminal, an occasional plain line elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from shutil import get_terminal_size

import click

from crawler.frontier.records import JobStatus
from crawler.summary import progress_of
from crawler.units import printable, spoken

PLAIN_SECONDS = 10
_ERASE_LINE = "\r\x1b[K"
_LONG_WAIT_SECONDS = 3


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._live = sys.stderr.isatty() and not quiet
        self._spinner = cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
        self._next_plain = time.monotonic() + PLAIN_SECONDS
        self._trouble = ""

    def show(self, status: JobStatus, trouble: str) -> None:
        if trouble[:20] != self._trouble[:20]:
            self.say(f"webhunter: {trouble}" if trouble else "webhunter: going on")
        self._trouble = trouble
        line = f"{progress_of(status)}, {status.queued:,} waiting"
        if status.wait > _LONG_WAIT_SECONDS:
            line += f", next request in {spoken(round(status.wait))}"
        if self._live:
            line = f"{next(self._spinner)} {line}"[: get_terminal_size().columns - 1]
            click.echo(_ERASE_LINE + click.style(line, fg="cyan"), err=True, nl=False)
        elif not self._quiet and time.monotonic() > self._next_plain:
            self._next_plain = time.monotonic() + PLAIN_SECONDS
            self.say(line)

    def say(self, line: str) -> None:
        self.erase()
        click.echo(printable(line), err=True)

    def erase(self) -> None:
        if self._live:
            click.echo(_ERASE_LINE, err=True, nl=False)


@contextmanager
def progress_display(quiet: bool) -> Iterator[Progress]:
    progress = Progress(quiet)
    try:
        yield progress
    finally:
        progress.erase()

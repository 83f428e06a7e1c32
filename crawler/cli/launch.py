"""The three ways to start a crawl from the command line: watched, detached or scheduled."""

import signal
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import click

from crawler.cli.exits import DONE, GOAL_MISSED, INTERRUPTED
from crawler.cli.output import stop_writing, write
from crawler.cli.progress import progress_display
from crawler.cli.schedules import describe, warn_if_unattended
from crawler.client import Client
from crawler.errors import UsageError
from crawler.jobs.crawl import Crawl
from crawler.run import Run
from crawler.summary import summary_of, trace_line
from crawler.views.base import view_of


@dataclass
class Launch:
    redis: str | None = None
    output: str = "table"
    quiet: bool = False
    detach: bool = False
    every: str | None = None
    cron: str | None = None
    timezone: str | None = None
    report: Path | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    def start(self, crawl: Crawl[Any]) -> int:
        recurring = self.every is not None or self.cron is not None
        if self.timezone and not recurring:
            raise UsageError("--timezone applies only to --cron")
        if self.report and (recurring or self.detach):
            raise UsageError(
                "--report needs a job that is watched; later, use `webhunter jobs results JOB --report FILE`"
            )
        if self.report and not self.report.parent.is_dir():
            raise UsageError(f"there is no folder {self.report.parent} for the report")
        view_of(crawl, self.output)
        with Client(self.redis) as client:
            if recurring:
                schedule = client.schedule(crawl, every=self.every, cron=self.cron, timezone=self.timezone)
                click.echo(schedule.id)
                self._say(f"Scheduled: {describe(schedule)}")
                warn_if_unattended(client)
                if crawl.kept and not client.embedded and not client.has_keeper():
                    click.echo("Its output is written on this machine, so keep `webhunter keeper` running", err=True)
            elif self.detach:
                job = client.submit(crawl)
                click.echo(job)
                self._say(f"Running detached: webhunter jobs show {job}")
            else:
                status = self.watch(run := client.run(crawl), crawl)
                if self.report:
                    self.report.write_text(client.report(run.id), encoding="utf-8")
                return status
        return DONE

    def watch(self, run: Run[Any], crawl: Crawl[Any]) -> int:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        view = view_of(crawl, self.output)
        traced, holds_back = 0, view.holds_back(self.output)
        write(self.output, view.opening(self.output))
        held: list[Any] = []
        try:
            with run, progress_display(self.quiet) as progress:
                for update in run.updates():
                    for page in run.pages(traced) if getattr(crawl, "trace", False) else ():
                        traced = page.number
                        progress.say(trace_line(page))
                    if holds_back:
                        held += update.results
                    elif update.results:
                        progress.erase()
                        write(self.output, view.encoded(self.output, update.results))
                    progress.show(update.status, update.trouble)
        except KeyboardInterrupt:
            status = INTERRUPTED
        except BrokenPipeError:
            # Whoever was reading, `head` perhaps, has all they wanted.
            stop_writing()
            return DONE
        else:
            status = DONE if run.status.goal_reached else GOAL_MISSED
        if holds_back and (held or status != INTERRUPTED):
            write(self.output, view.encoded(self.output, view.ordered(held)))
        self._say("\n".join(summary_of(run.status)))
        return status

    def _say(self, text: str) -> None:
        if not self.quiet:
            click.echo(text, err=True)

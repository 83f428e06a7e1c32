"""A watch as its caller asks for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from hashlib import blake2b
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from crawler.errors import QueryError, UsageError
from crawler.frontier.records import Extra, JobStatus, PageRecord, Plan
from crawler.guidance.matching import Matcher, compile_term
from crawler.guidance.query import Regex
from crawler.jobs.crawl import Crawl
from crawler.jobs.watch.changes import Change as Change
from crawler.jobs.watch.store import check_name
from crawler.web.selectors import xpath_of
from crawler.web.urls import canonical, host_of

MAX_REPORTED = 1000


@dataclass
class Watch(Crawl[Change]):
    """Compares `seeds`, and the pages within `depth` links, with their last good state. See docs/watch.md."""

    kind: ClassVar[str] = "watch"
    noun: ClassVar[str] = "alert"
    result_type: ClassVar[type] = Change

    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    depth: Annotated[int, Meta(ge=0, le=10_000)] = 0
    name: str | None = None
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ignore_patterns: Sequence[str] = ()
    any_order: bool = False
    when: str | None = None
    trouble_after: Annotated[int, Meta(ge=1, le=10_000)] = 3
    versions: Annotated[int, Meta(ge=2, le=10_000)] = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.name is not None:
            check_name(self.name)
        for option, selectors in (("select", self.select), ("ignore", self.ignore)):
            for selector in selectors:
                xpath_of(option, selector)
        for pattern in self.ignore_patterns:
            try:
                compile_term(Regex(pattern), ignore_case=False)
            except QueryError as error:
                raise UsageError(str(error).replace("bad query", "bad ignore-pattern", 1)) from None
        if self.when is not None:
            Matcher(self.when)

    @property
    def kept(self) -> bool:
        return True

    def history_name(self) -> str:
        """Without a name, the same seeds give the same history in whatever order they come."""
        if self.name:
            return self.name
        urls = sorted({canonical(seed.url) for seed in self.starting_points()})
        host = re.sub(r"[^\w.-]+", "-", host_of(urls[0])).strip("-.")[:40] or "watch"
        return f"{host}-{blake2b(' '.join(urls).encode(), digest_size=4).hexdigest()}"

    def title(self) -> str:
        return self.name or super().title()

    def plan(self) -> Plan:
        plan = super().plan()
        # A seed is watched under its own address, wherever that leads today.
        for seed in (*plan.seeds, *plan.reserve):
            seed.extra = seed.extra or Extra()
            seed.extra.tag = seed.url
        return plan

    def own_limits(self) -> dict[str, Any]:
        return {"reports_failures": True}

    def news(self, results: Iterable[Change]) -> Iterable[str]:
        for each in results:
            heading = " ".join(filter(None, [f"{each.change.capitalize()}:", each.title, each.url]))
            yield "\n".join(filter(None, [heading, each.detail, each.diff]))

    def report(self, status: JobStatus, results: Sequence[Change], pages: Iterable[PageRecord]) -> str:
        from crawler.jobs.reports import render_report

        return render_report(status, changes=results[:MAX_REPORTED])


REQUEST = Watch

"""A link check as its caller asks for it, and the problems that it reports."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

from crawler.frontier.records import JobStatus, PageRecord
from crawler.jobs.crawl import Crawl
from crawler.web.scope import Scope, url_pattern

Verdict = Literal["broken", "unverified", "advice", "mended"]


@dataclass(frozen=True, slots=True, order=True)
class Source:
    url: str
    line: int
    anchor: str
    """The link's text, or an image's alt text; else the tag, such as `<script>`."""


@dataclass(frozen=True, slots=True)
class Problem:
    url: str
    verdict: Verdict
    reason: str
    sources: tuple[Source, ...]
    """The first thousand. A seed may have none."""
    occurrences: int
    new: bool | None = None
    """For a broken link in a recurring check, whether the run before did not know of it."""


@dataclass
class Check(Crawl[Problem]):
    """Reports the dead links on the sites at `seeds`. docs/check.md describes the options."""

    kind: ClassVar[str] = "check"
    noun: ClassVar[str] = "problem"
    result_type: ClassVar[type] = Problem
    steerable: ClassVar[tuple[str, ...]] = (*Crawl.steerable, "seeds")

    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    ignore: Sequence[str] = ()
    advice: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for pattern in self.ignore:
            url_pattern(pattern)

    @property
    def kept(self) -> bool:
        return True

    def bounds(self) -> Scope:
        roots = [*self.seeds, *self.reserve]
        return Scope(self.scope, roots, self.include, [*self.exclude, *self.ignore], self.no_external)

    def own_limits(self) -> dict[str, Any]:
        # The links on the deepest pages are checked too.
        return {"max_depth": None if self.depth is None else self.depth + 1}

    def news(self, results: Iterable[Problem]) -> Iterable[str]:
        for problem in results:
            if problem.verdict == "mended":
                yield f"mended: {problem.url}"
            elif problem.verdict == "broken" and problem.new is not False:
                where = f", on {problem.sources[0].url}" if problem.sources else ""
                yield f"broken: {problem.url} ({problem.reason}){where}"

    def headline(self, count: int) -> str:
        return f"{count:,} newly broken or mended {'link' if count == 1 else 'links'}"

    def report(self, status: JobStatus, results: Sequence[Problem], pages: Iterable[PageRecord]) -> str:
        from crawler.jobs.reports import render_report

        return render_report(status, problems=results)


REQUEST = Check

"""What the engine hands to a kind of job: one answered request, and the means to report what it led to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec

from crawler.frontier.records import Extra, Finding, Lease, Offer, PageRecord, Report
from crawler.frontier.work import Frontier
from crawler.jobs.crawl import Crawl
from crawler.web.addresses import server_of
from crawler.web.fetch import Response
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.page import Page
from crawler.web.robots import Rules
from crawler.web.scope import Scope
from crawler.web.traps import Rut, RutWatch, is_endless_path
from crawler.web.urls import digest, fingerprint, is_web

# A commit holds Redis for about 15 microseconds a link.
MAX_LINKS = 100_000
SETTLED = -math.inf
_REMEMBERED_LINKS = 50_000


class Reader(Protocol):
    """A kind of job, as a worker runs it. One instance serves many threads."""

    crawl: Crawl[Any]

    def wants(self, url: str) -> bool:
        """Whether a link could lead to something that this job can read."""

    def reads(self, lease: Lease, media_type: str) -> bool:
        """Whether to download a body, once its headers have arrived."""

    def explain(self, visit: "Visit") -> None:
        """May add to the visit's record why its URL was chosen. Called whatever the answer was."""

    def read(self, visit: "Visit") -> None:
        """Called for each request that succeeded, whether or not its body was downloaded."""


@dataclass(slots=True)
class Bounds:
    """Which links a job may follow, and what this process has already told the frontier about them."""

    scope: Scope
    reader: Reader
    offered: dict[str, float] = field(default_factory=dict)
    """The best priority that each URL was offered with, or SETTLED. Only saves work: Redis dedupes regardless."""

    def refusal(self, url: str) -> Skip | None:
        if refusal := self.scope.refusal(url):
            return refusal
        if is_endless_path(url) and not self.reader.crawl.follow_traps:
            return Skip.TRAP
        return None if self.reader.wants(url) else Skip.UNWANTED_TYPE

    def remember(self, offered: dict[str, float]) -> None:
        if len(self.offered) > _REMEMBERED_LINKS:
            self.offered = {}
        self.offered.update(offered)


@dataclass(slots=True)
class Visit:
    lease: Lease
    response: Response
    record: PageRecord
    report: Report
    robots: Rules
    bounds: Bounds
    frontier: Frontier
    offered: dict[str, float] = field(default_factory=dict)
    _ruts: dict[str, Rut] = field(default_factory=dict)

    def open_links(self, page: Page, links: Sequence[Link], nofollow: bool = False) -> list[Link]:
        """The links that may still be fetched. The others are counted under their reasons."""
        known, here = self.bounds.offered, self.lease.url
        rut = self.lease.extra.rut
        watch = RutWatch(page, Rut(*rut) if rut else None)
        kept, wary = [], not self.bounds.reader.crawl.follow_traps
        if len(links) > MAX_LINKS:
            self.record.outcome = Outcome.TOO_MANY_LINKS
            self.record.detail = f"only the first {MAX_LINKS:,} of its {len(links):,} links were considered"
        for link in links[:MAX_LINKS]:
            url = link.url
            before = known.get(url)
            if before == SETTLED or url == here:
                continue
            if before is None and (refusal := self.bounds.refusal(url)):
                self.skip(url, refusal)
                self.offered[url] = SETTLED
            elif nofollow or link.nofollow:
                self.skip(url, Skip.NOFOLLOW)
            elif not wary or (onward := watch.continued_by(url)) is None:
                kept.append(link)
            elif watch.is_endless(onward):
                self.skip(url, Skip.TRAP)
            else:
                self._ruts[url] = onward
                kept.append(link)
        return kept

    def follow(
        self, link: Link, priority: float, cost: float = 0.0, carry: float = 0.0, note: bytes = b"", role: str = ""
    ) -> None:
        url = link.url
        # Under a depth limit a shorter route matters even to a page that has been read, so every link is reported.
        limited = self.bounds.reader.crawl.depth is not None
        if not (note or limited) and priority >= self.bounds.offered.get(url, math.inf):
            return
        self.offered[url] = priority
        rut = self._ruts.get(url)
        extra = Extra(role, carry, rut=rut and (rut.dull, rut.profile)) if role or carry or rut else None
        self.report.links.append(
            Offer(fingerprint(url), server_of(url), url, priority, link.anchor, cost, note.hex(), extra=extra)
        )

    def widen_scope(self, urls: Sequence[str]) -> None:
        self.report.roots += urls
        if self.bounds.scope.widen(urls):
            self.bounds.offered = {}

    def skip(self, url: str, reason: Skip) -> None:
        name = fingerprint(url) if reason is not Skip.MALFORMED and is_web(url) else digest(url)
        self.report.skipped.setdefault(reason, []).append(name)

    def found(self, result: object, identities: Sequence[str]) -> None:
        data = msgspec.json.encode(result).decode()
        self.report.results.append(Finding(data, [digest(identity) for identity in identities]))

    def committed(self, settled: Sequence[int]) -> None:
        for position in settled:
            self.offered[self.report.links[position].url] = SETTLED
        self.bounds.remember(self.offered)

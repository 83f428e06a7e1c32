"""What the engine hands to a kind of job: one answered request, and the means to report what it led to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

import msgspec

from crawler.frontier.records import Extra, Finding, Lease, Offer, PageRecord, Report
from crawler.frontier.work import Frontier
from crawler.jobs.crawl import Request
from crawler.web.addresses import server_of
from crawler.web.documents import has_text, may_have_text
from crawler.web.fetch import Response
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.robots import Rules
from crawler.web.ruts import Rut, RutWatch, Worded
from crawler.web.scope import Scope
from crawler.web.traps import is_endless_path
from crawler.web.urls import digest, fingerprint, is_web

# A commit holds Redis for about 15 microseconds a link.
MAX_LINKS = 100_000
SETTLED = -math.inf
REFUSED = math.inf
_CLOSED = (SETTLED, REFUSED)
_REMEMBERED_LINKS = 50_000


class Reader(Generic[Request]):
    """A kind of job, as a worker runs it. One instance serves many threads."""

    def __init__(self, crawl: Request) -> None:
        self.crawl = crawl

    def wants(self, url: str) -> bool:
        """Whether a link could lead to something that this job can read."""
        return may_have_text(url)

    def heads(self, lease: Lease) -> bool:
        """Whether to try HEAD first. If that fails, GET decides."""
        return False

    def reads(self, lease: Lease, media_type: str) -> bool:
        """Whether to download a body, once its headers have arrived."""
        return has_text(media_type)

    def passes_on(self, media_type: str) -> bool:
        """Whether a long body goes to the keeper in chunks, instead of into memory."""
        return False

    def redirect_refusal(self, visit: "Visit", target: str) -> Skip | None:
        """Why not to follow a redirect, other than a seed's."""
        return visit.bounds.scope.refusal(target) if visit.lease.extra.role else visit.bounds.refusal(target)

    def explain(self, visit: "Visit") -> None:
        """May add to the visit's record why its URL was chosen. Called whatever the answer was."""

    def read(self, visit: "Visit") -> None:
        """Called for each request that gave a 2xx, whether or not its body was downloaded."""
        raise NotImplementedError


@dataclass(slots=True)
class Bounds:
    """Which links a job may follow, and what this process has already told the frontier about them."""

    scope: Scope
    reader: Reader[Any]
    offered: dict[str, float] = field(default_factory=dict)
    """Each URL's best priority so far, SETTLED or REFUSED. Only saves work: Redis dedupes regardless."""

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

    def open_links(self, page: Worded, links: Sequence[Link], nofollow: bool = False) -> list[Link]:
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
            if before in _CLOSED or url == here:
                continue
            if before is None and (refusal := self.bounds.refusal(url)):
                self.skip(url, refusal)
                self.offered[url] = REFUSED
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
        if not note and priority >= self.bounds.offered.get(url, math.inf) and not self._reports_every_link:
            return
        self.offered[url] = priority
        rut = self._ruts.get(url)
        extra = Extra(role, carry, rut=rut and (rut.dull, rut.profile)) if role or carry or rut else None
        self.report.links.append(
            Offer(fingerprint(url), server_of(url), url, priority, link.anchor, cost, note.hex(), extra=extra)
        )

    def is_news(self, url: str, priority: float) -> bool:
        """False if this process has already offered the link as well, or refused it. A cheap way past most links."""
        before = self.bounds.offered.get(url)
        return before is None or (before not in _CLOSED and (priority < before or self._reports_every_link))

    @property
    def _reports_every_link(self) -> bool:
        """Under a depth limit a shorter route matters, even to a page that has been read."""
        return self.bounds.reader.crawl.depth is not None

    def require(self, url: str, priority: float, beside: bool = False, carry: float = 0.0) -> None:
        """Follows a link that need not be in scope. With `beside`, it counts as no deeper than this page."""
        if self.bounds.offered.get(url, REFUSED) <= priority and not self._reports_every_link:
            return
        if refusal := self.bounds.scope.prohibition(url):
            self.skip(url, refusal)
            self.offered[url] = REFUSED
        else:
            self.offered[url] = priority
            extra = Extra(carry=carry) if carry else None
            self.report.links.append(Offer(fingerprint(url), server_of(url), url, priority, beside=beside, extra=extra))

    def send(self, parcel: object) -> None:
        """To the job's keeper, as MessagePack, in the same step that records the page."""
        self.report.parcel = msgspec.msgpack.encode(parcel)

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

"""What a hunt does with each page: judge it against the query, and rank its links."""

from collections.abc import Mapping, Sequence
from typing import Any

from crawler.frontier.records import Lease
from crawler.guidance.estimate import REVIEW_SIZE
from crawler.guidance.navigator import Memory, Navigator, evidence_in
from crawler.guidance.scene import Scene
from crawler.jobs.crawl import Crawl
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.hunt.temperaments import effort
from crawler.jobs.visit import Visit
from crawler.web.documents import has_text, may_have_text, page_of
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.page import MAX_NESTING, Page
from crawler.web.robots import AGENT, directives
from crawler.web.scope import site_of
from crawler.web.urls import canonical, host_of

FOREIGN_TLD_COST = 20.0
# Added to the priority of the links that an escalating hunt passes over, so that they wait until all else is done.
_SET_ASIDE = 100_000.0


class HuntReader:
    def __init__(self, spec: Mapping[str, Any]) -> None:
        self._hunt = hunt = Hunt.restored(spec)
        self.crawl: Crawl[Any] = hunt
        self._matcher = hunt.matcher()
        self._preferred = tuple(f".{tld}" for tld in hunt.prefer_tlds)
        self._navigator = Navigator(hunt.strategy, self._matcher, hunt.hints, self._toll)

    def wants(self, url: str) -> bool:
        return may_have_text(url)

    def reads(self, lease: Lease, media_type: str) -> bool:
        return has_text(media_type)

    def read(self, visit: Visit) -> None:
        page = page_of(visit.response)
        asked = directives([*visit.response.headers.getlist("X-Robots-Tag"), *page.robots_directives(AGENT)])
        if page.too_deep:
            visit.record.outcome = Outcome.TOO_NESTED
            visit.record.detail = f"read only as far as its tags nest {MAX_NESTING:,} deep"
        if asked.noindex:
            visit.record.outcome = Outcome.NOINDEX
        matched = not asked.noindex and self._judge(visit, page)
        links, malformed = page.links()
        for href in malformed:
            visit.skip(href, Skip.MALFORMED)
        self._steer(visit, page, links, visit.open_links(page, links, asked.nofollow), matched)

    def _judge(self, visit: Visit, page: Page) -> bool:
        try:
            match = self._matcher.match(page)
        except TimeoutError:
            visit.record.outcome = Outcome.REGEX_TIMED_OUT
            return False
        if match is None:
            return False
        hit = {
            "url": page.url,
            "title": page.title,
            "snippet": match.snippet,
            "score": match.score,
            "highlights": match.highlights,
        }
        sameness = f"site {site_of(page.url)}" if self._hunt.distinct_sites else f"text {page.text}"
        visit.found(hit, [canonical(page.url), sameness])
        return True

    def _steer(self, visit: Visit, page: Page, every_link: Sequence[Link], links: list[Link], matched: bool) -> None:
        lease, navigator = visit.lease, self._navigator
        cost, note = lease.cost + 1 + lease.host_cost, bytes.fromhex(lease.note)
        scene = Scene(
            page,
            every_link,
            matched,
            lease.number,
            lease.depth,
            cost,
            lease.extra.carry,
            lease.anchors,
            evidence_in(note),
        )
        memory, waiting = Memory(), []
        if navigator.strategy.informed:
            known = visit.recall(links, REVIEW_SIZE if navigator.estimator.review_due(lease.number, matched) else 0)
            memory, waiting = Memory(known.notes, list(known.waiting.values()), known.lessons), list(known.waiting)
            if self._hunt.trace and note:
                visit.record.heuristic, reasons = navigator.explain(note, known.lessons)
                visit.record.reasons = tuple(reasons)
        ranking = navigator.rank(scene, links, memory)
        visit.report.learned = {int(slot): int(amount) for slot, amount in ranking.learned.items()}
        reviewed = zip(waiting, ranking.reviewed, strict=True)
        visit.report.reviewed = [(name, priority) for name, priority in reviewed if priority is not None]

        passed_over = self._beyond_breadth(visit, ranking.priorities, matched)
        for position, (link, priority) in enumerate(zip(links, ranking.priorities, strict=True)):
            if priority is None or (position in passed_over and self._hunt.temperament != "escalating"):
                visit.skip(link.url, Skip.PRUNED)
            elif position in passed_over:
                visit.follow(link, priority + _SET_ASIDE, cost + self._toll(link.url), ranking.carry)
            else:
                note = ranking.notes[position] if ranking.notes else b""
                visit.follow(link, priority, cost + self._toll(link.url), ranking.carry, note)

    def _beyond_breadth(self, visit: Visit, priorities: Sequence[float | None], matched: bool) -> set[int]:
        if self._hunt.temperament is None:
            return set()
        breadth, visit.report.parallel = effort(self._hunt.temperament, 0 if matched else visit.lease.dry_for)
        ranked = sorted((priority, position) for position, priority in enumerate(priorities) if priority is not None)
        return {position for _, position in ranked[breadth:]} if breadth else set()

    def _toll(self, url: str) -> float:
        return FOREIGN_TLD_COST if self._preferred and not host_of(url).endswith(self._preferred) else 0.0


READER = HuntReader

"""Runs a hunt without the network or Redis, driving the product's Navigator as the engine does."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.training.hunts import Hunt
from benchmarks.training.sites import Site
from crawler.guidance.estimate import REVIEW_SIZE
from crawler.guidance.estimate.network import Network
from crawler.guidance.matching import Matcher
from crawler.guidance.navigator import LESSON_SLOTS, Memory, Navigator, evidence_in
from crawler.guidance.scene import Scene
from crawler.web.links import Link
from crawler.web.page import Page

MOST_REQUESTS = 2000


@dataclass(slots=True)
class Waiting:
    priority: int
    """In thousandths."""
    found: int
    depth: int = 0
    carry: float = 0.0
    anchors: tuple[str, ...] = ()
    note: bytes = b""


class Replay:
    def __init__(
        self,
        site: Site,
        hunt: Hunt,
        strategy: str = "astar",
        follows: Callable[[str], bool] = bool,
        network: Network | None = None,
    ) -> None:
        start = hunt.start or site.start
        self.navigator = Navigator(strategy, Matcher(hunt.query), hunt.hints)
        self.navigator.estimator.network = network
        self.waiting = {start: Waiting(0, 0)}
        self.fetched: dict[str, None] = {}
        self.lessons = np.zeros(LESSON_SLOTS, ">i4")
        self.hits = 0
        self._site, self._hunt, self._follows = site, hunt, follows
        self._heap = [(0, 0, start)]
        self._pages = 0

    def run(self, limit: int = MOST_REQUESTS) -> list[str]:
        """The URLs requested until the goal."""
        return list(self.steps(limit))

    def steps(self, limit: int = MOST_REQUESTS) -> Iterator[str]:
        while self.waiting and len(self.fetched) < limit and self.hits < self._hunt.goal:
            priority, _, url = heapq.heappop(self._heap)
            if url not in self.waiting or self.waiting[url].priority != priority:
                continue
            entry = self.waiting.pop(url)
            self.fetched[url] = None
            matched = url in self._hunt.matches
            self.hits += matched
            if self.hits < self._hunt.goal and (fetched := self._site.fetch(url)):
                self._visit(fetched.page, fetched.links, fetched.offered, entry, matched)
                self._pages += 1
            yield url

    def add_sitemap(self, urls: Sequence[str]) -> None:
        links = [Link(url) for url in urls]
        self._visit(Page.from_text(self._site.start, ""), links, links, Waiting(0, 0), False)

    def best_waiting(self) -> list[str]:
        waiting = self.waiting
        # The dictionary is in the order found and the sort is stable, so ties come out as they do from the heap.
        return sorted(waiting, key=lambda url: waiting[url].priority)

    def _visit(self, page: Page, every: list[Link], offered: list[Link], entry: Waiting, matched: bool) -> None:
        waiting, informed = self.waiting, self.navigator.strategy.informed
        links = [link for link in offered if link.url not in self.fetched and self._follows(link.url)]
        depth, evidence = entry.depth, evidence_in(entry.note)
        scene = Scene(page, every, matched, self._pages, depth, depth + 1, entry.carry, entry.anchors, evidence)
        reviewed = []
        if informed and self.navigator.estimator.review_due(self._pages, matched):
            here = {link.url for link in links}
            reviewed = [url for url in self.best_waiting() if url not in here][:REVIEW_SIZE]
        notes = [waiting[link.url].note if link.url in waiting else b"" for link in links]
        memory = Memory(notes, [waiting[url].note for url in reviewed], self.lessons.tobytes())
        ranking = self.navigator.rank(scene, links, memory)

        for slot, increment in ranking.learned.items():
            self.lessons[slot] += increment
        for link, priority, note in zip(links, ranking.priorities, ranking.notes or notes, strict=True):
            if priority is None:
                continue
            known = waiting.get(link.url)
            if known is None or informed or round(1000 * priority) < known.priority:
                if known is None:
                    known = waiting[link.url] = Waiting(1 << 62, len(waiting) + len(self.fetched), 1 << 16)
                if depth + 1 < known.depth:
                    known.depth, known.anchors = depth + 1, (*entry.anchors[-3:], link.anchor)
                known.carry, known.note = ranking.carry, note
                self._queue(link.url, priority)
        for url, priority in zip(reviewed, ranking.reviewed, strict=True):
            self._queue(url, priority)

    def _queue(self, url: str, priority: float) -> None:
        entry, thousandths = self.waiting[url], round(1000 * priority)
        if thousandths != entry.priority:
            entry.priority = thousandths
            heapq.heappush(self._heap, (thousandths, entry.found, url))

"""Between the navigator and the frontier: recalls what is known of a page's links, ranks them, and offers them.

A stored note is one byte of credit, then the navigator's own note. Credit is what seeders and the sentence model
have said for a link, in tenths; it is taken off whatever priority the navigator gives.
"""

from collections.abc import Callable, Mapping, Sequence

from crawler.guidance.estimate import REVIEW_SIZE
from crawler.guidance.matching import Matcher
from crawler.guidance.navigator import Memory, Navigator, Ranking, evidence_in
from crawler.guidance.scene import Scene
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.hunt.temperaments import effort
from crawler.jobs.visit import Visit
from crawler.web.addresses import server_of
from crawler.web.links import Link
from crawler.web.outcomes import Skip
from crawler.web.page import Page
from crawler.web.urls import fingerprint, host_of

FOREIGN_TLD_COST = 40.0
# Added to the priority of the links that an escalating hunt passes over, so that they wait until all else is done.
_SET_ASIDE = 100_000.0

Appraiser = Callable[[Sequence[Link]], Mapping[str, float]]


class Steering:
    def __init__(self, hunt: Hunt, matcher: Matcher, appraisers: Sequence[Appraiser]) -> None:
        self._hunt = hunt
        self._appraisers = appraisers
        self._preferred = tuple(f".{tld}" for tld in hunt.prefer_tlds)
        self._navigator = Navigator(hunt.strategy, matcher, hunt.waypoints(), self._toll)

    def steer(
        self,
        visit: Visit,
        page: Page,
        every_link: Sequence[Link],
        links: Sequence[Link],
        matched: bool,
        credits: Mapping[str, float] | None = None,
        credit_new: float = 0.0,
    ) -> None:
        """`credits` is by URL; `credit_new` goes to each link that no page has had before."""
        lease = visit.lease
        cost, evidence = lease.cost + 1 + lease.host_cost, evidence_in(bytes.fromhex(lease.note)[1:])
        scene = Scene(
            page, every_link, matched, lease.number, lease.depth, cost, lease.extra.carry, lease.anchors, evidence
        )
        if self._navigator.strategy.informed:
            if self._hunt.depth is None and not credits and self._navigator.estimator.is_dull(scene):
                links = [link for link in links if link.url not in visit.bounds.offered]
            ranking, known = self._rank_informed(visit, scene, links, credits or {}, credit_new)
        else:
            ranking, known = self._navigator.rank(scene, links, Memory()), []

        passed_over = self._beyond_breadth(visit, ranking.priorities, matched)
        for position, (link, priority) in enumerate(zip(links, ranking.priorities, strict=True)):
            note, before = (ranking.notes[position], known[position]) if known else (b"", b"")
            if priority is None or (position in passed_over and self._hunt.temperament != "escalating"):
                visit.skip(link.url, Skip.PRUNED)
            elif position in passed_over:
                visit.follow(link, priority + _SET_ASIDE, cost + self._toll(link.url), ranking.carry)
            elif not before or _route_in(note) != _route_in(before) or self._hunt.depth is not None:
                visit.follow(link, priority, cost + self._toll(link.url), ranking.carry, note)
            else:
                visit.report.revise(server_of(link.url), fingerprint(link.url), priority, note)
                visit.offered[link.url] = priority

    def _rank_informed(
        self, visit: Visit, scene: Scene, links: Sequence[Link], credits: Mapping[str, float], credit_new: float
    ) -> tuple[Ranking, list[bytes]]:
        """Also returns the notes as they were."""
        navigator, host = self._navigator, visit.lease.host
        names = [fingerprint(link.url) for link in links]
        waiting: dict[str, bytes] = {}
        if navigator.estimator.review_due(scene.number, scene.matched):
            waiting = visit.frontier.waiting(host, REVIEW_SIZE)
            for name in names:
                waiting.pop(name, None)
        if not (names or waiting):
            visit.report.learn(navigator.estimator.learn(scene))
            return Ranking([]), []
        known, lessons = visit.frontier.recall(names)
        memory = Memory([note[1:] for note in known], [note[1:] for note in waiting.values()], lessons)
        ranking = navigator.rank(scene, links, memory)
        visit.report.learn(ranking.learned)
        for (name, note), priority in zip(waiting.items(), ranking.reviewed, strict=True):
            if priority is not None:
                visit.report.revise(host, name, priority - note[0] / 10)

        tenths = [note[0] if note else round(10 * credit_new) for note in known]
        for appraisal in filter(None, (credits, *(appraise(links) for appraise in self._appraisers))):
            tenths = [max(had, round(10 * appraisal.get(link.url, 0))) for had, link in zip(tenths, links, strict=True)]
        return _credited(ranking, tenths), known

    def rank_again(self, scene: Scene, known: Sequence[bytes], lessons: bytes) -> Ranking:
        """For links that are already waiting, given their stored notes."""
        ranking = self._navigator.rank(scene, scene.links, Memory([note[1:] for note in known], (), lessons))
        return _credited(ranking, [note[0] if note else 0 for note in known]) if ranking.notes else ranking

    def reasons(self, note: bytes, lessons: bytes) -> tuple[float, tuple[str, ...]]:
        """The heuristic of a link with this stored note, and what made it."""
        heuristic, reasons = self._navigator.explain(note[1:], lessons)
        speaker = "its meaning" if self._hunt.about else "its file type" if self._hunt.types else "a seeder"
        speaker = "its route's progress" if self._hunt.kept else speaker
        return heuristic, (*[f"{speaker} takes off {note[0] / 10:g}"] * bool(note[0]), *reasons)

    def explain(self, visit: Visit) -> None:
        note, lessons = bytes.fromhex(visit.lease.note), visit.frontier.recall(())[1]
        visit.record.heuristic, visit.record.reasons = self.reasons(note, lessons)

    def _beyond_breadth(self, visit: Visit, priorities: Sequence[float | None], matched: bool) -> set[int]:
        if self._hunt.temperament is None:
            return set()
        breadth, visit.report.parallel = effort(self._hunt.temperament, 0 if matched else visit.lease.dry_for)
        ranked = sorted((priority, position) for position, priority in enumerate(priorities) if priority is not None)
        return {position for _, position in ranked[breadth:]} if breadth else set()

    def _toll(self, url: str) -> float:
        return FOREIGN_TLD_COST if self._preferred and not host_of(url).endswith(self._preferred) else 0.0


def _credited(ranking: Ranking, tenths: Sequence[int]) -> Ranking:
    priorities = [
        None if priority is None else priority - credit / 10
        for priority, credit in zip(ranking.priorities, tenths, strict=True)
    ]
    notes = [bytes((credit,)) + note for credit, note in zip(tenths, ranking.notes, strict=True)]
    return Ranking(priorities, notes=notes)


def _route_in(note: bytes) -> bytes:
    return note[1 : len(note) - len(evidence_in(note[1:]))]

"""The best route to every page at which a path query can end.

A route's cost ranks it: first by its side links, then by how well its pages match their steps, less a toll for each
link. Whole frontiers move at once, so the work follows the links that are reached, however long the routes are.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crawler.corpus.graph import KINDS, Graph, Kind, Mask, Numbers
from crawler.guidance.query import Stage

Scores = NDArray[np.float32]

_UNIT = 1000
_BEST_SCORE = 1000
_LINK_TOLL = _UNIT // 2
_SIDE_TOLL = 1 << 27
_LOW = (1 << 32) - 1
_UNREACHED = np.iinfo(np.int64).max


@dataclass(frozen=True, slots=True)
class Hop:
    """A page on the way to a result."""

    url: str
    anchor: str
    """The text of the link that led here; empty for the first page."""
    title: str = ""
    link: Kind | None = None
    """How that link is classed. None for the first page, and in the route from a seed."""
    steps: tuple[int, ...] = ()
    """The steps of the query that this page answers, counted from 1."""


class Waypoint(NamedTuple):
    page: int
    link: Kind | None
    steps: tuple[int, ...]


class Front(NamedTuple):
    pages: Numbers
    costs: Numbers
    entries: Numbers
    """Where the walk's log has each route's last move."""

    def where(self, chosen: Mask) -> "Front":
        return self if chosen.all() else Front(self.pages[chosen], self.costs[chosen], self.entries[chosen])


class Walk:
    def __init__(self, graph: Graph, pages: Numbers) -> None:
        self._graph = graph
        self._firsts = [0]
        self._log: list[tuple[Kind | int | None, Numbers, Numbers]] = []
        self.front = self._logged(None, pages, *(np.broadcast_to(each, len(pages)) for each in (0, -1)))

    def arrive(self, step: int, matching: Mask, scores: Scores) -> None:
        """Keeps the routes that stand on a page which matches the step."""
        pages, costs, entries = self.front.where(matching[self.front.pages])
        merit = (np.minimum(scores[pages], _BEST_SCORE) * _UNIT).astype(np.int64)
        self.front = self._logged(step, pages, costs + (_BEST_SCORE * _UNIT - merit), entries)

    def move(self, within: int | None, side: bool, goals: Mask | None = None) -> None:
        """One jump, or else up to `within` links of any kind."""
        best = np.full(self._graph.size, _UNREACHED)
        best[self.front.pages] = self.front.costs << 32 | self.front.entries
        if within is None:
            self._descend(self.front, best)
            if side:
                self._descend(self._follow(_front_of(best), "side", _SIDE_TOLL, best), best)
        else:
            front = self.front
            for _ in range(within):
                moved = [self._follow(front, kind, _LINK_TOLL, best) for kind in KINDS]
                front = Front(*map(np.concatenate, zip(*moved, strict=True)))
                front = front.where(best[front.pages] & _LOW == front.entries)
        self.front = _front_of(best, goals)

    def route(self, entry: int) -> list[Waypoint]:
        backwards: list[Waypoint] = []
        steps: tuple[int, ...] = ()
        while entry >= 0:
            part = bisect_right(self._firsts, entry) - 1
            move, pages, earlier = self._log[part]
            if isinstance(move, int):
                steps = (move, *steps)
            else:
                backwards.append(Waypoint(int(pages[entry - self._firsts[part]]), move, steps))
                steps = ()
            entry = int(earlier[entry - self._firsts[part]])
        return backwards[::-1]

    def _descend(self, front: Front, best: Numbers) -> None:
        while len(front.pages):
            front = self._follow(front, "down", _LINK_TOLL, best)

    def _follow(self, front: Front, kind: Kind, toll: int, best: Numbers) -> Front:
        """The pages to which one more link gives a cheaper route. `best` is a cost above an entry, for each page."""
        counts, targets = self._graph.edges(kind).leaving(front.pages)
        offers = np.repeat((front.costs + toll) << 32 | front.entries, counts)
        cheaper = np.flatnonzero(offers | _LOW < best[targets])
        targets, offers = targets[cheaper], offers[cheaper]
        np.minimum.at(best, targets, offers)
        taken = np.flatnonzero(best[targets] == offers)
        moved = self._logged(kind, targets[taken], offers[taken] >> 32, offers[taken] & _LOW)
        best[moved.pages] = moved.costs << 32 | moved.entries
        return moved

    def _logged(self, move: Kind | int | None, pages: Numbers, costs: Numbers, earlier: Numbers) -> Front:
        first = self._firsts[-1]
        self._firsts.append(first + len(pages))
        self._log.append((move, pages, earlier))
        return Front(pages, costs, np.arange(first, first + len(pages)))


class Leg(NamedTuple):
    """A step of a query, with the pages that match it."""

    within: int | None
    matching: Mask
    scores: Scores


def walk(graph: Graph, legs: Sequence[Leg], side: bool) -> tuple[Walk, int]:
    """Also returns the first step, counted from 1, that no route reaches; 0 if there is none."""
    routes = Walk(graph, np.flatnonzero(legs[0].matching))
    for step, leg in enumerate(legs, 1):
        if step > 1:
            routes.move(leg.within, side, leg.matching)
        routes.arrive(step, leg.matching, leg.scores)
        if not len(routes.front.pages):
            return routes, step
    return routes, 0


def dead_end_of(stages: Sequence[Stage], matched: Iterable[object], number: int) -> str:
    """Why a path has no results. `matched` says of each step whether any page matches it."""
    for position, (stage, found) in enumerate(zip(stages, matched, strict=True), 1):
        if not found:
            return f"step {position}, {stage.text}, matches no page"
    earlier, stage = stages[number - 2 : number]
    return f"step {number}, {stage.text}, matches no page that can be reached from {earlier.text}"


def score_of(cost: int, steps: int) -> float:
    return max(steps * _BEST_SCORE * _UNIT - cost % _SIDE_TOLL, 0) / _UNIT


def hops(graph: Graph, route: Sequence[Waypoint]) -> tuple[Hop, ...]:
    anchors = ["", *(graph.anchor(route[at - 1].page, route[at].page) or "" for at in range(1, len(route)))]
    return tuple(
        Hop(graph.atlas.url(page), anchor, graph.atlas.title(page), link, steps)
        for (page, link, steps), anchor in zip(route, anchors, strict=True)
    )


def _front_of(best: Numbers, among: Mask | None = None) -> Front:
    reached = best != _UNREACHED
    pages = np.flatnonzero(reached if among is None else reached & among)
    return Front(pages, best[pages] >> 32, best[pages] & _LOW)

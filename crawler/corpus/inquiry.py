"""One search: candidates from the tables, routes through the graph, then the text of as few pages as will do."""

import codecs
import time
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from crawler.corpus.graph import Graph, Mask, Numbers
from crawler.corpus.results import SearchHit, SearchResults
from crawler.corpus.scoring import Candidates
from crawler.corpus.spelling import respelled
from crawler.corpus.walks import Hop, Leg, Walk, Waypoint, dead_end_of, hops, score_of, walk
from crawler.errors import QueryError
from crawler.guidance.matching import REGEX_SECONDS, Match, Matcher
from crawler.guidance.query import stages

MAX_SECONDS = 30
_OPENING_BYTES = 8192
_BYTES_READ_IN_VAIN = 400_000
_BYTES_A_READ_COSTS = 1000
_LONGEST_ROUTE_FROM_SEED = 50


class Inquiry:
    def __init__(self, graph: Graph, searchable: Mask, query: str, ignore_case: bool, side: bool) -> None:
        self._graph, self._atlas, self._query, self._side = graph, graph.atlas, query, side
        self._deadline = time.monotonic() + MAX_SECONDS
        self._stages = stages(query)
        matchers = [Matcher(stage.text, ignore_case) for stage in self._stages]
        self._steps = [Candidates(graph.atlas, matcher, searchable, hasty=len(matchers) == 1) for matcher in matchers]
        self._searchable, self._patience = searchable, _BYTES_READ_IN_VAIN
        self._matches: dict[int, Match] = {}

    def answer(self, offset: int, limit: int, allowed: Mask | None, near: Walk | None) -> SearchResults:
        wanted, to_read = offset + limit + 1, 16
        while True:
            legs = [
                Leg(stage.within, step.possible, step.scores)
                for stage, step in zip(self._stages, self._steps, strict=True)
            ]
            if allowed is not None:
                legs[-1] = legs[-1]._replace(matching=legs[-1].matching & allowed)
            routes, dead_end = walk(self._graph, legs, self._side)
            found, misled = self._best(routes, 0 if dead_end else wanted)
            if misled is None:
                break
            if misled.loose:
                self._steps = [Candidates(self._atlas, misled.matcher, self._searchable)]
                continue
            # Reading ever more of that step's candidates keeps the number of walks logarithmic.
            unread = np.flatnonzero(misled.possible & ~misled.certain)
            for page in unread[np.argsort(-misled.scores[unread], kind="stable")[:to_read]].tolist():
                self._confirms(misled, page)
            to_read *= 4

        hits = tuple(self._hit(route, cost, near) for route, cost in found[offset : offset + limit])
        if len(found) == wanted:
            return SearchResults(hits, *self._total(routes, wanted), offset, more=True)
        if found:
            return SearchResults(hits, len(found), True, offset, more=False)
        suggestion = respelled(self._atlas, self._query, (term for step in self._steps for term in step.absent))
        return SearchResults((), 0, True, offset, False, self._problem(dead_end, allowed is not None), suggestion)

    def _best(self, routes: Walk, wanted: int) -> tuple[list[tuple[list[Waypoint], int]], Candidates | None]:
        """The best routes to distinct texts, or else the step whose candidates have proved too many."""
        found: list[tuple[list[Waypoint], int]] = []
        seen, front = set(), routes.front
        for position in _ascending(front.costs, wanted):
            page = int(front.pages[position])
            digest = self._atlas.digest(page)
            if self._steps[-1].loose and self._patience < 0:
                return [], self._steps[-1]
            if digest in seen or not self._confirms(self._steps[-1], page):
                continue
            route = routes.route(int(front.entries[position]))
            for waypoint in route:
                for step in waypoint.steps:
                    if not self._confirms(self._steps[step - 1], waypoint.page):
                        return [], self._steps[step - 1]
            seen.add(digest)
            found.append((route, int(front.costs[position])))
            if len(found) == wanted:
                break
        return found, None

    def _confirms(self, step: Candidates, page: int) -> bool:
        if step.possible[page] and not step.certain[page]:
            if time.monotonic() > self._deadline:
                raise QueryError(f"the query needs over {MAX_SECONDS} s of reading; add a plain word that narrows it")
            step.possible[page] = step.certain[page] = self._read(step, page) is not None
        return bool(step.certain[page])

    def _read(self, step: Candidates, page: int) -> Match | None:
        packed, title = self._atlas.value("SELECT text FROM texts WHERE id = ?", page), self._atlas.title(page)
        match, matcher, unpacker = None, step.matcher, zlib.decompressobj()
        text = unpacker.decompress(packed, _OPENING_BYTES)
        if not unpacker.eof and matcher.only_adds_up:
            match = matcher.match_stored(codecs.utf_8_decode(text)[0].rpartition(" ")[0], title)
        try:
            match = match or matcher.match_stored((text + unpacker.flush()).decode(), title)
        except TimeoutError:
            raise QueryError(f"a regex needs over {REGEX_SECONDS:g} s on {self._atlas.url(page)}") from None
        if not match:
            self._patience -= _BYTES_A_READ_COSTS + len(packed)
        elif step is self._steps[-1]:
            self._matches[page] = match
        return match

    def _hit(self, route: Sequence[Waypoint], cost: int, near: Walk | None) -> SearchHit:
        page = route[-1].page
        match = self._matches.get(page) or self._read(self._steps[-1], page) or Match(0, "", [])
        if len(self._steps) == 1 and near:
            route = near.route(int(near.front.entries[np.searchsorted(near.front.pages, page)]))
        path = hops(self._graph, route) if len(self._steps) > 1 or near else self._from_seed(page)
        score = score_of(cost, len(self._steps))
        return SearchHit(path[-1].url, path[-1].title, match.snippet, score, path, tuple(match.highlights))

    def _from_seed(self, page: int) -> tuple[Hop, ...]:
        """By the pages on which each URL was first met, as far as they still stand."""
        pages, finder = [page], page
        while len(pages) < _LONGEST_ROUTE_FROM_SEED:
            if not (finder := self._atlas.value("SELECT found_on FROM urls WHERE id = ?", finder)):
                break
            if (meant := int(self._graph.stands_for[finder])) not in pages:
                if self._graph.anchor(meant, pages[-1]) is None:
                    break
                pages.append(meant)
        return hops(self._graph, [Waypoint(each, None, ()) for each in reversed(pages)])

    def _total(self, routes: Walk, least: int) -> tuple[int, bool]:
        pages, last = routes.front.pages, self._steps[-1]
        pages = pages[last.possible[pages]]
        distinct = np.zeros(self._graph.size, bool)
        distinct[self._graph.twin[pages]] = True
        exact = last.certain[pages].all() and all((step.possible == step.certain).all() for step in self._steps[:-1])
        return max(int(np.count_nonzero(distinct)), least), bool(exact)

    def _problem(self, dead_end: int, filtered: bool) -> str:
        if len(self._steps) == 1:
            absent = ", ".join(term.text + "*" * term.prefix for term in self._steps[0].absent)
            return f"no page has {absent}" if absent else "no page matches" + " within the filters" * filtered
        matched = (
            any(self._confirms(step, page) for page in np.flatnonzero(step.possible).tolist()) for step in self._steps
        )
        number = dead_end or len(self._steps)
        problem = dead_end_of(self._stages, matched, number)
        return problem + ", within the filters" * (
            filtered and number == len(self._steps) and all(step.possible.any() for step in self._steps)
        )


def _ascending(costs: Numbers, expected: int) -> Iterator[int]:
    """Positions by cost, equal ones in order. Most callers stop early, so the rest is sorted only when asked for."""
    if not expected:
        return
    keys, few = costs << 32 | np.arange(len(costs)), 4 * expected
    for part in np.split(np.partition(keys, few), [few]) if len(keys) > few else [keys]:
        yield from map(int, np.sort(part) & 0xFFFFFFFF)

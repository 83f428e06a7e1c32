"""The keeper of a hunt for a path. It stores the graph as an index does and walks it as a search does."""

from collections.abc import Sequence
from contextlib import ExitStack

import msgspec
import numpy as np

from crawler.corpus.atlas import Atlas
from crawler.corpus.charting import Caution, chart
from crawler.corpus.formats import LINK_TABLES
from crawler.corpus.graph import Graph
from crawler.corpus.pacing import Pacer
from crawler.corpus.walks import Leg, dead_end_of, hops, walk
from crawler.frontier.parcels import Ending, Parcel
from crawler.jobs.hunt.paths import Sighting
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.keeping import Desk, Keeper
from crawler.stores import Format, writing
from crawler.web.outcomes import Outcome

TRAIL = Format(
    "path hunt",
    1,
    f"""{LINK_TABLES};
    CREATE TABLE matches (step INTEGER, page INTEGER, score REAL NOT NULL, PRIMARY KEY (step, page)) WITHOUT ROWID;
    CREATE TABLE hits (page INTEGER PRIMARY KEY, number INTEGER NOT NULL, hit BLOB NOT NULL)""",
)
# A hunt scores a match from 0 to 1. This brings it to about the size of BM25's, against which a link's toll is set.
_AS_BM25 = 5
_HITS_AT_ONCE = 200
_MATCH = np.dtype([("page", "i8"), ("score", "f4")])
_decode = msgspec.msgpack.Decoder(Sighting).decode


class PathKeeper(Keeper[Hunt]):
    def __init__(self, crawl: Hunt, desk: Desk) -> None:
        super().__init__(crawl, desk)
        self._stages = crawl.stages()
        self._open = ExitStack()
        self._database = self._open.enter_context(writing(desk.scratch / "trail.sqlite", TRAIL))
        self._atlas = Atlas(self._database)
        self._walking = Pacer(share=0.2)
        self._given: set[int] = set()
        self._is_behind = True

    def take(self, parcels: Sequence[Parcel]) -> None:
        atlas = self._atlas
        with self._database:
            for page, data in parcels:
                if data:
                    sighting, number = _decode(data), atlas.number(page.url)
                    atlas.put(number, page.url, sighting.outline)
                    rows = [(step, number, score) for step, score in enumerate(sighting.scores) if score is not None]
                    self._database.executemany("REPLACE INTO matches VALUES (?, ?, ?)", rows)
                    if sighting.hit:
                        row = (number, page.number, msgspec.json.encode(sighting.hit))
                        self._database.execute("REPLACE INTO hits VALUES (?, ?, ?)", row)
                elif page.outcome == Outcome.REDIRECTED and atlas.find(page.target) != atlas.number(page.url):
                    atlas.redirect(atlas.number(page.url), page.target)
        self._is_behind = True
        self.wait()

    def wait(self) -> None:
        if self._is_behind and self._atlas.value("SELECT count(*) FROM hits") > len(self._given):
            # A hit cannot be taken back, and whether a link is navigation is known only when the site has been read.
            self._walking.run(lambda: self._give_hits("certain" if self.crawl.goal == "all" else "likely"))

    def finish(self, reason: str) -> Ending:
        problem = reason != "goal" and self._give_hits("none")
        return Ending([f"Among the pages that were read, {problem}"] if problem else [])

    def close(self) -> None:
        self._open.close()

    def _give_hits(self, caution: Caution) -> str | None:
        """Returns why there are none."""
        self._is_behind = False
        with self._database:
            chart(self._atlas, caution)
        graph = Graph(self._atlas)
        legs = [self._leg(graph, step) for step in range(len(self._stages))]
        routes, dead_end = walk(graph, legs, not self.crawl.no_side)
        for position in np.argsort(routes.front.costs, kind="stable").tolist():
            if (page := int(routes.front.pages[position])) not in self._given:
                self._given.add(page)
                number, stored = self._database.execute(
                    "SELECT number, hit FROM hits WHERE page = ?", [page]
                ).fetchone()
                hit = msgspec.json.decode(stored)
                hit["route"] = hops(graph, routes.route(int(routes.front.entries[position])))
                self.desk.found_on(number, hit, hit.pop("identities"))
                if len(self.desk.pending.results) >= _HITS_AT_ONCE and self.desk.flush().closing == "goal":
                    break
        return dead_end_of(self._stages, (leg.matching.any() for leg in legs), dead_end) if dead_end else None

    def _leg(self, graph: Graph, step: int) -> Leg:
        rows = np.fromiter(self._database.execute("SELECT page, score FROM matches WHERE step = ?", [step]), _MATCH)
        matching, scores = np.zeros(graph.size, bool), np.zeros(graph.size, np.float32)
        matching[rows["page"]], scores[rows["page"]] = True, _AS_BM25 * rows["score"]
        return Leg(self._stages[step].within, matching & graph.is_itself, scores)


KEEPER = PathKeeper

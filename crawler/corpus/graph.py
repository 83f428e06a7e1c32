"""The link graph with each link classed, as it is stored and searched. `charting` makes it."""

import zlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crawler.corpus.atlas import Atlas

Kind = Literal["down", "side", "back", "navigation"]
KINDS: tuple[Kind, ...] = ("down", "side", "back", "navigation")
CONCEPT_KINDS: tuple[Kind, ...] = ("down", "side")
BLOCK = 1024
"""Links are classed and stored for this many URLs at a time."""
STORED = np.dtype("<i4")

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Edges(NamedTuple):
    """Compressed sparse rows."""

    starts: Numbers
    targets: NDArray[np.int32]

    def leaving(self, pages: Numbers) -> tuple[Numbers, Numbers]:
        """How many links each page has, and all their targets."""
        first = self.starts[pages]
        counts = self.starts[pages + 1] - first
        positions = np.repeat(first - (np.cumsum(counts) - counts), counts)
        positions += np.arange(len(positions))
        return counts, self.targets[positions].astype(np.int64)


class Graph:
    """Each part is read when it is first needed. URLs that are newer than the graph have no links."""

    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.size = atlas.size()
        self._edges: dict[Kind, Edges] = {}
        self.stands_for = self._array("stands_for")
        """For each URL the page that it means, after redirects and canonical links."""
        self.twin = self._array("twin")
        """For each page the first one with the same text."""
        self.is_itself: Mask = self.stands_for == np.arange(self.size)

    def edges(self, kind: Kind) -> Edges:
        if kind not in self._edges:
            starts, parts = np.zeros(self.size + BLOCK + 1, np.int64), [np.empty(0, STORED)]
            for first, counts, targets in self._blocks(kind):
                starts[first + 1 : first + 1 + BLOCK] = counts
                parts.append(targets)
            self._edges[kind] = Edges(np.cumsum(starts), np.concatenate(parts))
        return self._edges[kind]

    def pairs(self, kind: Kind) -> Iterator[tuple[int, int]]:
        for first, counts, targets in self._blocks(kind):
            yield from zip(np.repeat(np.arange(first, first + BLOCK), counts).tolist(), targets.tolist(), strict=True)

    def anchor(self, source: int, target: int) -> str | None:
        """None if the one page has no link to the other."""
        links, anchors = self.atlas.stored_links(source)
        positions = np.flatnonzero(self.stands_for[np.abs(np.frombuffer(links, STORED))] == target)
        return (
            zlib.decompress(anchors).split(b"\n", positions[0] + 1)[positions[0]].decode() if len(positions) else None
        )

    def linked(self) -> Mask:
        """The pages at either end of a link."""
        ends = np.zeros(self.size, bool)
        for first, counts, targets in (block for kind in KINDS for block in self._blocks(kind)):
            ends[first + np.flatnonzero(counts)] = ends[targets] = True
        return ends

    def _blocks(self, kind: Kind) -> Iterator[tuple[int, NDArray[np.int32], NDArray[np.int32]]]:
        rows = self.atlas.database.execute("SELECT block, counts, targets FROM graph WHERE kind = ? ORDER BY 1", [kind])
        for block, counts, targets in rows:
            yield block * BLOCK, np.frombuffer(counts, STORED), np.frombuffer(targets, STORED)

    def _array(self, name: str) -> Numbers:
        stored = np.frombuffer(self.atlas.value("SELECT data FROM arrays WHERE name = ?", name) or b"", STORED)
        return np.concatenate([stored, np.arange(len(stored), self.size)])

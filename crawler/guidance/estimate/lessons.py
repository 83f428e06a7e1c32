"""What a hunt learns about its site as it goes: how rare each query word is, and how each group of links pays off.

The counters hold the totals for all pages, then two counts for each query word, then the totals for each group.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from zlib import crc32

import numpy as np

from crawler.guidance.estimate.evidence import WIDTH, Column, Floats, Rows
from crawler.guidance.estimate.terms import ANY_WORD, WORD_BITS
from crawler.guidance.scene import Scene


class Total(IntEnum):
    PAGES = 0
    HITS = 1
    NEAR_HITS = 2
    MENTIONS = 3
    SIZE = 4
    NEW_LINKS = 5


SLOTS = {
    Column.DIRECTORY: 112,
    Column.FAMILY: 96,
    Column.PARENT: 64,
    Column.SECTION: 96,
    Column.PLACE: 48,
    Column.IN_ANCHOR: ANY_WORD + 1,
    Column.WORD_1: 192,
}
"""How many groups of each kind are told apart. Links that name the same query words are a group."""
GROUPS = [*SLOTS, Column.WORD_2, Column.WORD_3]

_UNIT = 16
_KILOBYTES = len(Total)
_MENTIONS = _KILOBYTES + 1
_PAGES_MENTIONING = _MENTIONS + WORD_BITS
_FIRST_GROUP = _PAGES_MENTIONING + WORD_BITS
LESSON_SLOTS = _FIRST_GROUP + len(Total) * sum(SLOTS.values())

_COLUMNS = np.array(GROUPS)
# The three words of a link share one table.
_STARTS = np.cumsum([0, *SLOTS.values()])[np.minimum(np.arange(len(GROUPS)), len(SLOTS) - 1)]
_KEY_BITS = np.array([ANY_WORD if column == Column.IN_ANCHOR else 255 for column in GROUPS], np.uint8)
_KEYS = list(zip(_COLUMNS.tolist(), _KEY_BITS.tolist(), _STARTS.tolist(), strict=True))
# Keeps the counters of a very long hunt within 32 bits.
_MOST_COUNTED = 200


def group_key(kind: Column, name: str) -> int:
    return crc32(name.encode(errors="replace")) % SLOTS[kind]


def relevance_of(counts: Sequence[int]) -> float:
    """From 0 to 1. Half of it comes from the word that the page mentions least."""
    strengths = _strengths(counts)
    return (sum(strengths) / len(strengths) + min(strengths)) / 2


def _strengths(counts: Sequence[int]) -> list[float]:
    return [count / (count + 2) for count in counts] or [0.0]


def increments(scene: Scene, counts: Sequence[int], new_links: int) -> dict[int, int]:
    size, strengths = len(scene.page.joined), _strengths(counts)
    outcome = (
        _UNIT,
        _UNIT * scene.matched,
        round(_UNIT * min(strengths)),
        round(_UNIT * sum(strengths) / len(strengths)),
        round(_UNIT * math.log1p(size / 500)),
        round(_UNIT * math.log1p(new_links)),
    )
    starts = [0]
    if len(scene.evidence) == WIDTH:
        groups = (start + (scene.evidence[column] & bits) for column, bits, start in _KEYS)
        starts += [_FIRST_GROUP + len(outcome) * group for group in groups]
    added = {start + total: amount for total, amount in enumerate(outcome) if amount for start in starts}
    added[_KILOBYTES] = min(size // 1000 + 1, _MOST_COUNTED)
    for channel, count in enumerate(counts):
        if count:
            added[_MENTIONS + channel] = min(count, _MOST_COUNTED)
            added[_PAGES_MENTIONING + channel] = 1
    return added


class Lessons:
    def __init__(self, counters: bytes, channels: int) -> None:
        self._counters = np.frombuffer(counters.ljust(4 * LESSON_SLOTS, b"\0"), np.int32, LESSON_SLOTS)
        head = self._counters[:_FIRST_GROUP].view(np.uint32).tolist()
        self.pages = head[Total.PAGES] / _UNIT
        self.hits = head[Total.HITS] / _UNIT
        self.means = [total / max(head[Total.PAGES], _UNIT) for total in head[: len(Total)]]
        self.rarities = [
            math.log1p((head[_KILOBYTES] + 5) / (head[_MENTIONS + channel] + 1))
            + math.log((self.pages + 1) / (min(head[_PAGES_MENTIONING + channel], self.pages) + 0.5))
            for channel in range(channels)
        ]
        """For each bit of the query, from its share of the text and of the pages read so far."""
        whole = sum(self.rarities)
        self.weights = [rarity / whole for rarity in self.rarities] + [0.0] * (8 - channels)
        """The rarities as shares of 1, for all eight bits of a mask."""

    def of_groups(self, rows: Rows) -> Floats:
        """By link, group and total: the pages fetched, then how far their means are from the site's."""
        groups = (rows.take(_COLUMNS, axis=1) & _KEY_BITS) + _STARTS
        totals = self._counters[_FIRST_GROUP:].reshape(-1, len(Total))
        # A long list is quicker to look up in the finished table, and a short one to finish by itself.
        if groups.size > len(totals):
            return np.asarray(self._compared(totals).take(groups, axis=0, mode="clip"))
        return self._compared(totals.take(groups, axis=0, mode="clip"))

    def _compared(self, counters: np.ndarray) -> Floats:
        totals = np.abs(counters, dtype=np.float32)
        pages = totals[..., :1]
        expected = pages * np.array([0, *self.means[1:]], np.float32)
        # The added amounts keep a single result from counting for too much.
        compared: Floats = np.log((totals + _UNIT / 2) / (expected + _UNIT / 2))
        compared[..., Total.SIZE :] = (totals - expected)[..., Total.SIZE :] / (pages + _UNIT)
        return compared

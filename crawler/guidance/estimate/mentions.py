"""Reads a page closely: which words of the query and hints stand in, around and above each link."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from crawler.guidance.estimate.evidence import Column, Rows
from crawler.guidance.estimate.outline import ANCHOR, outline_of
from crawler.guidance.estimate.terms import ANY_WORD, BITS, EVERY, EXACT, WORD_BITS, Terms, Word
from crawler.web.links import Link
from crawler.web.page import Page

Positions = NDArray[np.int64]

_FAR = 1 << 40
_WORD_COUNTS = BITS[:, :WORD_BITS].sum(axis=1)
_WORD_LENGTH = 8


class Mentions:
    def __init__(self, page: Page, links: Sequence[Link]) -> None:
        self._text, rows, spans = outline_of(page)
        self._spans = spans[[rows.get(element, 0) for link in links for element in link.elements or [page.root]]]
        self._firsts = np.cumsum([0] + [len(link.elements) or 1 for link in links[:-1]])

    def note_query(self, seen: Rows, terms: Terms, weights: Sequence[float], shares: Rows) -> None:
        """Fills in the columns about query words. `shares` gives each mask's share of the query."""
        by_channel = self._by_channel(terms.words)
        exact = self._positions(terms.exact)
        masks = self._masks(by_channel)
        masks[masks == terms.every_word] |= EVERY
        masks[self._holds(exact)] |= EXACT
        seen[:, Column.IN_ANCHOR : Column.IN_VICINITY + 1] |= np.bitwise_or.reduceat(masks, self._firsts)

        in_anchor, (start, end) = masks[:, ANCHOR], self._spans[:, ANCHOR].T
        density = np.minimum(255, 255 * _WORD_LENGTH * _WORD_COUNTS[in_anchor] / np.maximum(end - start, _WORD_LENGTH))
        rarest = by_channel[max(by_channel, key=weights.__getitem__)]
        whole_words = self._masks(self._by_channel(terms.words, whole=True))[:, ANCHOR]
        seen[:, Column.ANCHOR_SHARE] = np.maximum.reduceat(shares[whole_words], self._firsts)
        seen[:, Column.ANCHOR_DENSITY] = np.maximum.reduceat(density, self._firsts)
        seen[:, Column.NEAR_TERM] = self._nearness(exact)
        seen[:, Column.NEAR_RAREST] = self._nearness(rarest)
        naming = np.add.reduceat(shares[in_anchor & ANY_WORD] / 64, self._firsts)
        seen[:, Column.NAMING_ANCHORS] = np.minimum(255, naming.round())

    def hint_masks(self, terms: Terms) -> Rows:
        """By link and kind of stretch."""
        return np.bitwise_or.reduceat(self._masks(self._by_channel(terms.hint_words)), self._firsts)

    def _by_channel(self, words: Sequence[Word], whole: bool = False) -> dict[int, Positions]:
        patterns: dict[int, list[re.Pattern[str]]] = {}
        for word in words:
            patterns.setdefault(word.channel, []).append(word.whole if whole else word.pattern)
        return {channel: self._positions(shared) for channel, shared in patterns.items()}

    def _positions(self, patterns: Iterable[re.Pattern[str]]) -> Positions:
        """In order, between two that are far outside the page."""
        found = sorted([match.start() for pattern in patterns for match in pattern.finditer(self._text)])
        return np.array([-_FAR, *found, _FAR])

    def _masks(self, by_channel: dict[int, Positions]) -> Rows:
        masks = np.zeros(self._spans.shape[:2], np.uint8)
        for channel, positions in by_channel.items():
            masks[self._holds(positions)] |= 1 << channel
        return masks

    def _holds(self, positions: Positions) -> NDArray[np.bool_]:
        return positions[positions.searchsorted(self._spans[..., 0])] < self._spans[..., 1]

    def _nearness(self, positions: Positions) -> NDArray[np.float64]:
        """255 inside the anchor, falling to 0 some 20,000 characters away."""
        start, end = self._spans[:, ANCHOR].T
        following = positions.searchsorted(start)
        distance = np.minimum(start - positions[following - 1], np.maximum(positions[following] - end + 1, 0))
        nearest: Positions = np.minimum.reduceat(distance, self._firsts)
        return np.asarray(255 - 32 * np.log1p(nearest / 8)).clip(min=0)

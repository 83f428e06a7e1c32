"""What each link is really worth to a hunt, known from the whole site: the training target."""

from collections.abc import Iterable

import numpy as np

from benchmarks.training.hunts import KINDS, Hunt
from benchmarks.training.snapshot import Snapshot
from crawler.guidance.matching import Matcher, words_of

_HOPS = 5
_DISCOUNT = 0.7
# One request for a list pays for several tries from it, but what it reveals is never worth quite as much as a hit.
_TRIES = 4
_MOST_REVEALED = 0.9
# A reader prefers a link that names the whole query to one that names none of it by e to this power.
_PREFERENCE = 7


class Oracle:
    def __init__(self, snapshot: Snapshot, hunt: Hunt) -> None:
        self.numbers = {url: number for number, url in enumerate(snapshot.urls)}
        self._hits = np.zeros(len(snapshot.urls), bool)
        self._hits[[self.numbers[url] for url in hunt.matches]] = True
        self._sources, self._targets, labels = snapshot.edges
        self._route_matters = hunt.kind not in KINDS
        phrases = Matcher(hunt.query).phrases
        wanted = [[word for phrase in phrases for word in phrase]] if " OR " not in hunt.query else phrases
        named = [
            np.mean([[word in anchor for anchor in snapshot.anchors] for word in words], axis=0)
            for words in wanted + [words_of(hint) for hint in hunt.hints]
        ]
        self._named = np.max(named, axis=0)[labels] ** 1.5

    def worth(self, fetched: Iterable[str]) -> np.ndarray:
        """For each page: 1 if it is a new hit, and more if a reader who follows its likeliest anchors comes to one."""
        size = len(self._hits)
        done = np.zeros(size, bool)
        done[[self.numbers[url] for url in fetched if url in self.numbers]] = True
        seen = done[self._sources]
        best_seen = np.full(size, -1.0)
        np.maximum.at(best_seen, self._targets[seen], self._named[seen])
        # A page reveals only links that are new to the hunt, or better named than before.
        news = ~done[self._targets] & (self._named > best_seen[self._targets])
        sources, targets, pull = self._sources[news], self._targets[news], np.exp(_PREFERENCE * self._named[news])
        pull /= np.bincount(sources, pull, size)[sources] + 1
        hits = chance = (self._hits & ~done).astype(float)
        revealed = np.zeros(size)
        for hop in range(_HOPS):
            if self._route_matters:
                # On a generated site the hints spell out the way, so the reader is taken to find it.
                chance = np.bincount(sources, chance[targets], size).clip(max=1)
            else:
                chance = np.bincount(sources, pull * chance[targets], size)
            revealed += _TRIES * _DISCOUNT**hop * chance
        return (hits + revealed / (1 + revealed / _MOST_REVEALED)).astype(np.float32)

"""The heuristic: an estimate of how many requests lie between a link and the next hit. See docs/link-choice.md."""

from collections.abc import Sequence

import numpy as np

from crawler.guidance.estimate.evidence import Floats, pool, to_rows
from crawler.guidance.estimate.features import features_of
from crawler.guidance.estimate.lessons import Lessons, increments
from crawler.guidance.estimate.network import Network, shipped_network
from crawler.guidance.estimate.reasons import main_reasons
from crawler.guidance.estimate.sighting import EARLY_PAGES, LATE_PAGES, sight
from crawler.guidance.estimate.terms import Terms
from crawler.guidance.scene import Scene
from crawler.web.links import Link

REVIEW_SIZE = 1000
"""How many of a host's best waiting links are scored again in a review."""
MAX_ESTIMATE = 20.0
_SCORED_AT_ONCE = 2048


class Estimator:
    """Holds no state of the hunt. Evidence and lessons live in Redis, so that all workers share them."""

    def __init__(self, phrases: Sequence[Sequence[str]], hints: Sequence[Sequence[str]]) -> None:
        self._terms = Terms(phrases, hints)
        self.network: Network | None = None
        """Stands in for the shipped weights, during training."""

    def learn(self, scene: Scene, new_links: int = 0) -> dict[int, int]:
        """What this page adds to the lessons: an array of counters, given as slot and increment."""
        # A sitemap or a feed says nothing about what the site's pages are like.
        if scene.links and not scene.links[0].elements and not scene.matched:
            return {}
        return increments(scene, self._terms.counts(scene.page), new_links)

    def observe(self, scene: Scene, links: Sequence[Link], known: Sequence[bytes], lessons: bytes) -> list[bytes]:
        """The evidence on each link after this sighting. `known` is empty for a link seen for the first time."""
        if not links:
            return []
        before = to_rows(known)
        return pool(before, sight(self._terms, scene, links, before, self._read(lessons)))

    def estimate(self, evidence: Sequence[bytes], lessons: bytes) -> list[float]:
        """For each link, the natural logarithm of the requests still to go: from 0 to 20."""
        network = self.network or shipped_network()
        estimates: list[float] = []
        for start in range(0, len(evidence), _SCORED_AT_ONCE):
            promise = network.promise(self.features(evidence[start : start + _SCORED_AT_ONCE], lessons))
            # Promise is the log-odds of a hit, and the wait for one is the inverse of its chance.
            estimates += np.minimum(np.logaddexp(0, -promise), MAX_ESTIMATE).tolist()
        return estimates

    def reasons(self, evidence: bytes, lessons: bytes) -> list[str]:
        """The main reasons for a link's estimate, in a few words each."""
        return main_reasons(to_rows([evidence]), self._read(lessons), self._terms, self.network or shipped_network())

    def is_dull(self, scene: Scene) -> bool:
        """Whether the page can add little to what is known of links that are already waiting."""
        if scene.number < EARLY_PAGES or scene.matched or not scene.links or not scene.links[0].elements:
            return False
        hinted = any(scene.page.mentions(word.stem) for word in self._terms.hint_words)
        enough = any if scene.number < LATE_PAGES else all
        return not (hinted or enough(self._terms.counts(scene.page)))

    def review_due(self, number: int, matched: bool) -> bool:
        """Whether the lessons may have changed enough, after this page, to score the waiting links again."""
        # After each of the first 32 pages, then eight times as the hunt doubles. A hit teaches more than a miss does.
        doublings = number.bit_length()
        gap = min(2 * doublings - 11, doublings - 4) - 3 * matched
        return number % (1 << max(gap, 0)) == 0

    def features(self, evidence: Sequence[bytes], lessons: bytes) -> Floats:
        return features_of(to_rows(evidence), self._read(lessons), self._terms)

    def _read(self, lessons: bytes) -> Lessons:
        return Lessons(lessons, self._terms.channels)

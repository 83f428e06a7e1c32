"""The heuristic: an estimate of how many requests lie between a link and the next hit."""

from collections.abc import Sequence

from crawler.guidance.scene import Scene
from crawler.web.links import Link

REVIEW_SIZE = 1000
"""How many of a host's best waiting links are scored again in a review."""


class Estimator:
    """Holds no state of the hunt. Evidence and lessons live in Redis, so that all workers share them."""

    def __init__(self, phrases: Sequence[Sequence[str]], hints: Sequence[Sequence[str]]) -> None:
        self._words = {word for phrase in (*phrases, *hints) for word in phrase}

    def learn(self, scene: Scene) -> dict[int, int]:
        """What this page adds to the lessons: an array of counters, given as slot and increment."""
        return {0: 1, 1: scene.matched}

    def observe(self, scene: Scene, links: Sequence[Link], known: Sequence[bytes], lessons: bytes) -> list[bytes]:
        """The evidence on each link after this sighting. `known` is empty for a link seen for the first time."""
        seen = (sum(word in f"{link.anchor} {link.url}".lower() for word in self._words) for link in links)
        return [max(before, bytes([min(count, 255)])) for before, count in zip(known, seen, strict=True)]

    def estimate(self, evidence: Sequence[bytes], lessons: bytes) -> list[float]:
        """For each link, the natural logarithm of the requests still to go: from 0 to 20."""
        return [6 / (1 + pooled[0]) for pooled in evidence]

    def reasons(self, evidence: bytes, lessons: bytes) -> list[str]:
        """The main reasons for a link's estimate, in a few words each."""
        return [f"{evidence[0]} query words in its anchor or URL"]

    def review_due(self, number: int, matched: bool) -> bool:
        """Whether the lessons may have changed enough, after this page, to score the waiting links again."""
        return number < 20

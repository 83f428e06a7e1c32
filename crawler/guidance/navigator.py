"""Turns a page into priorities for its links. The live hunt and the offline replay both drive this one class."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from crawler.guidance.estimate import Estimator
from crawler.guidance.estimate.lessons import LESSON_SLOTS as LESSON_SLOTS
from crawler.guidance.matching import Matcher, words_of
from crawler.guidance.scene import Scene
from crawler.guidance.strategies import STRATEGIES, Candidate
from crawler.web.links import Link

_ROUTE = struct.Struct("<Hf")


@dataclass(frozen=True, slots=True)
class Memory:
    """What the job knows so far. A note is a link's best route (depth and cost), then the evidence on it."""

    notes: Sequence[bytes] = ()
    """One for each link being ranked; empty for a link that is new."""
    waiting: Sequence[bytes] = ()
    """The notes of other waiting links, when a review is due."""
    lessons: bytes = b""
    """Counters as Redis keeps them: big-endian 32-bit integers, with trailing zeros left off."""


@dataclass(frozen=True, slots=True)
class Ranking:
    priorities: list[float | None]
    """One for each link; None drops it."""
    carry: float = 0.0
    notes: list[bytes] = field(default_factory=list)
    reviewed: list[float | None] = field(default_factory=list)
    learned: dict[int, int] = field(default_factory=dict)


class Navigator:
    def __init__(
        self,
        strategy: str,
        matcher: Matcher,
        hints: Sequence[str] = (),
        toll: Callable[[str], float] = lambda url: 0.0,
    ) -> None:
        """`toll` is the extra cost of stepping to a URL."""
        self.strategy = STRATEGIES[strategy]
        hint_words = [words for hint in hints if (words := words_of(hint))]
        self.estimator = Estimator(matcher.phrases, hint_words)
        self._words = list(dict.fromkeys(word for phrase in matcher.phrases + hint_words for word in phrase))
        self._toll = toll

    def rank(self, scene: Scene, links: Sequence[Link], memory: Memory) -> Ranking:
        """`links` are those on the page that may still be fetched."""
        strategy = self.strategy
        if strategy.informed:
            return self._rank_informed(scene, links, memory)
        carry = strategy.carry(scene, self._words) if strategy.carry else 0.0
        heuristic = strategy.heuristic or (lambda link, words: 0.0)
        candidates = (
            Candidate(scene.depth + 1, scene.cost + self._toll(link.url), heuristic(link, self._words), carry)
            for link in links
        )
        return Ranking([strategy.priority(candidate) for candidate in candidates], carry)

    def explain(self, note: bytes, lessons: bytes) -> tuple[float, list[str]]:
        """A link's heuristic, and the main reasons for it."""
        counters = _with_increments(lessons, {})
        evidence = evidence_in(note)
        return self.estimator.estimate([evidence], counters)[0], self.estimator.reasons(evidence, counters)

    def _rank_informed(self, scene: Scene, links: Sequence[Link], memory: Memory) -> Ranking:
        learned = self.estimator.learn(scene, memory.notes.count(b""))
        lessons = _with_increments(memory.lessons, learned)
        evidence = self.estimator.observe(scene, links, [note[_ROUTE.size :] for note in memory.notes], lessons)
        notes = []
        for link, note, pooled in zip(links, memory.notes, evidence, strict=True):
            route = (scene.depth + 1, scene.cost + self._toll(link.url))
            is_shorter = not note or route < _ROUTE.unpack_from(note)
            notes.append((_ROUTE.pack(*route) if is_shorter else note[: _ROUTE.size]) + pooled)

        evidence += [note[_ROUTE.size :] for note in memory.waiting]
        routes = map(_ROUTE.unpack_from, chain(notes, memory.waiting))
        priority = self.strategy.priority
        priorities = [
            priority(Candidate(depth, cost, estimate, 0.0))
            for (depth, cost), estimate in zip(routes, self.estimator.estimate(evidence, lessons), strict=True)
        ]
        return Ranking(priorities[: len(links)], 0.0, notes, priorities[len(links) :], learned)


def evidence_in(note: bytes) -> bytes:
    return note[_ROUTE.size :]


def _with_increments(stored: bytes, increments: dict[int, int]) -> bytes:
    """All LESSON_SLOTS counters, as native 32-bit integers."""
    counters = np.frombuffer(stored.ljust(4 * LESSON_SLOTS, b"\0"), ">i4").astype(np.int32)
    counters[np.fromiter(increments, np.intp)] += np.fromiter(increments.values(), np.int32)
    return counters.tobytes()

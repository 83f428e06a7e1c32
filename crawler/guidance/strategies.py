"""The search strategies. Each is a pure function from a waiting link to its priority; the lowest goes first.

Equal priorities keep the order in which the links were found. The frontier never hands out a page twice, so the
iterative strategies widen their bound in place instead of starting again.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crawler.guidance.matching import words_of
from crawler.guidance.scene import Scene
from crawler.web.links import Link, anchor_text, nearby_text

# Larger than any heuristic, so that the term it multiplies decides first.
TIER = 100.0
DEEPENING_STEP = 3
IDA_STEP = 2.0
FISH_PATIENCE = 3
# The heuristic is the logarithm of the requests still to go, so a hop's cost is scaled to match.
COST_WEIGHT = 0.05


@dataclass(slots=True)
class Candidate:
    depth: int
    cost: float
    heuristic: float
    carry: float


@dataclass(frozen=True, slots=True)
class Strategy:
    priority: Callable[[Candidate], float | None]
    """None drops the link."""
    informed: bool = False
    """Whether the heuristic is the learned estimate, pooled over every sighting of the link."""
    host_weight: float = 0.0
    """How much a second of a host's response time adds to the priority of its links."""
    carry: Callable[[Scene, Sequence[str]], float] | None = None
    heuristic: Callable[[Link, Sequence[str]], float] | None = None


def bfs(link: Candidate) -> float:
    return link.depth


def dfs(link: Candidate) -> float:
    return -link.depth


def iterative_deepening(link: Candidate) -> float:
    """Depth first down to a bound, which grows when nothing is left above it."""
    return math.ceil(link.depth / DEEPENING_STEP) * 2 * DEEPENING_STEP - link.depth


def uniform_cost(link: Candidate) -> float:
    return link.cost


def best_first(link: Candidate) -> float:
    return link.heuristic


def hill_climbing(link: Candidate) -> float:
    """The best child of the newest page; back up a level only at a dead end."""
    return link.heuristic - TIER * link.depth


def beam(link: Candidate) -> float:
    """Level by level, best first. The frontier closes a level once it has given out the beam's width."""
    return link.heuristic + TIER * link.depth


def astar(link: Candidate) -> float:
    return COST_WEIGHT * link.cost + link.heuristic


def ida_star(link: Candidate) -> float:
    """Depth first among the links whose A* value is within a bound, which grows when none is left."""
    bound, remainder = divmod(astar(link) / IDA_STEP, 1)
    # Links of one depth go best first.
    return bound * TIER - min(link.depth, TIER - 1) + remainder


def fish(link: Candidate) -> float | None:
    """De Bra and Post, 1994. The carry counts the misses since the branch last matched."""
    return link.carry if link.carry <= FISH_PATIENCE else None


def shark(link: Candidate) -> float:
    """Hersovici and others, 1998. The carry is relevance inherited from ancestors."""
    return 100 * (0.8 * link.heuristic - 0.2 * link.carry)


def _misses_in_a_row(scene: Scene, _: Sequence[str]) -> float:
    return 0 if scene.matched else scene.carry + 1


def _inherited_relevance(scene: Scene, words: Sequence[str]) -> float:
    relevant = all(map(scene.page.mentions, words))
    return 0.5 * (_cosine(words, scene.page.text) if relevant else scene.carry)


def _neighbourhood_distance(link: Link, words: Sequence[str]) -> float:
    anchor = max((_cosine(words, anchor_text(element)) for element in link.elements), default=0)
    context = 1 if anchor else max((_cosine(words, nearby_text(element)) for element in link.elements), default=0)
    return -(0.8 * anchor + 0.2 * context)


def _cosine(words: Sequence[str], text: str) -> float:
    lowered = text.lower()
    if not any(word in lowered for word in words):
        return 0
    counts = Counter(words_of(lowered))
    return sum(counts[word] for word in words) / math.sqrt(sum(n * n for n in counts.values()) * len(words))


STRATEGIES = {
    "astar": Strategy(astar, informed=True, host_weight=COST_WEIGHT),
    "bfs": Strategy(bfs),
    "dfs": Strategy(dfs),
    "iterative-deepening": Strategy(iterative_deepening),
    "uniform-cost": Strategy(uniform_cost, host_weight=1),
    "best-first": Strategy(best_first, informed=True),
    "hill-climbing": Strategy(hill_climbing, informed=True),
    "beam": Strategy(beam, informed=True),
    "ida-star": Strategy(ida_star, informed=True, host_weight=COST_WEIGHT),
    "fish": Strategy(fish, carry=_misses_in_a_row),
    "shark": Strategy(shark, carry=_inherited_relevance, heuristic=_neighbourhood_distance),
}

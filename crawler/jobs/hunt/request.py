"""A hunt as its caller asks for it, and the hits that it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

import msgspec

from crawler.errors import UsageError
from crawler.guidance.matching import Matcher
from crawler.guidance.query import MAX_LENGTH
from crawler.guidance.strategies import STRATEGIES
from crawler.jobs.crawl import Count, Crawl, parse_seeds
from crawler.jobs.hunt.temperaments import Temperament, effort
from crawler.web.seeds import Seed


@dataclass(frozen=True, slots=True)
class Step:
    url: str
    anchor: str
    """The text of the link that led here; empty for the seed."""


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    score: float
    path: tuple[Step, ...]
    highlights: tuple[tuple[int, int], ...]
    """Where the query's terms stand in the snippet, as slices."""
    requests: int
    """How many requests the hunt had made by then."""
    number: int
    """The page's number among those that the hunt visited."""
    new: bool | None = None
    """In a recurring hunt, whether no earlier run found this page."""
    fields: dict[str, list[str]] = field(default_factory=dict)
    content: str | None = None


@dataclass
class Hunt(Crawl[Hit]):
    """Finds the pages that match `query`, starting from `seeds`. docs/hunting.md describes the options."""

    kind: ClassVar[str] = "hunt"

    query: str
    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    goal: Count | Literal["all"] = 10
    distinct_sites: bool = False
    hints: Sequence[str] = ()
    ignore_case: bool = False
    strategy: str = "astar"
    beam_width: Count = 10
    temperament: Temperament | None = None
    prefer_tlds: Sequence[str] = ()
    trace: bool = False

    def __post_init__(self) -> None:
        if (goal := str(self.goal).strip().lower()) != "all" and not (goal.isdecimal() and int(goal) > 0):
            raise UsageError(f"goal must be a number above 0, or all; not {self.goal!r}")
        self.goal = "all" if goal == "all" else int(goal)
        super().__post_init__()
        self.matcher()
        if sum(map(len, self.hints)) > MAX_LENGTH:
            raise UsageError(f"the hints may have {MAX_LENGTH:,} characters in all")
        if self.strategy not in STRATEGIES:
            raise UsageError(f"there is no strategy {self.strategy!r}; choose from {', '.join(STRATEGIES)}")
        self.prefer_tlds = [tld.strip(" .").lower() for listed in self.prefer_tlds for tld in listed.split(",")]

    def matcher(self) -> Matcher:
        return Matcher(self.query, self.ignore_case)

    def starting_points(self) -> list[Seed]:
        if not self.seeds:
            raise UsageError("a hunt needs a seed: the address of a page to start from")
        return parse_seeds(self.seeds)

    def title(self) -> str:
        return self.query

    def own_limits(self) -> dict[str, Any]:
        strategy = STRATEGIES[self.strategy]
        return {
            "goal": None if self.goal == "all" else self.goal,
            "host_weight": strategy.host_weight,
            "informed": 1 if strategy.informed else None,
            "beam_width": self.beam_width if self.strategy == "beam" else None,
            "parallel": effort(self.temperament).parallel if self.temperament else None,
        }

    @staticmethod
    def result(stored: Mapping[str, Any]) -> Hit:
        return msgspec.convert(stored, Hit)


REQUEST = Hunt

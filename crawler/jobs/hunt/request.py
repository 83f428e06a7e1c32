"""A hunt as its caller asks for it, and the hits that it gives back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from crawler.errors import UsageError
from crawler.frontier.records import FIRST, Extra, JobStatus, Offer, PageRecord, Plan, offer
from crawler.guidance.matching import Matcher, content_words, snippet_parts, words_of
from crawler.guidance.query import MAX_LENGTH, Stage, Words, stages
from crawler.guidance.strategies import STRATEGIES
from crawler.jobs.crawl import Count, Crawl, from_settings, parse_seeds
from crawler.jobs.hunt.extraction import ContentFormat, xpath_of
from crawler.jobs.hunt.seeders.leads import Source, searxng_url
from crawler.jobs.hunt.temperaments import Temperament, effort
from crawler.units import counted
from crawler.web.seeds import Seed, local_seed, parse_seed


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

    def snippet_parts(self) -> Iterator[tuple[str, bool]]:
        """The snippet in pieces, each with whether it is highlighted."""
        return snippet_parts(self.snippet, self.highlights)


@dataclass
class Hunt(Crawl[Hit]):
    """Finds the pages that match `query`, starting from `seeds`. docs/hunting.md describes the options."""

    kind: ClassVar[str] = "hunt"
    noun: ClassVar[str] = "hit"
    result_type: ClassVar[type] = Hit
    steerable: ClassVar[tuple[str, ...]] = (*Crawl.steerable, "seeds", "hints", "goal", "strategy")

    query: str = ""
    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    goal: Count | Literal["all"] = 10
    distinct_sites: bool = False
    hints: Sequence[str] = ()
    ignore_case: bool = False
    no_side: bool = False
    strategy: str = "astar"
    beam_width: Count = 10
    temperament: Temperament | None = None
    prefer_tlds: Sequence[str] = ()
    links_only: bool = False
    searxng: str | None = from_settings("searxng")
    about: str | None = None
    closeness: Annotated[float, Meta(ge=0, le=1)] = 0.4
    model: str = from_settings("model", "Xenova/all-MiniLM-L6-v2")
    types: Sequence[str] = ()
    extract: Mapping[str, str] = field(default_factory=dict)
    content: ContentFormat | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        if (goal := str(self.goal).strip().lower()) != "all" and not (goal.isdecimal() and int(goal) > 0):
            raise UsageError(f"goal must be a number above 0, or all; not {self.goal!r}")
        self.goal = "all" if goal == "all" else int(goal)
        super().__post_init__()
        self._is_path = len(self.stages()) > 1
        for stage in self.stages():
            Matcher(stage.text)
        if self.kept and (self.about or self.types):
            raise UsageError("a query with > cannot be combined with about or type")
        if sum(map(len, self.hints)) > MAX_LENGTH:
            raise UsageError(f"the hints may have {MAX_LENGTH:,} characters in all")
        if self.strategy not in STRATEGIES:
            raise UsageError(f"there is no strategy {self.strategy!r}; choose from {', '.join(STRATEGIES)}")
        self.prefer_tlds, self.types = _names(self.prefer_tlds), _names(self.types)
        for name, selector in self.extract.items():
            xpath_of(name, selector)
        if self.about is not None and not (words_of(self.about) and len(self.about) <= MAX_LENGTH):
            raise UsageError(f"about needs some words, in at most {MAX_LENGTH:,} characters")
        if self.searxng is not None:
            service = parse_seed(self.searxng)
            if service.login:
                raise UsageError("the SearXNG address may not hold a login")
            self.searxng = service.url

    @property
    def kept(self) -> bool:
        """A path's hits are found by a keeper, which sees the whole graph."""
        return self._is_path

    @property
    def uses_seeders(self) -> bool:
        """A sitemap would put every page one link from the seed, and the uninformed strategies have a fixed order."""
        return not (self.links_only or self._is_path) and self.depth is None and STRATEGIES[self.strategy].informed

    def stages(self) -> list[Stage]:
        return stages("*" if self.about and not self.query else self.query)

    def matcher(self) -> Matcher:
        """What a hit's own page must satisfy."""
        return Matcher(self.stages()[-1].text, self.ignore_case)

    def waypoints(self) -> list[str]:
        """The hints, then the words of each step before the last."""
        earlier = (Matcher(stage.text).phrases for stage in self.stages()[:-1])
        return [*self.hints, *(" ".join(word for phrase in phrases for word in phrase) for phrases in earlier)]

    def result(self, stored: Mapping[str, Any]) -> Hit:
        """The path of a path's hit is the one that answers the query, not the one by which the hunt came."""
        return super().result({**stored, "path": stored.get("route", stored["path"])})

    def guide(self) -> Matcher:
        """What links are chosen by."""
        return self.matcher() if self.query else Matcher(" OR ".join(content_words(self.about or "")))

    def search_words(self) -> str:
        """The hunt as it would be typed into a search box."""
        return self.about or " ".join(term.text for term in self.matcher().wanted if isinstance(term, Words))

    def starting_points(self) -> list[Seed]:
        if not self.seeds and not (self.searxng and self.search_words() and not self.links_only):
            raise UsageError("a hunt needs a seed (a page or a folder to start from), or a SearXNG address and words")
        folders = {typed: folder for typed in self.seeds if (folder := local_seed(typed))}
        if folders and self.kept:
            raise UsageError("a query with > follows links, so its seeds must be web pages")
        return [*folders.values(), *parse_seeds([typed for typed in self.seeds if typed not in folders])]

    def searxng_offer(self, page: int) -> Offer:
        question = offer(searxng_url(self.searxng or "", self.search_words(), page), FIRST)
        question.extra = Extra(Source.SEARXNG, trusted=True)
        return question

    def plan(self) -> Plan:
        plan = super().plan()
        if self.about:
            from crawler.guidance.meaning import model_files

            model_files(self.model)
        # A hunt that was given sites stays on them, and keeps its query from the search service.
        if self.searxng and not self.links_only and (not self.seeds or self.scope == "web"):
            (plan.reserve if self.seeds else plan.seeds).append(self.searxng_offer(1))
        return plan

    def title(self) -> str:
        return " ".join(filter(None, [self.query, self.about and f"about {self.about!r}"]))

    def own_limits(self) -> dict[str, Any]:
        strategy = STRATEGIES[self.strategy]
        return {
            "goal": None if self.goal == "all" else self.goal,
            "host_weight": strategy.host_weight,
            "informed": 1 if strategy.informed else None,
            "beam_width": self.beam_width if self.strategy == "beam" else None,
            "parallel": effort(self.temperament).parallel if self.temperament else None,
        }

    def news(self, results: Iterable[Hit]) -> Iterable[str]:
        return (f"{hit.title} {hit.url}".strip() for hit in results if hit.new is not False)

    def headline(self, count: int) -> str:
        return counted(count, "new hit")

    def report(self, status: JobStatus, results: Sequence[Hit], pages: Iterable[PageRecord]) -> str:
        from crawler.jobs.hunt.report import render

        return render(status, results, pages)


def _names(listed: Sequence[str]) -> list[str]:
    return [name for item in listed for part in item.split(",") if (name := part.strip(" .*").lower())]


REQUEST = Hunt

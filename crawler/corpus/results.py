"""What a search gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from crawler.corpus.walks import Hop
from crawler.guidance.matching import Span, snippet_parts


@dataclass(frozen=True, slots=True)
class SearchHit:
    url: str
    title: str
    snippet: str
    score: float
    path: tuple[Hop, ...]
    """From the page that answers the first step. For a query of one step, from `near` or else from a seed."""
    highlights: tuple[Span, ...]

    def snippet_parts(self) -> Iterator[tuple[str, bool]]:
        """The snippet in pieces, each with whether it is highlighted."""
        return snippet_parts(self.snippet, self.highlights)


@dataclass(frozen=True, slots=True)
class SearchResults(Sequence[SearchHit]):
    """One page of results, the best first."""

    hits: tuple[SearchHit, ...]
    total: int
    exact: bool
    """Otherwise `total` is an upper bound: candidates beyond this page have not been read."""
    offset: int
    more: bool
    """Whether there is a next page."""
    problem: str | None = None
    """Why nothing was found, naming the step."""
    suggestion: str | None = None
    """The query with its unknown words respelled."""

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, position: int) -> SearchHit: ...
    @overload
    def __getitem__(self, position: slice) -> Sequence[SearchHit]: ...
    def __getitem__(self, position: int | slice) -> SearchHit | Sequence[SearchHit]:
        return self.hits[position]


@dataclass(frozen=True, slots=True)
class IndexInfo:
    name: str
    path: Path
    pages: int
    """Those that can be results, with duplicates folded."""
    links: int
    sites: tuple[str, ...]
    bytes: int
    updated: float | None
    """When a run last ended, in seconds since 1970."""

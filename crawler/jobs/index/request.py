"""An index run as its caller asks for it, and the changes that it reports."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from crawler.corpus.formats import INDEX, index_path
from crawler.frontier.records import Plan
from crawler.jobs.crawl import Crawl
from crawler.stores import check_usable
from crawler.units import counted


@dataclass(frozen=True, slots=True)
class Indexed:
    url: str
    title: str
    change: Literal["added", "changed", "removed"]


@dataclass
class Index(Crawl[Indexed]):
    """Crawls `seeds` into the index in the file `db`, or else the default one. docs/index.md describes it."""

    kind: ClassVar[str] = "index"
    noun: ClassVar[str] = "change"
    result_type: ClassVar[type] = Indexed

    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    db: str | Path | None = None

    @property
    def kept(self) -> bool:
        return True

    def plan(self) -> Plan:
        if self.db is not None:
            self.db = str(path := index_path(self.db))
            check_usable(path, INDEX)
        return super().plan()

    def news(self, results: Iterable[Indexed]) -> Iterable[str]:
        return (f"{page.change} {page.url}" for page in results)

    def headline(self, count: int) -> str:
        return f"{counted(count, 'change')} to the index"


REQUEST = Index

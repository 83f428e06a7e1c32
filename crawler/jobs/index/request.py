from dataclasses import dataclass

from crawler.jobs.crawl import Crawl


@dataclass(frozen=True, slots=True)
class Indexed:
    url: str


@dataclass
class Index(Crawl[Indexed]):
    pass

from dataclasses import dataclass

from crawler.jobs.crawl import Crawl


@dataclass(frozen=True, slots=True)
class Change:
    url: str


@dataclass
class Watch(Crawl[Change]):
    pass

from dataclasses import dataclass

from crawler.jobs.crawl import Crawl


@dataclass(frozen=True, slots=True)
class Problem:
    url: str


@dataclass
class Check(Crawl[Problem]):
    pass

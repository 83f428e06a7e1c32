from dataclasses import dataclass

from crawler.jobs.crawl import Crawl


@dataclass(frozen=True, slots=True)
class SavedFile:
    url: str


@dataclass
class Mirror(Crawl[SavedFile]):
    pass

from dataclasses import dataclass

from crawler.jobs.crawl import Crawl


@dataclass(frozen=True, slots=True)
class ShopOffer:
    url: str


@dataclass
class Shop(Crawl[ShopOffer]):
    pass

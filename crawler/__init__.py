"""Web Hunter: grep for the live web.

    from crawler import hunt

    for hit in hunt('"context manager"', "docs.python.org", goal=5):
        print(hit.url, hit.snippet)

The names are imported on first use, so that `webhunter --help` does not wait for Redis's client and the parser.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crawler.errors import ClusterError, JobFailedError, QueryError, UsageError, WebHunterError

if TYPE_CHECKING:
    from crawler.client import Client, check, hunt, index, mirror, shop, watch
    from crawler.corpus.results import IndexInfo, SearchHit, SearchResults
    from crawler.corpus.searcher import Searcher, indexes, search
    from crawler.corpus.walks import Hop
    from crawler.course import Course
    from crawler.frontier.helm import HostState, WaitingLink
    from crawler.frontier.records import JobStatus, PageRecord
    from crawler.frontier.schedules import Schedule
    from crawler.jobs.check.request import Check, Problem
    from crawler.jobs.hunt.request import Hit, Hunt, Step
    from crawler.jobs.index.request import Index, Indexed
    from crawler.jobs.mirror.request import Mirror, SavedFile
    from crawler.jobs.shop.history import PricePoint, TrackedProduct, forget_prices, price_history, tracked_products
    from crawler.jobs.shop.recipes import Recipe
    from crawler.jobs.shop.request import Shop, ShopOffer
    from crawler.jobs.watch.request import Change, Watch
    from crawler.run import Run

__version__ = "0.1.0"
__all__ = [
    "Change",
    "Check",
    "Client",
    "ClusterError",
    "Course",
    "Hit",
    "Hop",
    "HostState",
    "Hunt",
    "Index",
    "IndexInfo",
    "Indexed",
    "JobFailedError",
    "JobStatus",
    "Mirror",
    "PageRecord",
    "PricePoint",
    "Problem",
    "QueryError",
    "Recipe",
    "Run",
    "SavedFile",
    "Schedule",
    "SearchHit",
    "SearchResults",
    "Searcher",
    "Shop",
    "ShopOffer",
    "Step",
    "TrackedProduct",
    "UsageError",
    "WaitingLink",
    "Watch",
    "WebHunterError",
    "check",
    "forget_prices",
    "hunt",
    "index",
    "indexes",
    "mirror",
    "price_history",
    "search",
    "shop",
    "tracked_products",
    "watch",
]
# Where each name lives that the client does not import.
_HOMES = {
    **dict.fromkeys(("Searcher", "indexes", "search"), "crawler.corpus.searcher"),
    **dict.fromkeys(("IndexInfo", "SearchHit", "SearchResults"), "crawler.corpus.results"),
    "Hop": "crawler.corpus.walks",
    **dict.fromkeys(
        ("PricePoint", "TrackedProduct", "forget_prices", "price_history", "tracked_products"),
        "crawler.jobs.shop.history",
    ),
    "Recipe": "crawler.jobs.shop.recipes",
    "ShopOffer": "crawler.jobs.shop.request",
    "Change": "crawler.jobs.watch.request",
    "Indexed": "crawler.jobs.index.request",
    "Problem": "crawler.jobs.check.request",
    "SavedFile": "crawler.jobs.mirror.request",
    "Hit": "crawler.jobs.hunt.request",
    "Step": "crawler.jobs.hunt.request",
}


def __getattr__(name: str) -> object:
    if name in __all__:
        return getattr(import_module(_HOMES.get(name, "crawler.client")), name)
    raise AttributeError(f"module 'crawler' has no attribute {name!r}")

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
    from crawler.client import Client, hunt
    from crawler.frontier.records import JobStatus, PageRecord
    from crawler.frontier.schedules import Schedule
    from crawler.jobs.hunt.request import Hit, Hunt, Step
    from crawler.run import Run

__version__ = "0.1.0"
__all__ = [
    "Client",
    "ClusterError",
    "Hit",
    "Hunt",
    "JobFailedError",
    "JobStatus",
    "PageRecord",
    "QueryError",
    "Run",
    "Schedule",
    "Step",
    "UsageError",
    "WebHunterError",
    "hunt",
]


def __getattr__(name: str) -> object:
    if name in __all__:
        return getattr(
            import_module("crawler.jobs.hunt.request" if name in ("Hit", "Step") else "crawler.client"), name
        )
    raise AttributeError(f"module 'crawler' has no attribute {name!r}")

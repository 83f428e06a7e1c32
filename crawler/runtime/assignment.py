"""A job as one worker process holds it: its reader, its bounds, and how its requests are dressed."""

from collections.abc import Callable
from typing import Any

import msgspec

from crawler import __version__
from crawler.frontier.connection import Connection
from crawler.frontier.robots_cache import RobotsCache
from crawler.frontier.work import Frontier, StoredJob
from crawler.jobs import part_of
from crawler.jobs.crawl import DEFAULT_SIZE, MAX_SIZE, Secrets, restore
from crawler.jobs.visit import Bounds, Reader
from crawler.runtime.presence import Hold
from crawler.units import byte_count, seconds
from crawler.web.fetch import Request
from crawler.web.robots import AGENT
from crawler.web.urls import host_of, origin_of

ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"


class Assignment:
    def __init__(self, connection: Connection, frontier: Frontier, stored: StoredJob, reads_files: bool) -> None:
        crawl = self._crawl = restore(msgspec.json.decode(stored.spec))
        self._roots = 0
        self.reads_files = reads_files
        self.frontier = frontier
        self.robots_cache = RobotsCache(connection, frontier.job)
        self.reader: Reader[Any] = part_of(crawl.kind, "reader")(crawl)
        self.secrets = msgspec.json.decode(stored.secrets, type=Secrets)

        self.bounds = Bounds(crawl.bounds(), self.reader)
        self._named_hosts = {host_of(seed) for seed in (*crawl.typed_seeds(), *crawl.reserve)}
        self._timeout = seconds(crawl.timeout, "timeout")
        self._max_size = byte_count(crawl.max_size, "max-size")
        # A limit that was set for files which are passed on is no limit for pages which are held in memory.
        self._max_held = self._max_size if self._max_size <= MAX_SIZE else DEFAULT_SIZE
        contact = f"; {crawl.contact}" if crawl.contact else ""
        self._headers = {"User-Agent": f"{AGENT}/{__version__} (crawler; obeys robots.txt{contact})", "Accept": ACCEPT}
        if crawl.contact:
            self._headers["From"] = crawl.contact

    def catch_up(self, roots: int) -> None:
        """Widens the scope by the roots that other workers have added."""
        if (known := self._roots) < roots:
            added = self.frontier.roots(known)
            if self.bounds.scope.widen(added):
                self.bounds.offered = {}
            self._roots = known + len(added)

    def _may_be_private(self, url: str) -> bool:
        return (self._crawl.allow_private or host_of(url) in self._named_hosts) and not self._crawl.public_only

    def request(
        self, url: str, hold: Hold, reads: Callable[[str], bool], cookie: str = "", max_bytes: int | None = None
    ) -> Request:
        headers = self._headers | self.secrets.headers_by_origin.get(origin_of(url), {})
        if cookie:
            # A cookie that the site has set replaces the user's cookie of the same name.
            pairs = filter(None, f"{headers.get('Cookie', '')}; {cookie}".split("; "))
            headers["Cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values())
        return Request(
            url,
            headers,
            self._timeout,
            max_bytes or self._max_held,
            reads,
            private_allowed=self._may_be_private(url),
            proxy=self.secrets.proxy,
            may_send=hold.may_send,
            called_off=hold.called_off,
            max_passed_on=self._max_size,
        )

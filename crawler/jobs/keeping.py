"""A keeper is the part of a job that has a disk. It runs on the machine that the job was submitted from."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic

import msgspec

from crawler.frontier.connection import Connection
from crawler.frontier.jobs import JobStore
from crawler.frontier.parcels import Chunk, Ending, Handover, Parcel, ParcelPost, Standing
from crawler.frontier.records import Extra, Finding, JobStatus, Offer, PageRecord
from crawler.frontier.work import Frontier
from crawler.jobs.crawl import Request
from crawler.web.addresses import server_of
from crawler.web.scope import Scope
from crawler.web.urls import digest, fingerprint

_REMEMBERED_LINKS = 200_000


def scratch_of(home: Path, job: str) -> Path:
    return home / "keepers" / job


class Desk:
    """What a keeper knows of its job, and its means to answer. All is passed on once the parcels in hand are taken."""

    def __init__(self, connection: Connection, status: JobStatus, scope: Scope, home: Path) -> None:
        self.job = status.id
        self.schedule = status.schedule
        self.started = status.created
        self.home = home
        self.scratch = scratch_of(home, self.job)
        """A folder that lasts as long as the job."""
        self.scope = scope
        self.pending = Handover(self.job)
        self._connection = connection
        self._roots = 0
        self._offered: dict[str, tuple[int, float]] = {}

    def found(self, result: object, identity: str) -> None:
        """A result whose identity the job has had before is dropped, so that a replay repeats nothing."""
        self.pending.results.append(Finding(msgspec.json.encode(result).decode(), [digest(identity)]))

    def found_on(self, page: int, result: object, identities: Sequence[str]) -> None:
        """Like a reader's result, it is stored with its page's number and path, and whether it is new."""
        self.pending.results.append(Finding(msgspec.json.encode(result).decode(), list(map(digest, identities)), page))

    def follow(
        self, page: PageRecord, urls: Iterable[str], priority: float, beside: bool = False, carry: float = 0.0
    ) -> None:
        """Queues the links of a page that the reader did not see, as after a 304. The caller asks `scope` first."""
        if len(self._offered) > _REMEMBERED_LINKS:
            self._offered = {}
        route, extra = (page.depth + (not beside), priority), Extra(carry=carry) if carry else None
        for url in urls:
            before = self._offered.get(url)
            if before is None or route[0] < before[0] or priority < before[1]:
                self._offered[url] = route
                link = Offer(fingerprint(url), server_of(url), url, priority, beside=beside, extra=extra)
                self.pending.links.setdefault(page.number, []).append(link)

    def has_followed(self, page: PageRecord, url: str, beside: bool = False) -> bool:
        """Whether the URL has been queued from here by a route as short. A cheap way to pass over most links."""
        return url in self._offered and self._offered[url][0] <= page.depth + (not beside)

    def pages(self) -> Iterator[PageRecord]:
        """Every URL whose turn has come, with the shortest route to it that is known by now."""
        return JobStore(self._connection).pages(self.job)

    def flush(self) -> Standing:
        """Passes on what is pending. A keeper with very many results calls it between them."""
        standing = ParcelPost(self._connection).hand_over(self.pending)
        self.pending = Handover(self.job)
        if standing.roots > self._roots:
            added = Frontier(self._connection, self.job).roots(self._roots)
            self.scope.widen(added)
            self._roots += len(added)
        return standing


class Keeper(Generic[Request]):
    """After a crash or a pause a new instance takes over, and may be given the last parcels or the ending again.

    An error from any method fails the job, with the error's message as the cause.
    """

    def __init__(self, crawl: Request, desk: Desk) -> None:
        self.crawl = crawl
        self.desk = desk

    def validators(self) -> Iterable[tuple[str, str]]:
        """Before the crawl: each URL whose copy is sound, with its response's validators. These may end `unchanged`."""
        return ()

    def take_chunk(self, chunk: Chunk) -> None:
        raise NotImplementedError

    def take(self, parcels: Sequence[Parcel]) -> None:
        """The parcels are dropped from Redis when this returns."""
        raise NotImplementedError

    def wait(self) -> None:
        """Called a few times a second while no parcel comes."""

    def finish(self, reason: str) -> Ending:
        """After the last parcel. Only the reason `exhausted` means that every link was followed."""
        return Ending()

    def close(self) -> None:
        """Always called last."""

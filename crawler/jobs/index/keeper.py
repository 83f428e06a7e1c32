"""Writes an index run's pages to the file, one transaction for each batch."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import islice

import msgspec

from crawler.corpus.charting import chart
from crawler.corpus.formats import INDEX, index_path
from crawler.corpus.pacing import Pacer
from crawler.frontier.parcels import Ending, Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.index.reader import Entry
from crawler.jobs.index.request import Index, Indexed
from crawler.jobs.index.writer import Writer
from crawler.jobs.keeping import Desk, Keeper
from crawler.stores import writing
from crawler.units import counted
from crawler.web.documents import may_have_text
from crawler.web.outcomes import Outcome
from crawler.web.traps import is_endless_path

# Any other outcome says nothing of whether the page still exists.
_GONE = (Outcome.NOT_FOUND, Outcome.ROBOTS_DISALLOWED, Outcome.UNWANTED_CONTENT)
_AFTER_ALL_LINKS = 100_000.0
_QUEUED_AT_ONCE = 2000
_decode = msgspec.msgpack.Decoder(Entry).decode


class IndexKeeper(Keeper[Index]):
    def __init__(self, crawl: Index, desk: Desk) -> None:
        super().__init__(crawl, desk)
        self._path = index_path(crawl.db, desk.home)
        self._open = ExitStack()
        self._database = self._open.enter_context(writing(self._path, INDEX))
        self._index = Writer(self._database)
        self._charting = Pacer(share=0.05)
        self._recalled = self._is_behind = False
        self._offered = bytearray(self._index.size())

    def validators(self) -> Iterable[tuple[str, str]]:
        rows = self._database.execute("SELECT url, validators FROM visits JOIN urls USING (id) WHERE validators != ''")
        return (row for row in rows if not self.desk.scope.prohibition(row[0]))

    def take(self, parcels: Sequence[Parcel]) -> None:
        seed = next((parcel.page for parcel in parcels if parcel.page.depth == 0 and not parcel.page.target), None)
        if seed and not self._recalled and self.crawl.depth is None:
            self._recall_all(seed)
        with self._database:
            for parcel in parcels:
                self._take(self._index.number(parcel.page.url), parcel)
            self._index.end_batch()
        self._is_behind = bool(self._index.state("unpolished"))
        self.wait()

    def wait(self) -> None:
        if self._is_behind:
            self._charting.run(self._chart)

    def finish(self, reason: str) -> Ending:
        with self._database:
            self._index.polish()
            self._database.execute("DELETE FROM changes")
        pages, size = (
            self._index.state("pages"),
            self._index.value("PRAGMA page_count") * self._index.value("PRAGMA page_size"),
        )
        return Ending([f"Index: {counted(pages, 'page')}, {size / 1e6:,.1f} MB, in {self._path}"])

    def close(self) -> None:
        self._open.close()

    def _chart(self) -> None:
        self._is_behind = False
        with self._database:
            chart(self._index)

    def _take(self, number: int, parcel: Parcel) -> None:
        page, index = parcel.page, self._index
        if page.depth == 0 and page.outcome != Outcome.REDIRECTED:
            self._database.execute("UPDATE urls SET found_on = NULL WHERE id = ?", [number])
        before, title, links = index.digest(number), index.title(number), index.targets(number)
        if parcel.data:
            index.add(number, page.url, _decode(parcel.data))
        elif page.outcome in _GONE:
            index.remove(number)
        elif page.outcome == Outcome.REDIRECTED and self._has_moved(number, page):
            index.move(number, page.target)
        else:
            # An unchanged or failing page gives the workers no links.
            self._follow(page, [target for target in links if not self._was_offered(target)])
            return
        if links:
            self._follow(page, [each for each in set(links).difference(index.targets(number)) if index.digest(each)])
        if before != (after := index.digest(number)):
            change = "removed" if not after else "changed" if before else "added"
            row = (number, self.desk.job, change, index.title(number) or title)
            self._database.execute("REPLACE INTO changes VALUES (?, ?, ?, ?)", row)
        # Read back, since after a crash the change may be in the file and not yet among the results.
        query = "SELECT title, change FROM changes WHERE id = ? AND job = ?"
        if told := self._database.execute(query, (number, self.desk.job)).fetchone():
            self.desk.found(Indexed(page.url, *told), page.url)

    def _has_moved(self, number: int, page: PageRecord) -> bool:
        """A temporary redirect from a page that was indexed may be to a login form, or a notice of maintenance."""
        is_indexed = self._index.value("SELECT id FROM pages WHERE id = ?", number)
        return self._index.find(page.target) != number and (page.status in (301, 308) or not is_indexed)

    def _follow(self, page: PageRecord, targets: Sequence[int]) -> None:
        if targets:
            self.desk.follow(page, filter(self._may_fetch, self._index.urls(targets)), page.depth + 1)

    def _was_offered(self, target: int) -> bool:
        """And notes that it now is. Under a depth limit every route counts, since a later one may be shorter."""
        if self.crawl.depth is not None or target >= len(self._offered):
            return False
        before, self._offered[target] = self._offered[target], True
        return bool(before)

    def _recall_all(self, seed: PageRecord) -> None:
        """Asks for the pages that nothing may link to any more. Only their server can say that they are gone."""
        self._recalled = True
        # Out of its turn, a page of an endless calendar would look like the start of one.
        rows = self._database.execute(
            "SELECT coalesce(spelling, url) FROM visits JOIN urls USING (id) WHERE NOT in_rut"
        )
        urls = (url for (url,) in rows if self._may_fetch(url))
        while some := list(islice(urls, _QUEUED_AT_ONCE)):
            self.desk.follow(seed, some, _AFTER_ALL_LINKS)
            self.desk.flush()

    def _may_fetch(self, url: str) -> bool:
        is_trap = is_endless_path(url) and not self.crawl.follow_traps
        return not self.desk.scope.refusal(url) and may_have_text(url) and not is_trap


KEEPER = IndexKeeper

"""Gathers every page's links and ids, and when the crawl ends gives each link its verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from crawler.frontier.parcels import Ending, Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.check import history, verdicts
from crawler.jobs.check.parcel import Places, Reading
from crawler.jobs.check.request import Check, Problem, Source
from crawler.jobs.check.sources import located, source_of
from crawler.jobs.check.verdicts import Finding
from crawler.jobs.keeping import Desk, Keeper
from crawler.packing import unpacked
from crawler.stores import Format, writing
from crawler.units import counted
from crawler.web.outcomes import Outcome
from crawler.web.references import Document
from crawler.web.urls import canonical

MAX_SOURCES = 1000
_FORMAT = Format("check in progress", 1, "CREATE TABLE readings (number INTEGER PRIMARY KEY, reading BLOB NOT NULL)")
_ORDER = ("broken", "unverified", "advice")
_decode_reading = msgspec.msgpack.Decoder(Reading).decode


class _Head(msgspec.Struct, array_like=True):
    """The start of a reading, which spares decoding its links."""

    places: Places


@dataclass
class _Fault:
    finding: Finding
    sources: list[Source] = field(default_factory=list)
    occurrences: int = 0


class CheckKeeper(Keeper[Check]):
    def __init__(self, check: Check, desk: Desk) -> None:
        super().__init__(check, desk)
        self._opened = ExitStack()
        self._database = self._opened.enter_context(writing(desk.scratch / "readings.sqlite", _FORMAT))
        self._answers: dict[str, PageRecord] = {}
        self._faults: dict[str, _Fault] = {}
        self._places = lru_cache(maxsize=2048)(self._load_places)
        self._verdict = lru_cache(maxsize=65_536)(self._judge)

    def take(self, parcels: Sequence[Parcel]) -> None:
        with self._database:
            rows = ((page.number, data) for page, data in parcels if data)
            self._database.executemany("REPLACE INTO readings VALUES (?, ?)", rows)

    def finish(self, reason: str) -> Ending:
        # A site may send a visitor round to the same URL to set a cookie, so the last answer is the one that counts.
        self._answers = {canonical(page.url): page for page in self.desk.pages()}
        read = set()
        for page, reading in self._crawled():
            read.add(page.url)
            self._examine(page, reading)
        for seed in self.crawl.seeds:
            answer = self._answers.get(canonical(seed))
            if answer and answer.role == "guessed-seed" and canonical(over_http := f"http{seed[5:]}") in self._answers:
                seed = over_http
            if finding := self._verdict(seed)[0]:
                self._faults.setdefault(seed, _Fault(finding))

        new, mended = self._compare(read) if self.desk.schedule else (None, [])
        ranked = sorted(self._faults.items(), key=lambda item: (_ORDER.index(item[1].finding.verdict), item[0]))
        for position, (url, fault) in enumerate(ranked, 1):
            is_new = url in new if new is not None and fault.finding.verdict == "broken" else None
            self.desk.found(Problem(url, *fault.finding, tuple(sorted(fault.sources)), fault.occurrences, is_new), url)
            if position % 200 == 0:
                self.desk.flush()
        for url in mended:
            self.desk.found(Problem(url, "mended", "it works again, or is no longer linked", (), 0), f"mended {url}")

        counts = Counter[str](fault.finding.verdict for _, fault in ranked) + Counter(mended=len(mended))
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items()) or "no problems"
        note = f"Checked {counted(len(self._answers), 'URL')} from {counted(len(read), 'page')}: {tally}"
        return Ending([note], faulted=counts["broken"] > 0)

    def close(self) -> None:
        self._opened.close()

    def _crawled(self) -> Iterator[tuple[PageRecord, Reading]]:
        limit = self.crawl.depth
        wanted = {page.number: page for page in self._answers.values() if limit is None or page.depth <= limit}
        for number, data in self._database.execute("SELECT * FROM readings"):
            if number in wanted and (reading := _decode_reading(data)).body:
                yield wanted[number], reading

    def _examine(self, page: PageRecord, reading: Reading) -> None:
        ignores = self.desk.scope.excludes
        faulty: dict[tuple[str | None, str], tuple[str, Finding]] = {
            (None, href): (href, verdicts.MALFORMED) for href in reading.malformed if not ignores(href)
        }
        for url, fragments in reading.links.items():
            finding, last = self._verdict(url)
            if finding:
                faulty[url, ""] = (url, finding)
            if fragments and last and (places := reading.places if last is page else self._places(last.number)):
                for fragment in fragments - places.ids:
                    missing = verdicts.judge_fragment(fragment, places, self._is_crawled(last))
                    if missing and not ignores(name := f"{url}#{fragment}"):
                        faulty[url, fragment] = (name, missing)
        if not faulty:
            return
        urls = {url for url, _ in faulty}
        starts = (start for url in {"", *filter(None, urls)} for start in reading.starts.get(url, ()))
        document = Document(page.url, unpacked(reading.body), reading.content_type, only=starts)
        for mention, line in located(document, urls):
            parts = {mention.href.partition("#")[0]} if mention.url is None else {"", mention.fragment}
            for name, finding in (faulty[mention.url, part] for part in parts if (mention.url, part) in faulty):
                fault = self._faults.setdefault(name, _Fault(finding))
                fault.occurrences += 1
                if len(fault.sources) < MAX_SOURCES:
                    fault.sources.append(source_of(document, mention, line))

    def _judge(self, url: str) -> tuple[Finding | None, PageRecord | None]:
        """If the link reaches a page, also gives that, or a redirect on the way that sets its own fragment."""
        finding, chain = self._final(url)
        if finding or not chain or chain[-1].outcome != Outcome.FETCHED:
            return finding, None
        advice = verdicts.advise(chain, self._places(chain[-1].number)) if self.crawl.advice else None
        return advice, next((page for page in chain[:-1] if self._places(page.number)), chain[-1])

    def _final(self, url: str) -> tuple[Finding | None, list[PageRecord]]:
        """A link that was not followed to its end, for a pattern or a budget, has no finding."""
        chain: list[PageRecord] = []
        while page := self._answers.get(canonical(url)):
            if page in chain:
                return verdicts.LOOP, chain
            chain.append(page)
            if page.outcome != Outcome.REDIRECTED:
                finding = verdicts.judge(page, self._is_crawled(page))
                via = f", after a redirect to {page.url}" if len(chain) > 1 and finding != verdicts.LOOP else ""
                return finding and Finding(finding.verdict, finding.reason + via), chain
            url = page.target
        return None, chain

    def _is_crawled(self, page: PageRecord) -> bool:
        return not self.desk.scope.refusal(page.url)

    def _load_places(self, number: int) -> Places | None:
        row = self._database.execute("SELECT reading FROM readings WHERE number = ?", [number]).fetchone()
        return msgspec.msgpack.decode(row[0], type=_Head).places if row else None

    def _compare(self, read: set[str]) -> tuple[set[str], list[str]]:
        def is_gone(url: str) -> bool:
            """A temporary redirect, as to a login or a maintenance notice, only hides the page."""
            answer = self._answers.get(canonical(url))
            return answer is not None and (answer.outcome == Outcome.NOT_FOUND or answer.status in verdicts.PERMANENT)

        def is_mended(name: str, pages: list[str]) -> bool:
            """Silence is not enough: the link must have been found to work, or its pages read without it."""
            url, mark, _ = name.partition("#")
            finding, last = self._verdict(url)
            finding = self._faults[name].finding if name in self._faults else finding
            if finding and finding.verdict != "advice":
                return False
            if last and not mark:
                return True
            return (bool(last) or url not in linked) and all(page in read or is_gone(page) for page in pages)

        linked = {url for _, reading in self._crawled() for url in reading.links}
        broken = {
            url: sorted({source.url for source in fault.sources})
            for url, fault in self._faults.items()
            if fault.finding.verdict == "broken"
        }
        path = self.desk.home / "checks" / f"{self.desk.schedule}.sqlite"
        return history.compare(path, self.desk.job, broken, is_mended)


KEEPER = CheckKeeper

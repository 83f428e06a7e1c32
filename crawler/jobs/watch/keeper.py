"""Compares each page with its last good state, and keeps the history.

A change and its alert are written in one transaction, and the alert stays in the file until a job that carries it has
ended. So a crash at any point neither records a change twice nor loses its alert.
"""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

import msgspec

from crawler.errors import ClusterError
from crawler.frontier.parcels import Ending, Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.keeping import Desk, Keeper
from crawler.jobs.watch.changes import Change, Kind, Passage, bracketed
from crawler.jobs.watch.diffs import abridged, compare, passages
from crawler.jobs.watch.ledger import Ledger, State
from crawler.jobs.watch.linkage import Linkage
from crawler.jobs.watch.reading import Reading
from crawler.jobs.watch.request import Watch
from crawler.jobs.watch.store import FORMAT, packed, path_of, unpacked
from crawler.stores import BusyError, writing
from crawler.units import counted
from crawler.web.outcomes import Outcome
from crawler.web.urls import canonical

DIFF_LENGTH = 4000
TURN_SECONDS = 600
_PIECE_LENGTH = 500
_NOTED_PROBLEMS = 5
_MOVED_FOR_GOOD = (301, 308)
_REDIRECTS = "it redirects to "
_decode_reading = msgspec.msgpack.Decoder(Reading).decode


class WatchKeeper(Keeper[Watch]):
    def __init__(self, watch: Watch, desk: Desk) -> None:
        super().__init__(watch, desk)
        self._name = watch.history_name()
        self._handed_over, self._finished = 0, False
        with ExitStack() as opened:
            self._database = self._open_in_turn(opened)
            self._database.execute("PRAGMA foreign_keys = ON")
            with self._database:
                self._ledger = Ledger(self._database, watch, desk.job, desk.started)
            self._opened = opened.pop_all()
        self._linkage = Linkage(self._ledger, desk)

    def validators(self) -> Iterable[tuple[str, str]]:
        return self._ledger.validators(with_links=self.crawl.depth > 0)

    def take(self, parcels: Sequence[Parcel]) -> None:
        with self._database:
            for page, data in parcels:
                self._take(page, _decode_reading(data) if data else None)
        self._hand_over_alerts()

    def finish(self, reason: str) -> Ending:
        with self._database:
            self._settle_redirects()
            read, first = self._ledger.tally()
            failing = [state for state in self._ledger.failing() if self._is_missed(state, others_read=read > 0)]
            for state in failing:
                self._count_failure(state)
            if reason == "exhausted" and read:
                self._ledger.prune()
        self._hand_over_alerts()
        self._finished = True
        done = [f"{counted(read - first, 'page')} compared"] * (read > first or not first)
        done += [f"baseline of {counted(first, 'page')} recorded"] * bool(first)
        notes = [f"Watch {self._name}: {', '.join(done)}"]
        notes += [f"Not compared: {state.url}: {state.problem}" for state in failing[:_NOTED_PROBLEMS]]
        if len(failing) > _NOTED_PROBLEMS:
            notes.append(f"Not compared: {len(failing) - _NOTED_PROBLEMS:,} more; `webhunter watches pages` lists them")
        return Ending(notes, faulted=not read)

    def close(self) -> None:
        with self._opened, suppress(ClusterError):
            if self._finished and self.desk.flush().over:
                with self._database:
                    self._ledger.clear_outbox()

    def _open_in_turn(self, opened: ExitStack) -> sqlite3.Connection:
        """Two schedules may look at the same seeds through different selectors, and fall due together."""
        deadline = time.monotonic() + TURN_SECONDS
        while True:
            try:
                return opened.enter_context(writing(path_of(self.desk.home, self._name), FORMAT))
            except BusyError:
                standing = self.desk.flush()
                if standing.over or standing.paused or standing.closing or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def _take(self, page: PageRecord, reading: Reading | None) -> None:
        state = self._ledger.state_of(page.tag or page.url)
        if state.run > self._ledger.run:
            # This job was paused and a later one has been here, so its news is old.
            self._linkage.follow(state, page, standing=True)
            return
        if state.run != self._ledger.run:
            state.run, state.checked = self._ledger.run, time.time()
        state.seed = bool(page.tag)
        if reading:
            self._take_reading(state, page, reading)
        elif page.outcome == Outcome.UNCHANGED:
            self._take_unchanged(state, page)
        elif page.outcome == Outcome.REDIRECTED:
            self._take_redirect(state, page)
        elif page.outcome == Outcome.NOT_FOUND and not state.seed:
            self._remove(state, page.detail)
            self._linkage.follow(state, page, standing=True, beside=not state.version)
        else:
            state.problem = page.outcome + f" ({page.detail})" * bool(page.detail)
        self._ledger.save(state)

    def _take_reading(self, state: State, page: PageRecord, reading: Reading) -> None:
        is_news = not state.seed and not state.alive and self._ledger.is_news(state.url)
        # While the last good state stands, so do the validators and links that belong to it.
        if not (reading.problem and state.version):
            self._ledger.take_validators(state, page.url, reading.validators)
            state.lack = reading.problem
            if reading.links is not None:
                self._linkage.update(state, reading.links, is_news)
        self._linkage.follow(state, page, standing=False)
        self._judge(state, reading, is_news)

    def _take_unchanged(self, state: State, page: PageRecord) -> None:
        holder = next((each for each in self._ledger.answered_by(page.url) if each.validators), None)
        if holder is None:
            state.problem = "it is said to be unchanged from a copy that is no longer kept"
            return
        if holder.id != state.id:
            self._judge_as(state, holder)
        elif state.alive:
            self._recover(state)
        else:
            state.problem = state.lack
        self._linkage.follow(holder, page, standing=True)

    def _take_redirect(self, state: State, page: PageRecord) -> None:
        """A problem, unless a later parcel brings the page. A seed's does, under the seed's address."""
        state.problem = _REDIRECTS + page.target
        if state.seed or canonical(page.target) == state.key:
            return
        if not state.version:
            self._linkage.update(state, [page.target], self._ledger.is_news(state.url))
            self._linkage.follow(state, page, standing=False, beside=True)
        elif page.status in _MOVED_FOR_GOOD:
            self._ledger.sight([page.target], news=True)
            self._remove(state, f"moved to {page.target}")

    def _settle_redirects(self) -> None:
        """A job asks for an address once, so a seed that leads to another watched page is judged by that page."""
        stranded = [state for state in self._ledger.failing() if state.seed and state.problem.startswith(_REDIRECTS)]
        hops = {canonical(page.url): page.target for page in self.desk.pages() if page.target} if stranded else {}
        for state in stranded:
            url, passed = state.problem.removeprefix(_REDIRECTS), set()
            while url not in passed:
                passed.add(url)
                url = hops.get(canonical(url), url)
            for other in self._ledger.answered_by(url):
                if other.run == state.run and other.alive and not other.problem:
                    self._judge_as(state, other)
                    self._ledger.save(state)
                    break

    def _judge_as(self, state: State, other: State) -> None:
        if other.alive:
            text = self._ledger.text(other)
            self._judge(state, Reading(other.title, text, other.digest, other.shape, bool(other.matches)), False)
        else:
            state.problem = other.lack

    def _judge(self, state: State, reading: Reading, is_news: bool) -> None:
        if reading.problem:
            state.problem = reading.problem
            return
        self._recover(state)
        state.title, when = reading.title, self.crawl.when
        if not state.alive:
            is_added = is_news or bool(state.gone)
            self._ledger.add_version(state, "added" if is_added else "baseline", reading.text)
            self._ledger.sight([state.url], news=False, overrule=True)
            if is_added and (when is None or reading.matches):
                self._alert(state, "added", "", self._passages(packed(""), reading.text))
        elif self._differs(state, reading):
            before = self._ledger.text(state)
            self._ledger.add_version(state, "changed", reading.text)
            if when is None or reading.matches != state.matches:
                turn = f"{'now' if reading.matches else 'no longer'} matches {when}" if when else ""
                self._alert(state, "changed", turn, self._passages(before, reading.text))
        state.digest, state.shape, state.matches, state.gone = reading.digest, reading.shape, reading.matches, False

    def _differs(self, state: State, reading: Reading) -> bool:
        only_moved = self.crawl.any_order and reading.shape == state.shape
        return reading.matches != state.matches or (reading.digest != state.digest and not only_moved)

    def _remove(self, state: State, cause: str) -> None:
        self._recover(state)
        self._ledger.sight([state.url], news=True, overrule=True)
        state.validators = ""
        if state.alive:
            before = self._ledger.text(state)
            self._ledger.add_version(state, "removed", packed(""))
            if self.crawl.when is None or state.matches:
                self._alert(state, "removed", cause, self._passages(before, packed("")))
            state.gone = True

    def _recover(self, state: State) -> None:
        state.problem, state.failures, state.reported = "", 0, False

    def _is_missed(self, state: State, others_read: bool) -> bool:
        """A link that never worked is no trouble, nor is a section's front page that the selector is not meant for."""
        only_leads_on = others_read and self.crawl.depth > 0 and state.problem == state.lack
        return state.alive or (state.seed and not only_leads_on)

    def _count_failure(self, state: State) -> None:
        if state.failed_run != self._ledger.run:
            state.failed_run, state.failures = self._ledger.run, state.failures + 1
        if state.failures >= self.crawl.trouble_after and not state.reported:
            state.reported = True
            self._alert(state, "trouble", f"not compared for {counted(state.failures, 'run')}: {state.problem}", ())
        self._ledger.save(state)

    def _passages(self, old: bytes, new: bytes) -> tuple[Passage, ...]:
        pieces = compare(unpacked(old), unpacked(new), self.crawl.any_order)
        return abridged(passages(pieces), DIFF_LENGTH, _PIECE_LENGTH)

    def _alert(self, state: State, kind: Kind, detail: str, shown: tuple[Passage, ...]) -> None:
        diff = "\n".join(bracketed(passage).strip() for passage in shown)
        now = datetime.now(UTC).replace(microsecond=0)
        change = Change(state.url, kind, state.title, detail, diff, shown, self._name, state.version, now)
        self._ledger.post(msgspec.json.encode(change).decode())

    def _hand_over_alerts(self) -> None:
        """A new keeper starts from the first, so it also brings those of a job that never ended."""
        while alerts := self._ledger.posted(self._handed_over):
            for number, alert in alerts:
                self.desk.found(msgspec.Raw(alert.encode()), f"alert {number}")
            self.desk.flush()
            self._handed_over = alerts[-1][0]


KEEPER = WatchKeeper

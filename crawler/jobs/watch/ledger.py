"""One run's reads and writes of a history file. The caller makes the transactions."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from operator import attrgetter

from crawler.jobs.watch.request import Watch
from crawler.web.urls import canonical, digest

KEPT_LENSES = 8
KEPT_RUNS = 10_000
FORGOTTEN_AFTER = 90 * 86_400


@dataclass(slots=True)
class State:
    """A page's last good state, and how the tries since have gone."""

    id: int
    key: str
    url: str
    seed: bool = False
    title: str = ""
    version: int = 0
    """0 until the page has had a good state."""
    digest: str = ""
    shape: str = ""
    matches: bool = False
    gone: bool = False
    source: str = ""
    """The address that answered, after any redirects."""
    validators: str = ""
    lack: str = ""
    """Why the copy that the validators name gave no text, if it gave none."""
    links: bytes | None = None
    run: int = 0
    checked: float = 0.0
    problem: str = ""
    failures: int = 0
    failed_run: int = 0
    reported: bool = False

    @property
    def alive(self) -> bool:
        return bool(self.version and not self.gone)


_NAMES = [each.name for each in fields(State)]
_values = attrgetter(*_NAMES)
_SAVE = f"UPDATE pages SET ({', '.join(_NAMES[1:])}) = ({', '.join('?' * len(_NAMES[1:]))}) WHERE id = ?"


class Ledger:
    def __init__(self, database: sqlite3.Connection, watch: Watch, job: str, started: float) -> None:
        self._sql = database.execute
        self._kept_versions = watch.versions
        self._sql("INSERT OR IGNORE INTO runs (job, started) VALUES (?, ?)", (job, started))
        self.run: int = self._sql("SELECT id FROM runs WHERE job = ?", (job,)).fetchone()[0]
        self.lens = self._open_lens(watch)

    def find(self, url: str) -> State | None:
        return next(self._states("key = ?", canonical(url)), None)

    def state_of(self, url: str) -> State:
        if known := self.find(url):
            return known
        key = canonical(url)
        added = self._sql("INSERT INTO pages (lens, key, url) VALUES (?, ?, ?)", (self.lens, key, url))
        self.save(state := State(added.lastrowid or 0, key, url))
        return state

    def answered_by(self, url: str) -> list[State]:
        return list(self._states("source = ?", canonical(url)))

    def failing(self) -> list[State]:
        return list(self._states("run = ? AND problem != ''", self.run))

    def save(self, state: State) -> None:
        self._sql(_SAVE, (*_values(state)[1:], state.id))

    def take_validators(self, state: State, url: str, validators: str) -> None:
        """One page at most holds those of an address, so that a 304 can mean only one text."""
        state.source, state.validators = canonical(url), validators
        self._sql("UPDATE pages SET validators = '' WHERE source = ? AND lens = ?", (state.source, self.lens))

    def validators(self, with_links: bool) -> Iterator[tuple[str, str]]:
        query = "SELECT source, validators FROM pages WHERE lens = ? AND validators != '' AND (links NOT NULL OR NOT ?)"
        return self._sql(query, (self.lens, with_links))

    def text(self, state: State) -> bytes:
        query = "SELECT text FROM versions WHERE page = ? AND number = ?"
        text: bytes = self._sql(query, (state.id, state.version)).fetchone()[0]
        return text

    def add_version(self, state: State, cause: str, text: bytes) -> None:
        """Versions are numbered by address, through any change of options."""
        newest = self._sql("SELECT max(version) FROM pages WHERE key = ?", (state.key,)).fetchone()[0]
        state.version = max(newest, state.version) + 1
        self._sql("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", (state.id, state.version, time.time(), cause, text))
        self._sql(
            """DELETE FROM versions WHERE page = :page AND number <=
            (SELECT number FROM versions WHERE page = :page ORDER BY number DESC LIMIT 1 OFFSET :kept)""",
            {"page": state.id, "kept": self._kept_versions},
        )

    def sight(self, urls: Iterable[str], news: bool, overrule: bool = False) -> None:
        statement = f"INSERT OR {'REPLACE' if overrule else 'IGNORE'} INTO sightings VALUES (?, ?, ?, ?)"
        for url in urls:
            self._sql(statement, (self.lens, canonical(url), news, time.time()))

    def is_news(self, url: str) -> bool:
        query = "SELECT 1 FROM sightings WHERE lens = ? AND key = ? AND news"
        return self._sql(query, (self.lens, canonical(url))).fetchone() is not None

    def post(self, alert: str) -> None:
        self._sql("INSERT INTO outbox (alert) VALUES (?)", (alert,))

    def posted(self, after: int) -> list[tuple[int, str]]:
        return self._sql("SELECT id, alert FROM outbox WHERE id > ? ORDER BY id LIMIT 500", (after,)).fetchall()

    def clear_outbox(self) -> None:
        self._sql("DELETE FROM outbox")

    def tally(self) -> tuple[int, int]:
        """How many pages this run has read well, and how many of those for the first time."""
        read, first = self._sql(
            """SELECT count(*), total(cause = 'baseline' AND at >= checked) FROM pages
            JOIN versions ON page = id AND number = version WHERE lens = ? AND run = ? AND problem = '' AND NOT gone""",
            (self.lens, self.run),
        ).fetchone()
        return read, int(first)

    def prune(self) -> None:
        long_ago = time.time() - FORGOTTEN_AFTER
        self._sql("DELETE FROM pages WHERE lens = ? AND checked < ? AND run < ?", (self.lens, long_ago, self.run))
        self._sql("DELETE FROM sightings WHERE at < ? AND key NOT IN (SELECT key FROM pages)", (long_ago,))
        self._sql("DELETE FROM runs WHERE id <= ?", (self.run - KEPT_RUNS,))
        self._sql(f"DELETE FROM lenses WHERE id NOT IN (SELECT id FROM lenses ORDER BY run DESC LIMIT {KEPT_LENSES})")

    def _states(self, condition: str, value: object) -> Iterator[State]:
        query = f"SELECT {', '.join(_NAMES)} FROM pages WHERE {condition} AND lens = ?"
        return (State(*row) for row in self._sql(query, (value, self.lens)).fetchall())

    def _open_lens(self, watch: Watch) -> int:
        listed = {name: sorted(set(getattr(watch, name))) for name in ("ignore", "ignore_patterns")}
        options = json.dumps({"select": watch.select, **listed, "any_order": watch.any_order, "when": watch.when})
        limits = (watch.depth, watch.scope, watch.no_external, watch.follow_traps)
        reach = digest(repr((limits, *map(sorted, (watch.seeds, watch.reserve, watch.include, watch.exclude)))))
        self._sql("INSERT OR IGNORE INTO lenses VALUES (NULL, ?, ?, '[]', 0, 0)", (options, reach))
        lens, before = self._sql("SELECT id, reach FROM lenses WHERE options = ?", (options,)).fetchone()
        if before != reach:
            # Pages that come into view only because the watch now looks further were not added.
            self._sql("UPDATE pages SET links = NULL WHERE lens = ?", (lens,))
            self._sql("DELETE FROM sightings WHERE lens = ?", (lens,))
        self._sql(
            "UPDATE lenses SET reach = ?, seeds = ?, depth = ?, run = max(run, ?) WHERE id = ?",
            (reach, json.dumps(watch.seeds), watch.depth, self.run, lens),
        )
        return int(lens)

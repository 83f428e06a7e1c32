"""What watches have recorded: their pages, the versions of each, and the differences between any two."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from crawler import settings
from crawler.errors import UsageError
from crawler.jobs.watch import diffs
from crawler.jobs.watch.changes import Passage, Piece
from crawler.jobs.watch.store import FORMAT, SUFFIX, folder_of, path_of, unpacked
from crawler.stores import reading, writing
from crawler.web.seeds import parse_seed
from crawler.web.urls import canonical

Home = str | os.PathLike[str] | None
_LATEST_LENS = "(SELECT id FROM lenses ORDER BY run DESC LIMIT 1)"


@dataclass(frozen=True, slots=True)
class WatchSummary:
    """With the seeds and options of the latest run."""

    name: str
    seeds: tuple[str, ...]
    depth: int
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    ignore_patterns: tuple[str, ...]
    any_order: bool
    when: str | None
    pages: int
    failing: int
    last_run: datetime
    last_change: datetime | None


@dataclass(frozen=True, slots=True)
class WatchedPage:
    url: str
    title: str
    state: Literal["good", "failing", "removed"]
    problem: str
    failures: int
    """Runs in a row that could not compare it."""
    version: int
    checked: datetime
    last_change: datetime | None


@dataclass(frozen=True, slots=True)
class Version:
    url: str
    number: int
    at: datetime
    cause: Literal["baseline", "changed", "added", "removed"]


@dataclass(frozen=True, slots=True)
class Comparison:
    old: Version
    new: Version
    pieces: tuple[Piece, ...]
    """The whole of both texts."""
    passages: tuple[Passage, ...]
    """Only the places that differ."""


def list_watches(home: Home = None) -> list[WatchSummary]:
    """By name. A file that cannot be read as a history is left out; asking for it by name says why."""
    found = []
    for path in sorted(folder_of(_folder(home)).glob(f"*{SUFFIX}")):
        with suppress(UsageError):
            found.append(describe_watch(path.stem, home))
    return found


def describe_watch(name: str, home: Home = None) -> WatchSummary:
    with _opened(name, home) as database:
        latest = database.execute(
            f"SELECT options, seeds, depth, (SELECT max(started) FROM runs) FROM lenses WHERE id = {_LATEST_LENS}"
        ).fetchone()
        pages = _pages(database)
    if latest is None:
        raise UsageError(f"the watch {name!r} has not run yet")
    options = {key: tuple(value) if isinstance(value, list) else value for key, value in json.loads(latest[0]).items()}
    return WatchSummary(
        name,
        tuple(json.loads(latest[1])),
        latest[2],
        **options,  # type: ignore[arg-type]
        pages=sum(page.state != "removed" for page in pages),
        failing=sum(page.state == "failing" for page in pages),
        last_run=_moment(latest[3]),
        last_change=max((page.last_change for page in pages if page.last_change), default=None),
    )


def list_pages(name: str, home: Home = None) -> list[WatchedPage]:
    """By address, as the latest run's options see them."""
    with _opened(name, home) as database:
        return _pages(database)


def list_versions(name: str, url: str | None = None, home: Home = None) -> list[Version]:
    """Of one page or of all, the newest first."""
    with _opened(name, home) as database:
        return [version for version, _ in _versions(database, url and _key(database, name, url))]


def version_text(name: str, url: str | None = None, number: int | None = None, home: Home = None) -> str:
    """By default the newest. A watch of one page needs no `url`."""
    with _opened(name, home) as database:
        return _text(database, _numbered(_versions(database, _key(database, name, url)), number))


def compare_versions(
    name: str, url: str | None = None, old: int | None = None, new: int | None = None, home: Home = None
) -> Comparison:
    """By default `new` is the newest, and `old` the one before it that was read with the same options."""
    with _opened(name, home) as database:
        versions = _versions(database, _key(database, name, url))
        after = _numbered(versions, new)
        earlier = (each for each in versions if each[1] == after[1] and each[0].number < after[0].number)
        before = next(earlier, after) if old is None else _numbered(versions, old)
        query = "SELECT options FROM lenses JOIN pages ON lens = lenses.id WHERE pages.id = ?"
        any_order = json.loads(database.execute(query, (after[1],)).fetchone()[0])["any_order"]
        pieces = diffs.compare(_text(database, before), _text(database, after), any_order)
    return Comparison(before[0], after[0], tuple(pieces), tuple(diffs.passages(pieces)))


def delete_watch(name: str, home: Home = None) -> None:
    """Refused while a job is writing the history. A schedule of the watch goes on, from a new baseline."""
    path = _existing(name, home)
    with writing(path, FORMAT) as database:
        database.close()
        for ending in ("", "-wal", "-shm"):
            path.with_name(path.name + ending).unlink(missing_ok=True)


def _folder(home: Home) -> Path:
    return Path(home) if home else settings.home()


def _existing(name: str, home: Home) -> Path:
    path = path_of(_folder(home), name)
    if not path.is_file():
        raise UsageError(f"there is no watch named {name!r}; `webhunter watches list` shows them")
    return path


def _opened(name: str, home: Home) -> closing[sqlite3.Connection]:
    database = reading(_existing(name, home), FORMAT)
    database.execute("BEGIN")  # One view of the file, whatever a running job writes meanwhile.
    return closing(database)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def _pages(database: sqlite3.Connection) -> list[WatchedPage]:
    rows = database.execute(
        f"""SELECT url, title, CASE WHEN gone THEN 'removed' WHEN problem != '' THEN 'failing' ELSE 'good' END, problem,
        failures, version, checked, (SELECT max(at) FROM versions WHERE page = id AND cause != 'baseline')
        FROM pages WHERE lens = {_LATEST_LENS} AND (version OR failures) ORDER BY url"""
    )
    return [
        WatchedPage(url, title, state, problem, failures, version, _moment(checked), changed and _moment(changed))
        for url, title, state, problem, failures, version, checked, changed in rows
    ]


def _key(database: sqlite3.Connection, name: str, url: str | None) -> str:
    if url is None:
        keys = database.execute("SELECT DISTINCT key FROM pages WHERE version LIMIT 2").fetchall()
        if len(keys) != 1:
            raise UsageError(f"the watch {name!r} has {'several pages; give the URL of one' if keys else 'no pages'}")
        return str(keys[0][0])
    key = canonical(parse_seed(url).url)
    if not database.execute("SELECT 1 FROM pages WHERE key = ? AND version", (key,)).fetchone():
        raise UsageError(f"the watch {name!r} has no version of {key}")
    return key


def _versions(database: sqlite3.Connection, key: str | None) -> list[tuple[Version, int]]:
    """Each with the id of its page, which differs between sets of options."""
    query = "SELECT url, number, at, cause, page FROM versions JOIN pages ON page = id"
    ordered = "WHERE key = ? ORDER BY number DESC" if key else "ORDER BY at DESC"
    rows = database.execute(f"{query} {ordered}", [key] if key else [])
    return [(Version(url, number, _moment(at), cause), page) for url, number, at, cause, page in rows]


def _numbered(versions: list[tuple[Version, int]], number: int | None) -> tuple[Version, int]:
    for each in versions:
        if number in (None, each[0].number):
            return each
    newest, oldest = versions[0][0], versions[-1][0]
    raise UsageError(f"{newest.url} has no version {number}; those kept run from {oldest.number} to {newest.number}")


def _text(database: sqlite3.Connection, chosen: tuple[Version, int]) -> str:
    query = "SELECT text FROM versions WHERE page = ? AND number = ?"
    return unpacked(database.execute(query, (chosen[1], chosen[0].number)).fetchone()[0])

"""Price history: what each shop answered in each run. One SQLite file in the data folder holds every product."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from crawler import settings, stores
from crawler.frontier.parcels import Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.shop.request import Shop, ShopOffer

KEPT_RUNS = 2000
_UNFINISHED_SECONDS = 90 * 86_400
FORMAT = stores.Format(
    "price history",
    1,
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY, product TEXT, query TEXT, store TEXT, series TEXT, job TEXT, time REAL, offer TEXT,
        priced INTEGER, under TEXT, UNIQUE (job, store)
    );
    CREATE INDEX answers_by_series ON answers (product, store, series, id);
    CREATE TABLE pages (job TEXT, number INTEGER, time REAL, page BLOB, reading BLOB, PRIMARY KEY (job, number))""",
)


@dataclass(frozen=True, slots=True)
class PricePoint:
    time: datetime
    job: str
    offer: ShopOffer


@dataclass(frozen=True, slots=True)
class TrackedProduct:
    query: str
    stores: int
    runs: int
    first: datetime
    last: datetime


@dataclass(frozen=True, slots=True)
class Past:
    """What a shop's answer is compared with."""

    offer: ShopOffer | None
    """The last one with a price."""
    under: str
    """The limit that it was below, if any."""
    misses: int
    """Runs without a price since then."""


def price_history(query: str, store: str | None = None, home: str | os.PathLike[str] | None = None) -> list[PricePoint]:
    """Every recorded answer for a query, the oldest first. `store` is any part of a shop's address."""
    rows = _read(
        home,
        "SELECT time, job, offer FROM answers WHERE query = ? AND instr(store, ?) ORDER BY time, id",
        (_key(query), store or ""),
    )
    return [PricePoint(_moment(at), job, msgspec.json.decode(offer, type=ShopOffer)) for at, job, offer in rows]


def tracked_products(home: str | os.PathLike[str] | None = None) -> list[TrackedProduct]:
    """The queries that have a history, the latest first."""
    columns = "query, count(DISTINCT store), count(DISTINCT job), min(time), max(time)"
    rows = _read(home, f"SELECT {columns} FROM answers GROUP BY query ORDER BY 5 DESC", ())
    return [
        TrackedProduct(query, shops, runs, _moment(first), _moment(last)) for query, shops, runs, first, last in rows
    ]


def forget_prices(query: str, home: str | os.PathLike[str] | None = None) -> int:
    """Returns how many answers were dropped."""
    if not _path(home).exists():
        return 0
    with closing(_opened(_path(home))) as database, database:
        return database.execute("DELETE FROM answers WHERE query = ?", (_key(query),)).rowcount


class Ledger:
    """One job's view of the file. Its pages are kept until it ends, so that another keeper can take over."""

    def __init__(self, home: Path, shop: Shop, job: str, schedule: str | None) -> None:
        self._database = _opened(_path(home))
        self._job, self._query = job, _key(shop.query)
        self._product = "\n".join(each or "" for each in (self._query, shop.gtin, shop.sku, shop.country))
        # A look by hand must not use up the drop that a schedule is waiting for.
        self._series = schedule or ""

    def pages(self) -> Iterator[Parcel]:
        rows = self._database.execute("SELECT page, reading FROM pages WHERE job = ? ORDER BY number", (self._job,))
        return (Parcel(msgspec.msgpack.decode(page, type=PageRecord), data) for page, data in rows.fetchall())

    def note(self, parcel: Parcel) -> bool:
        """Returns whether the page is new."""
        row = (self._job, parcel.page.number, time.time(), msgspec.msgpack.encode(parcel.page), parcel.data)
        with self._database:
            return bool(self._database.execute("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?, ?)", row).rowcount)

    def answers(self) -> list[ShopOffer]:
        rows = self._database.execute("SELECT offer FROM answers WHERE job = ? ORDER BY id", (self._job,))
        return [msgspec.json.decode(offer, type=ShopOffer) for (offer,) in rows]

    def past(self, store: str) -> Past:
        rows = self._database.execute(
            "SELECT offer, priced, under FROM answers WHERE (product, store, series) = (?, ?, ?) ORDER BY id DESC",
            (self._product, store, self._series),
        )
        with closing(rows):
            for misses, (offer, priced, under) in enumerate(rows):
                if priced:
                    return Past(msgspec.json.decode(offer, type=ShopOffer), under, misses)
        return Past(None, "", 0)

    def record(self, offer: ShopOffer, under: str) -> None:
        series = (self._product, offer.store, self._series)
        row = (
            *series,
            self._query,
            self._job,
            time.time(),
            msgspec.json.encode(offer).decode(),
            bool(offer.price),
            under,
        )
        with self._database:
            self._database.execute(
                """INSERT INTO answers (product, store, series, query, job, time, offer, priced, under)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                row,
            )
            self._database.execute(
                """DELETE FROM answers WHERE id IN (
                    SELECT id FROM answers WHERE (product, store, series) = (?, ?, ?) ORDER BY id DESC LIMIT -1 OFFSET ?
                )""",
                (*series, KEPT_RUNS),
            )

    def drop_pages(self) -> None:
        with self._database:
            long_ago = time.time() - _UNFINISHED_SECONDS
            self._database.execute("DELETE FROM pages WHERE job = ? OR time < ?", (self._job, long_ago))

    def close(self) -> None:
        self._database.close()


def _opened(path: Path) -> sqlite3.Connection:
    """Many jobs write this file at once, so it is theirs alone only while it is made or checked."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.turn").open("ab") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with stores.writing(path, FORMAT):
            database = sqlite3.connect(path, timeout=30)
            database.execute("PRAGMA synchronous = NORMAL")
            return database


def _read(home: str | os.PathLike[str] | None, query: str, values: tuple[str, ...]) -> list[Any]:
    if not _path(home).exists():
        return []
    with closing(stores.reading(_path(home), FORMAT)) as database:
        return database.execute(query, values).fetchall()


def _path(home: str | os.PathLike[str] | None) -> Path:
    return (Path(home) if home else settings.home()) / "prices.db"


def _key(query: str) -> str:
    return " ".join(query.casefold().split()).encode(errors="replace").decode()


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)

"""A watch's history file: where it lives, and its format."""

import re
from pathlib import Path

from crawler import packing
from crawler.errors import UsageError
from crawler.stores import Format

MAX_NAME_BYTES = 120
SUFFIX = ".sqlite"
_NAME = re.compile(r"\w(?:[\w .-]*[\w.-])?")

FORMAT = Format(
    "watch history",
    1,
    """
    -- One for each set of options that decide what is compared. Texts read with different ones are never compared.
    CREATE TABLE lenses (id INTEGER PRIMARY KEY, options TEXT NOT NULL UNIQUE, reach TEXT NOT NULL, seeds TEXT NOT NULL,
        depth INTEGER NOT NULL, run INTEGER NOT NULL);
    CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL UNIQUE, started REAL NOT NULL);
    CREATE TABLE pages (id INTEGER PRIMARY KEY, lens INTEGER NOT NULL REFERENCES lenses ON DELETE CASCADE,
        key TEXT NOT NULL, url TEXT NOT NULL, seed INTEGER, title TEXT, version INTEGER, digest TEXT, shape TEXT,
        matches INTEGER, gone INTEGER, source TEXT, validators TEXT, lack TEXT, links BLOB, run INTEGER,
        checked REAL, problem TEXT, failures INTEGER, failed_run INTEGER, reported INTEGER, UNIQUE (key, lens));
    CREATE INDEX pages_by_source ON pages (source, lens);
    CREATE TABLE versions (page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, number INTEGER NOT NULL,
        at REAL NOT NULL, cause TEXT NOT NULL, text BLOB NOT NULL, PRIMARY KEY (page, number));
    -- Every address that has been linked to, and whether a page found there would be news.
    CREATE TABLE sightings (lens INTEGER NOT NULL REFERENCES lenses ON DELETE CASCADE, key TEXT NOT NULL,
        news INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (lens, key)) WITHOUT ROWID;
    -- Alerts wait here until a job that carries them has ended.
    CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, alert TEXT NOT NULL)
    """,
)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise UsageError(
            f"bad watch name {name[:80]!r}: begin with a letter or digit, and use only those, spaces, dots and "
            f"hyphens, in at most {MAX_NAME_BYTES} bytes"
        )


def folder_of(home: Path) -> Path:
    return home / "watches"


def path_of(home: Path, name: str) -> Path:
    check_name(name)
    return folder_of(home) / f"{name}{SUFFIX}"


def packed(text: str) -> bytes:
    return packing.packed(text.encode())


def unpacked(data: bytes) -> str:
    return packing.unpacked(data).decode()

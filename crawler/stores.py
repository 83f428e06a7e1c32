"""The SQLite files that keepers write: each marked with its kind and format, and written by one job at a time."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from crawler.errors import UsageError


class BusyError(UsageError):
    """Another job is writing the file."""


class Format(NamedTuple):
    name: str
    version: int
    schema: str

    @property
    def mark(self) -> int:
        return crc32(f"webhunter {self.name}".encode()) >> 1


@contextmanager
def writing(path: Path, form: Format) -> Iterator[sqlite3.Connection]:
    """Makes the file if there is none. `with database:` is a transaction; readers are never blocked."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file of its own: closing any other descriptor of the database would drop SQLite's locks on it.
    with path.with_name(f".{path.name}.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError(f"another job is writing {path}") from None
        with closing(sqlite3.connect(path, timeout=30)) as database:
            is_new = _check(database, path, form)
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            if is_new:
                marks = f"PRAGMA application_id = {form.mark}; PRAGMA user_version = {form.version}"
                database.executescript(f"BEGIN; {form.schema}; {marks}; COMMIT")
            yield database


def reading(path: Path, form: Format) -> sqlite3.Connection:
    """The caller closes it."""
    if not path.is_file():
        raise UsageError(f"there is no {form.name} at {path}")
    database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=30, check_same_thread=False)
    try:
        if _check(database, path, form):
            raise UsageError(f"the {form.name} at {path} is empty")
    except UsageError:
        database.close()
        raise
    return database


def check_usable(path: Path, form: Format) -> None:
    """Refuses, before a job starts, a file that it must not write."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder, not a Web Hunter {form.name}")
    if path.exists():
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=30)) as database:
            _check(database, path, form)


def _check(database: sqlite3.Connection, path: Path, form: Format) -> bool:
    """Returns whether the file is blank."""
    try:
        mark, version, tables = database.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
        ).fetchone()
    except sqlite3.DatabaseError as error:
        raise UsageError(f"cannot read {path} as a Web Hunter {form.name}: {error}") from None
    if tables and mark != form.mark:
        raise UsageError(f"{path} is not a Web Hunter {form.name}")
    if version > form.version:
        raise UsageError(f"{path} is in format {version}, and this Web Hunter reads up to {form.version}; upgrade it")
    return not tables

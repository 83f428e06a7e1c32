"""What a mirror's folder holds: the file of each URL, and what is needed to update it and to rewrite it again."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from crawler.jobs.mirror.names import folded, with_mark
from crawler.stores import Format

FORMAT = Format(
    "mirror",
    1,
    """
    -- `key` is the canonical URL. A row with no size holds a name for a file that is about to be written.
    -- A size of -1 marks a file that is about to be written again.
    CREATE TABLE files (key TEXT PRIMARY KEY, file TEXT NOT NULL, size INTEGER, validators TEXT, job TEXT, change TEXT);
    -- Pages and style sheets as they came, packed.
    CREATE TABLE sources (key TEXT PRIMARY KEY, url TEXT NOT NULL, content_type TEXT NOT NULL, body BLOB NOT NULL);
    CREATE TABLE renderings (key TEXT PRIMARY KEY, rendering BLOB NOT NULL);
    CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT NOT NULL);
    -- While `writing`, the archive may end in a torn record after `size`.
    CREATE TABLE archives (path TEXT PRIMARY KEY, size INTEGER, writing INTEGER, job TEXT, number INTEGER)
    """,
)
_MAX_REDIRECTS = 20
_REWRITING = -1


def manifest_path(out: Path) -> Path:
    return out / ".webhunter" / "mirror.sqlite"


class Names:
    """Hands out file names. None collides with another, on any file system, or with anything not the mirror's."""

    def __init__(self, out: Path, database: sqlite3.Connection) -> None:
        self._out, self._database = str(out), database
        self.files: dict[str, str] = dict(database.execute("SELECT key, file FROM files"))
        written = database.execute("SELECT key, file FROM files WHERE size IS NOT NULL")
        self.saved = {key for key, file in written if os.path.lexists(f"{out}/{file}")}
        self.redirects: dict[str, str] = dict(database.execute("SELECT key, target FROM redirects"))
        self._taken_by_files = set(map(folded, self.files.values()))
        self._taken_by_folders = {folded(folder) for file in self.files.values() for folder in _folders_of(file)}
        self._folders = {"": ""}

    def reserve(self, key: str, natural: str) -> str:
        """The URL's file, in a folder that now exists. It keeps its name, unless its type or its owner changes."""
        wanted_folder, _, name = natural.rpartition("/")
        folder, had = self._folder(wanted_folder), self.files.get(key)
        if had and had.rpartition("/")[0] == folder and Path(had).suffix == Path(name).suffix and self.claim(key):
            return had
        file = f"{folder}/{name}"
        while self._is_taken(file):
            file = f"{folder}/{with_mark(name, key + file)}"
        self.files[key] = file
        self._taken_by_files.add(folded(file))
        self.saved.discard(key)
        self._database.execute("REPLACE INTO files (key, file) VALUES (?, ?)", (key, file))
        return file

    def claim(self, key: str) -> bool:
        """Whether the URL's file may be written: not if someone has edited or replaced it. Commit before writing."""
        (size,) = self._database.execute("SELECT size FROM files WHERE key = ?", [key]).fetchone()
        if size is None:
            return True
        with suppress(FileNotFoundError):
            found = os.lstat(f"{self._out}/{self.files[key]}")
            if not S_ISREG(found.st_mode) or size not in (found.st_size, _REWRITING):
                return False
        # Otherwise a crash before the new size is recorded would make the file look edited.
        self._database.execute("UPDATE files SET size = ? WHERE key = ?", (_REWRITING, key))
        return True

    def file_of(self, key: str) -> str:
        """Where a link to this URL leads, redirects followed. Empty if that was not saved."""
        file = ""
        for _ in range(_MAX_REDIRECTS):
            file = self.files[key] if key in self.saved else file
            if key not in self.redirects:
                break
            key = self.redirects[key]
        return file

    def is_in_place(self, file: str) -> bool:
        """False if the file is gone, or its folder has been made a link to somewhere else."""
        path = Path(self._out, file)
        return path.is_file() and path.resolve() == Path(self._out).resolve() / file

    def _is_taken(self, file: str) -> bool:
        name = folded(file)
        return name in self._taken_by_files or name in self._taken_by_folders or os.path.lexists(f"{self._out}/{file}")

    def _folder(self, wanted: str) -> str:
        if wanted not in self._folders:
            above, _, name = wanted.rpartition("/")
            parent = self._folder(above)
            folder = f"{parent}/{name}".lstrip("/")
            while folded(folder) in self._taken_by_files or _is_no_folder(Path(self._out, folder)):
                folder = f"{parent}/{with_mark(name, folder)}".lstrip("/")
            Path(self._out, folder).mkdir(exist_ok=True)
            self._taken_by_folders.add(folded(folder))
            self._folders[wanted] = folder
        return self._folders[wanted]


def _is_no_folder(path: Path) -> bool:
    """A symbolic link could lead out of the mirror."""
    return path.is_symlink() or (path.exists() and not path.is_dir())


def _folders_of(file: str) -> Iterator[str]:
    while file := file.rpartition("/")[0]:
        yield file

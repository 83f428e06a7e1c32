"""The WARC file. A run adds to it, and a record that a crash tore is cut off."""

import sqlite3
from http.client import responses
from pathlib import Path
from typing import BinaryIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler import __version__
from crawler.frontier.records import PageRecord


class Archive:
    def __init__(self, path: Path, database: sqlite3.Connection, job: str) -> None:
        self._path, self._database, self._job = str(path), database, job
        row = database.execute("SELECT size, writing, job, number FROM archives WHERE path = ?", [str(path)]).fetchone()
        size, torn, last_job, number = row or (0, False, "", 0)
        self._number = number if last_job == job else 0
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("ab")
        if torn and self._file.tell() > size:
            self._file.truncate(size)
            self._file.seek(size)
        self._writer = WARCWriter(self._file, gzip=path.suffix == ".gz", warc_version="1.1")

    def mark(self, writing: bool) -> None:
        """Inside a transaction: before records are added, and again after."""
        self._file.flush()
        row = (self._path, self._file.tell(), writing, self._job, self._number)
        self._database.execute("REPLACE INTO archives VALUES (?, ?, ?, ?, ?)", row)

    def add(self, page: PageRecord, headers: list[tuple[str, str]], body: BinaryIO, size: int) -> None:
        if page.number <= self._number:
            return
        if not self._number:
            about = {"software": f"WebHunter/{__version__}", "format": "WARC File Format 1.1", "robots": "obey"}
            self._writer.write_record(self._writer.create_warcinfo_record(Path(self._path).name, about))
        status = page.status or 200
        head = StatusAndHeaders(
            f"{status} {responses.get(status, '')}", [*headers, ("Content-Length", str(size))], "HTTP/1.1"
        )
        record = self._writer.create_warc_record(page.url, "response", body, length=size, http_headers=head)
        self._writer.write_record(record)
        self._number = page.number

    def close(self) -> None:
        self._file.close()

"""A job's results and products as files. Nothing outside the data folder is offered."""

import io
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import Response
from fastapi.responses import FileResponse, StreamingResponse

from crawler.console.context import Shared, routes
from crawler.errors import UsageError
from crawler.jobs.crawl import Crawl
from crawler.jobs.mirror.request import Mirror
from crawler.views.base import view_of

Download = Literal["jsonl", "csv", "junit", "html", "zip", "warc"]
_PIECE = 1 << 20


def downloads_of(crawl: Crawl[Any], home: Path) -> list[Download]:
    offered: list[Download] = ["jsonl", "csv"]
    if "junit" in view_of(crawl, "jsonl").formats:
        offered.append("junit")
    if type(crawl).report is not Crawl.report:
        offered.append("html")
    if isinstance(crawl, Mirror) and _lies_in(crawl.out, home / "mirrors"):
        offered.append("zip")
    if isinstance(crawl, Mirror) and crawl.warc and _lies_in(crawl.warc, home / "archives"):
        offered.append("warc")
    return offered


@routes.add("GET", "/jobs/{job}/download/{form}", "jobs")
def download(context: Shared, job: str, form: Download) -> Response:
    """The results, the HTML report, or a mirror's files."""
    client = context.client
    crawl = client.request(job)
    if form not in downloads_of(crawl, client.home):
        raise UsageError(f"job {job} has no {form} download")
    name = f"{crawl.kind}-{job}.{'xml' if form == 'junit' else form}"
    if isinstance(crawl, Mirror) and form == "warc":
        return FileResponse(str(crawl.warc), filename=Path(str(crawl.warc)).name, media_type="application/gzip")
    if isinstance(crawl, Mirror) and form == "zip":
        return attachment(name, _zipped(Path(crawl.out)))
    if form == "html":
        return attachment(name, [client.report(job).encode()])
    view = view_of(crawl, form)
    return attachment(name, in_pieces(view.document(form, view.ordered(client.results(job)))))


def attachment(name: str, pieces: Iterable[bytes]) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return StreamingResponse(pieces, media_type="application/octet-stream", headers=headers)


def in_pieces(lines: Iterable[str]) -> Iterator[bytes]:
    """Each piece costs a trip to another thread, so lines go in hundreds."""
    remaining = iter(lines)
    while some := list(islice(remaining, 500)):
        yield "".join(some).encode()


def _lies_in(path: str | Path, folder: Path) -> bool:
    return Path(path).exists() and Path(path).resolve().is_relative_to(folder)


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drained(self) -> bytes:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces)


def _zipped(folder: Path) -> Iterator[bytes]:
    outlet = _Outlet()
    with ZipFile(outlet, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if name != ".webhunter"]
            for path in (path for name in names if not (path := Path(parent, name)).is_symlink()):
                inside = str(path.relative_to(folder.parent))
                with path.open("rb") as file, archive.open(inside, "w", force_zip64=True) as entry:
                    while piece := file.read(_PIECE):
                        entry.write(piece)
                        yield outlet.drained()
    yield outlet.drained()

"""A folder of documents in place of a site. Only a seed leads here: a link to `file:` is never followed."""

import mimetypes
import os
import stat
from pathlib import Path
from urllib.parse import unquote_to_bytes

from urllib3 import HTTPHeaderDict

from crawler.web.fetch import Request, Response
from crawler.web.outcomes import Outcome
from crawler.web.urls import target_of

LISTING = "inode/directory"
_SNIFFED_BYTES = 4096


def read_local(request: Request) -> Response:
    """A folder reads as the URLs of its entries, one a line, without hidden files and symbolic links."""
    path = Path(os.fsdecode(unquote_to_bytes(target_of(request.url))))
    response = Response(request.url, Outcome.FETCHED)
    try:
        facts = path.lstat()
        if stat.S_ISDIR(facts.st_mode):
            entries = sorted(entry for entry in path.iterdir() if entry.name[0] != "." and not entry.is_symlink())
            response.headers = HTTPHeaderDict({"Content-Type": LISTING})
            response.body = "\n".join(entry.as_uri() + "/" * entry.is_dir() for entry in entries).encode()
        elif stat.S_ISREG(facts.st_mode):
            _read_file(path, request, response)
        else:
            response.outcome, response.detail = Outcome.UNREADABLE, "not a regular file"
    except OSError as error:
        outcomes = {FileNotFoundError: Outcome.NOT_FOUND, PermissionError: Outcome.FORBIDDEN}
        response.outcome, response.detail = outcomes.get(type(error), Outcome.UNREADABLE), error.strerror or ""
    return response


def _read_file(path: Path, request: Request, response: Response) -> None:
    with path.open("rb") as file:
        opening = file.read(_SNIFFED_BYTES)
        media_type = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        is_text = b"\0" not in opening or media_type.startswith("text/")
        if is_text and not media_type.endswith(("html", "html+xml", "pdf")) and not media_type.startswith("image/"):
            media_type = "text/plain"
        response.headers = HTTPHeaderDict({"Content-Type": media_type})
        if not request.reads(media_type):
            response.outcome, response.detail = Outcome.UNWANTED_CONTENT, media_type
        elif path.stat().st_size > request.max_bytes:
            response.outcome, response.detail = Outcome.TOO_LARGE, f"over {request.max_bytes:,} bytes"
        else:
            response.body = opening + file.read(request.max_bytes)

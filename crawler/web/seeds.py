"""Starting points, as people type them and as they save lists of them."""

import csv
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from ada_url import URL
from w3lib.encoding import html_to_unicode

from crawler.errors import UsageError
from crawler.web.addresses import is_address
from crawler.web.urls import host_of, is_web, resolve

MAX_SEEDS = 100_000
MAX_LIST_BYTES = 32 * 1024 * 1024
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"\[[0-9a-f:]+\]|[\w-]+(?:\.[\w-]+)*\.?")
_WRITTEN_OUT = re.compile(r"https?://", re.IGNORECASE)
_BARE_ADDRESS = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|\d+(?:\.\d+){3}|localhost|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE
)
_URL_COLUMN = re.compile(r"\b(?:urls?|seeds?|links?|sites?|websites?|domains?|address(?:es)?)\b", re.IGNORECASE)


class Seed(NamedTuple):
    url: str
    guessed_https: bool = False
    login: str = ""
    """`user:password`, percent-encoded, when the seed was written with them."""


def parse_seed(typed: str) -> Seed:
    text = typed.strip().strip("<>\"'")
    shown = re.sub(r"[^/@]*:[^/@]*@", "", text)[:200]
    bare = not _SCHEME.match(text)
    url = resolve("about:blank", "http://" + text.removeprefix("//") if bare else text)
    if url and not is_web(url):
        raise UsageError(f"the seed {shown!r} is not an http or https address")
    if not url or not _HOST.fullmatch(host_of(url)) or (bare and not _BARE_ADDRESS.fullmatch(text.removeprefix("//"))):
        raise UsageError(f"the seed {shown!r} is not a web address, such as example.com or https://example.com/docs/")
    if bare:
        host = host_of(url)
        # Addresses, localhost and odd ports are nearly always development servers, which speak plain HTTP.
        if is_address(host) or host == "localhost" or url.split("/")[2].removesuffix(":443") != host:
            return Seed(url)
        return Seed(resolve(url, "https" + url[4:]) or url, guessed_https=True)
    parts = URL(text)
    return Seed(url, login=f"{parts.username}:{parts.password}" if parts.username else "")


def local_seed(typed: str) -> Seed | None:
    """The folder or file that a seed names, if it is a path. `example.com` is a site even beside a folder so named."""
    written_as_path = typed.startswith(("file:", "/", ".", "~")) and not typed.startswith("//")
    name = os.fsdecode(unquote_to_bytes(urlsplit(typed).path)) if typed.startswith("file:") else typed
    if not written_as_path and (_SCHEME.match(typed) or _BARE_ADDRESS.fullmatch(typed) or not os.path.isdir(name)):  # noqa: PTH112
        return None
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, RuntimeError, ValueError):
        raise UsageError(f"the seed {typed!r} is a path, and there is no such folder or file") from None
    return Seed(path.as_uri().rstrip("/") + "/" if path.is_dir() and path.name else path.as_uri())


def read_seed_list(content: bytes, name: str) -> list[str]:
    """The addresses in a plain list or a spreadsheet's export. Titles and headers above the first are passed over."""
    if len(content) > MAX_LIST_BYTES:
        raise UsageError(f"{name} is larger than {MAX_LIST_BYTES >> 20} MB")
    seeds: list[str] = []
    column = None
    for number, line in enumerate(html_to_unicode("text/plain", content)[1].splitlines(), 1):
        cells = _cells(line)
        if not any(cells) or line.lstrip(' \t"').startswith("#"):
            continue
        candidates = cells[column : column + 1] if column is not None else cells
        words = [word for cell in candidates for word in cell.strip("<>'").split()]
        found = [word for word in words if _WRITTEN_OUT.match(word)]
        found = found or [cell for cell in candidates if _BARE_ADDRESS.fullmatch(cell)]
        if found:
            try:
                for seed in found:
                    parse_seed(seed)
            except UsageError as error:
                raise UsageError(f"{name}, line {number}: {error}") from None
            seeds += found
        elif (seeds and any(candidates)) or "://" in line:
            raise UsageError(f"{name}, line {number}: {line.strip()[:80]!r} holds no web address")
        elif not seeds:
            named = [index for index, cell in enumerate(cells) if _URL_COLUMN.search(cell)]
            column = named[0] if len(named) == 1 and sum(map(bool, cells)) > 1 else None
    if not seeds:
        raise UsageError(f"{name} holds no web address")
    return seeds


def _cells(line: str) -> list[str]:
    line = re.sub(r"\s+#.*", "", line).strip(" \N{NO-BREAK SPACE}")[:65_536]
    delimiter = max("\t;,|", key=line.count)
    # A URL may hold commas and semicolons of its own. In a list of one column, they separate nothing.
    if _WRITTEN_OUT.match(line) and delimiter != "\t" and len(_WRITTEN_OUT.findall(line)) == 1 and " " not in line:
        return [line.rstrip(";,")]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]

"""Starting points, as people type them."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from ada_url import URL

from crawler.errors import UsageError
from crawler.web.addresses import is_address
from crawler.web.urls import host_of, is_web, resolve

MAX_SEEDS = 100_000
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST = re.compile(r"\[[0-9a-f:]+\]|[\w-]+(?:\.[\w-]+)*\.?")
BARE_ADDRESS = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|\d+(?:\.\d+){3}|localhost|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE
)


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
    if not url or not _HOST.fullmatch(host_of(url)) or (bare and not BARE_ADDRESS.fullmatch(text.removeprefix("//"))):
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
    if not written_as_path:
        if _SCHEME.match(typed) or not os.path.exists(name):  # noqa: PTH110 - Path.exists raises on a long name
            return None
        if BARE_ADDRESS.fullmatch(typed) and Path(name).is_dir():
            return None
        if BARE_ADDRESS.fullmatch(typed):
            raise UsageError(
                f"{typed} is a file here and could be a site; write ./{typed}, https://{typed} or --seeds {typed}"
            )
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, RuntimeError, ValueError):
        raise UsageError(f"the seed {typed!r} is a path, and there is no such folder or file") from None
    return Seed(path.as_uri().rstrip("/") + "/" if path.is_dir() and path.name else path.as_uri())

"""The file that a URL is saved as, and the way from one saved file to another. Paths here are relative."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b
from mimetypes import MimeTypes
from urllib.parse import quote, unquote

from crawler.web.urls import canonical

MAX_NAME_BYTES = 120
MAX_FOLDER_BYTES = 600

_RESERVED = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffd]|[. ]$|^[ -]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_EXTENSION = re.compile(r"(?<=.)\.[A-Za-z0-9]{1,10}$")
# Python's own table. The system's differs from one worker to the next.
_TYPES = MimeTypes()
for _type, _extension in (
    ("application/xhtml+xml", ".xhtml"),
    ("application/javascript", ".js"),
    ("application/gzip", ".gz"),
    ("image/webp", ".webp"),
    ("font/woff", ".woff"),
    ("font/woff2", ".woff2"),
    ("font/ttf", ".ttf"),
):
    _TYPES.add_type(_type, _extension)
# From disk, a browser knows these by their extensions alone.
_STRICT_TYPES = ("text/html", "application/xhtml+xml", "text/css", "image/svg+xml")
# These name the program that made a file, and say nothing of the file.
_PROGRAMS = (".php", ".asp", ".aspx", ".ashx", ".jsp", ".cfm", ".cgi", ".do")


def type_by_name(name: str) -> str:
    return _TYPES.types_map[True].get(_split(name)[1].lower(), "")


def extensions_of(media_type: str) -> list[str]:
    return [extension[1:] for extension in _TYPES.guess_all_extensions(media_type)]


def natural_name(url: str, media_type: str | None = None) -> str:
    """The name that a URL gets unless another has it. With no media type, the likeliest one is assumed."""
    address, _, query = canonical(url).partition("?")
    host, *folders, name = address.split("/")[2:]
    folder = "/".join([_safe(host.lstrip(".")), *(_shortened(_safe(each), "") for each in folders)])
    if len(folder.encode()) > MAX_FOLDER_BYTES:
        folder = f"{folder.partition('/')[0]}/deep~{mark(folder)}"
    name = _safe(name) if name else "index"
    named_type = type_by_name(name)
    media_type = (named_type or "text/html") if media_type is None else media_type
    is_untyped = _split(name)[1].lower() in ("", *_PROGRAMS)
    misleads = media_type in _STRICT_TYPES or named_type in _STRICT_TYPES or is_untyped
    if named_type != media_type and misleads and media_type not in ("", "application/octet-stream"):
        name += _TYPES.guess_extension(media_type) or ".bin"
    stem, extension = _split(name)
    return f"{folder}/{_shortened(stem + f'~{mark(query)}' * bool(query), extension)}"


def with_mark(name: str, reason: str) -> str:
    """Another name for a file or folder whose own is taken."""
    stem, extension = _split(name)
    return f"{stem}~{mark(reason)}{extension}"


def folded(path: str) -> str:
    """What the least discerning file system takes a name to be."""
    return unicodedata.normalize("NFKD", path).casefold()


def mark(text: str) -> str:
    return blake2b(text.encode(), digest_size=4).hexdigest()


@lru_cache(maxsize=32_768)
def href_between(folder: str, file: str) -> str:
    here, there = folder.split("/"), file.split("/")
    shared = 0
    while shared < min(len(here), len(there) - 1) and here[shared] == there[shared]:
        shared += 1
    return quote("../" * (len(here) - shared) + "/".join(there[shared:]))


def live_href(url: str) -> str:
    return url.replace("'", "%27").replace('"', "%22")


def _safe(segment: str) -> str:
    name = _RESERVED.sub("_", unicodedata.normalize("NFC", unquote(segment)))
    return f"_{name}" if not name or _DEVICE.match(name) else name


def _split(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name[-12:])
    return (name[: -len(found[0])], found[0]) if found else (name, "")


def _shortened(stem: str, extension: str) -> str:
    if len(stem.encode()) > MAX_NAME_BYTES:
        stem = f"{stem.encode()[: MAX_NAME_BYTES - 9].decode(errors='ignore')}~{mark(stem)}"
    return stem + extension

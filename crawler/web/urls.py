"""URLs as browsers read them (WHATWG), and the rule for when two of them are the same page.

Every function but `resolve` takes a URL that `resolve` returned, so plain slicing is enough to take it apart.
"""

import re
from base64 import b64encode
from functools import lru_cache
from hashlib import blake2b
from string import ascii_letters, digits
from urllib.parse import quote

from ada_url import join_url

_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*", re.IGNORECASE)
# `sid` and `session_id` also name stories and conference sessions, so only a token-like value counts.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi"
    r"|mkt_tok|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|sessionid)(?:=.*)?"
    r"|(?:sid|session_id|sessid)=[0-9a-z]{16,}",
    re.IGNORECASE,
)


def resolve(base: str, href: str) -> str | None:
    """The absolute URL without its fragment or credentials; None when `href` is malformed."""
    try:
        url = join_url(base, href).partition("#")[0]
    except ValueError:
        return None
    if "@" in url and is_web(url):
        scheme, _, authority, path = url.split("/", 3)
        return f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    return url


_resolve_cached = lru_cache(maxsize=32_768)(resolve)


def resolve_from(base: str, directory: str, href: str, encoding: str) -> str | None:
    """`resolve` for a link on a page. Given the base's directory too, sibling pages share a cache."""
    if not href.isascii() and not encoding.startswith("utf"):
        # A browser sends a path in UTF-8, but a query in its page's encoding.
        path, mark, query = href.partition("?")
        href = path + mark + _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return resolve(base, href) if href[:1] <= " " or href[0] in "?#" else _resolve_cached(directory, href)


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def origin_of(url: str) -> str:
    return url[: url.index("/", url.index("//") + 2)]


def host_of(url: str) -> str:
    """The host without its port. An IPv6 address keeps its brackets."""
    authority = url.split("/", 3)[2]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def target_of(url: str) -> str:
    """The path and query, as they go on the request line."""
    return url[len(origin_of(url)) :]


def path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def directory_of(url: str) -> str:
    address = url.partition("?")[0]
    return address[: address.rindex("/") + 1]


def extension_of(url: str) -> str:
    _, dot, extension = url.partition("?")[0].rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def canonical(url: str) -> str:
    """The spelling under which a URL is deduped. It is never requested: servers get the URL as linked."""
    if "%" in url:
        url = _ESCAPE.sub(_normal_escape, url)
    address, _, query = url.partition("?")
    if ";" in address:
        address = _PATH_SESSION.sub("", address)
    kept = [parameter for parameter in query.split("&") if parameter and not _NOISE_PARAMETER.fullmatch(parameter)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def _normal_escape(escape: re.Match[str]) -> str:
    """RFC 3986, 6.2.2: unreserved characters stand for themselves, and hex digits are upper case."""
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def digest(text: str) -> str:
    """72 bits in 12 characters, the most that fits Redis's smallest allocation."""
    return b64encode(blake2b(text.encode(), digest_size=9).digest()).decode()


@lru_cache(maxsize=16_384)
def fingerprint(url: str) -> str:
    return digest(canonical(url))

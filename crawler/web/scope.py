"""Which URLs belong to a job."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

import regex

from crawler.errors import UsageError
from crawler.web.addresses import is_address
from crawler.web.outcomes import Skip
from crawler.web.urls import canonical, directory_of, host_of, is_web

if TYPE_CHECKING:
    from tldextract import TLDExtract

Reach = Literal["dir", "host", "site", "web"]
_PATTERN_SECONDS = 0.1


class Scope:
    def __init__(
        self, reach: Reach, roots: Sequence[str], include: Sequence[str], exclude: Sequence[str], fenced: bool = False
    ) -> None:
        """With `fenced`, nothing outside the first roots' hosts may be asked, however the scope widens."""
        self._reach = reach
        self._fence = set(map(_authority, roots)) if fenced else None
        self._territories: dict[str, set[str]] = {}
        self._endings: set[str] = set()
        self.widen(roots)
        self._include = [url_pattern(pattern) for pattern in include]
        self._exclude = [url_pattern(pattern) for pattern in exclude]

    def widen(self, roots: Iterable[str]) -> bool:
        """Returns whether any of the roots lay outside."""
        widened = False
        for root in filter(is_web, roots):
            name, territory = root.partition("://")[2], _TERRITORY[self._reach](root)
            self._endings.add(_ending(root))
            widened |= territory not in self._territories
            self._territories.setdefault(territory, set()).add(name)
            # /docs looked like a file at the top, until it redirected to /docs/.
            above = _TERRITORY[self._reach](root[:-1]) if self._reach == "dir" and name.count("/") > 1 else ""
            if name.endswith("/") and name[:-1] in self._territories.get(above, ()):
                self._territories[above].discard(name[:-1])
                if not self._territories[above]:
                    del self._territories[above]
        return widened

    def refusal(self, url: str) -> Skip | None:
        if not is_web(url):
            return Skip.NOT_HTTP
        if not self._within_reach(url):
            return Skip.OUT_OF_SCOPE
        return self.prohibition(url) or (None if self.includes(url) else Skip.EXCLUDED)

    def prohibition(self, url: str) -> Skip | None:
        """What holds even for a URL that need not be in scope, such as a seed's redirect or a page's image."""
        if not is_web(url):
            return Skip.NOT_HTTP
        if self.fences_out(url):
            return Skip.OUT_OF_SCOPE
        return Skip.EXCLUDED if self.excludes(url) else None

    def fences_out(self, url: str) -> bool:
        return self._fence is not None and _authority(url) not in self._fence

    def includes(self, url: str) -> bool:
        return not self._include or _any_matches(self._include, url)

    def excludes(self, url: str) -> bool:
        return bool(self._exclude) and _any_matches(self._exclude, url)

    def _within_reach(self, url: str) -> bool:
        if self._reach != "web" and _ending(url) not in self._endings:
            return False
        territory = _TERRITORY[self._reach](url)
        while territory not in self._territories:
            if self._reach != "dir" or not territory:
                return False
            territory = territory[: territory.rfind("/", 0, -1) + 1]
        return True


def site_of(url: str) -> str:
    """The registrable domain. An address or a bare name has none, so there each port is a site."""
    host = host_of(url)
    return _authority(url) if is_address(host) or "." not in host else _registrable_domain(host)


def url_pattern(pattern: str) -> regex.Pattern[str]:
    """Text that may stand anywhere in a URL, with `*` for anything and `^`, `$` for its ends; or `re:` and a regex."""
    if pattern.startswith("re:"):
        source = pattern[3:]
    elif "\\" in pattern or "|" in pattern or ".*" in pattern.removesuffix("*"):
        raise UsageError(f"the pattern {pattern!r} looks like a regular expression; write it as 're:{pattern}'")
    else:
        pieces = pattern.removeprefix("^").removesuffix("$").split("*")
        source = "^" * pattern.startswith("^") + ".*".join(map(regex.escape, pieces)) + "$" * pattern.endswith("$")
    if not source:
        raise UsageError("an include or exclude pattern is empty")
    try:
        return regex.compile(source)
    except regex.error as error:
        raise UsageError(f"the pattern {pattern!r} is not a regular expression: {error}") from None


def _any_matches(patterns: Sequence[regex.Pattern[str]], url: str) -> bool:
    spellings = {url, unquote(url)}
    return any(pattern.search(text, timeout=_PATTERN_SECONDS) for pattern in patterns for text in spellings)


def _ending(url: str) -> str:
    """The last two labels of the host. They rule out most links without a look at the list of public suffixes."""
    return ".".join(host_of(url).rstrip(".").rsplit(".", 2)[-2:])


def _authority(url: str) -> str:
    return url.split("/", 3)[2]


@lru_cache(maxsize=4096)
def _registrable_domain(host: str) -> str:
    return _public_suffixes()(host).top_domain_under_public_suffix or ".".join(host.rstrip(".").split(".")[-2:])


@cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


_TERRITORY: dict[Reach, Callable[[str], str]] = {
    "dir": lambda url: directory_of(canonical(url)).partition("://")[2],
    "host": _authority,
    "site": site_of,
    "web": lambda url: "",
}

"""What a site asks of robots: robots.txt (RFC 9309), meta robots and X-Robots-Tag."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from protego import Protego

AGENT = "WebHunter"
MAX_BYTES = 512 * 1024
MAX_REDIRECTS = 5
MAX_CRAWL_DELAY = 890
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


class Rules:
    def __init__(self, text: str, agent: str = AGENT) -> None:
        self._parsed = Protego.parse(text)
        self._agent = agent
        self._empty = not text
        asked = max(self._parsed.crawl_delay(agent) or 0.0, 0.0)
        self.too_slow = asked > MAX_CRAWL_DELAY
        """A site that asks for more is left alone altogether."""
        self.crawl_delay = 0.0 if self.too_slow else asked
        self.sitemaps = list(self._parsed.sitemaps)

    def allow(self, url: str) -> bool:
        return self._empty or bool(self._parsed.can_fetch(url, self._agent))


def robots_text(body: bytes) -> str:
    """Protego would take a byte order mark, whole or not, for part of the first line. A cut line is dropped."""
    if len(body) > MAX_BYTES:
        body = body[:MAX_BYTES].rpartition(b"\n")[0]
    return body.decode("utf-8-sig", errors="replace").lstrip("\N{REPLACEMENT CHARACTER}")


class Directives(NamedTuple):
    noindex: bool
    nofollow: bool


def directives(values: Iterable[str]) -> Directives:
    """From meta contents and header values. A header value may open with the name of the robot that it is for."""
    found: set[str] = set()
    for value in values:
        addressee, colon, rest = value.lower().partition(":")
        if colon and "," not in addressee and addressee.strip() not in _DIRECTIVES_WITH_VALUES:
            value = rest if addressee.strip() == AGENT.lower() else ""
        found.update(re.split(r"[\s,;]+", re.sub(r":\s*", ":", value.lower())))
    return Directives(bool(found & {"noindex", "none"}), bool(found & {"nofollow", "none"}))

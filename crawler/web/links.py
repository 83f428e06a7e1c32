"""The links on a page. A page has hundreds and most are already known, so all but the URL is worked out on demand."""

import re
from collections.abc import Sequence

from lxml.etree import _Element as Element

from crawler.web.urls import directory_of, resolve_from

ANCHOR_LENGTH = 120
CONTEXT_LENGTH = 300
_BLOCKS = ("p", "li", "td", "th", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "div")
REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(["']?)(.+?)\1\s*$""", re.IGNORECASE | re.DOTALL)


class Link:
    """One target, with every element on the page that points at it. A sitemap's link has no elements."""

    __slots__ = ("_anchor", "elements", "url")

    def __init__(self, url: str, elements: Sequence[Element] = (), anchor: str | None = None) -> None:
        self.url = url
        self.elements = list(elements)
        self._anchor = anchor

    @property
    def anchor(self) -> str:
        if self._anchor is None:
            self._anchor = next(filter(None, map(anchor_text, self.elements)), "")
        return self._anchor

    @property
    def nofollow(self) -> bool:
        """True only if no element on the page vouches for the target."""
        for element in self.elements:
            if "nofollow" not in element.get("rel", "").lower():
                return False
        return bool(self.elements)


def anchor_text(element: Element) -> str:
    text = "".join(element.itertext()) if len(element) else element.text or ""
    if not text.strip():
        labelled = (part.get(name) for part in element.iter("*") for name in ("alt", "aria-label", "title"))
        text = next(filter(None, labelled), "")
    return " ".join(text[: 4 * ANCHOR_LENGTH].split())[:ANCHOR_LENGTH]


def nearby_text(element: Element) -> str:
    """The start of the paragraph, list item or cell that holds the link."""
    text = ""
    for piece in next(element.iterancestors(*_BLOCKS), element).itertext():
        text += piece
        if len(text) >= CONTEXT_LENGTH:
            break
    return text[:CONTEXT_LENGTH]


def find_links(
    anchors: Sequence[Element], frames_and_metas: Sequence[Element], base: str, encoding: str
) -> tuple[list[Link], list[str]]:
    """The links in document order, one for each target, and the hrefs that are not URLs."""
    by_href: dict[str, list[Element]] = {}
    for element in anchors:
        href = element.get("href")
        if href is not None:
            by_href.setdefault(href.partition("#")[0], []).append(element)
    for element in frames_and_metas:
        href = _refresh_target(element) if element.tag == "meta" else element.get("src")
        if href:
            by_href.setdefault(href, []).append(element)

    links: dict[str, Link] = {}
    malformed = []
    directory = directory_of(base)
    for href, elements in by_href.items():
        url = resolve_from(base, directory, href, encoding)
        if url is None:
            malformed.append(href)
        elif url in links:
            links[url].elements += elements
        else:
            links[url] = Link(url, elements)
    return list(links.values()), malformed


def _refresh_target(meta: Element) -> str | None:
    if meta.get("http-equiv", "").lower() != "refresh":
        return None
    refresh = REFRESH.match(meta.get("content", "")[:4096])
    return refresh[2] if refresh else None

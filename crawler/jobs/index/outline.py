"""Where a page stands among others: its links, its parent and its canonical address. Path hunts read it too."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any

import msgspec
from lxml import etree

from crawler.jobs.visit import MAX_LINKS, Visit
from crawler.web.links import Link
from crawler.web.outcomes import Skip
from crawler.web.page import Page
from crawler.web.urls import canonical, fingerprint, is_web, resolve

_navigation_roles: Any = etree.XPath("descendant::*/@role[. = 'navigation']/..")
_trails: Any = etree.XPath(
    "(descendant::*/@class | descendant::*/@id | descendant::*/@aria-label | descendant::*/@itemtype)"
    "[contains(., 'readcrumb')]/.."
)


class Outline(msgspec.Struct, array_like=True):
    title: str
    digest: int
    """Of the text. It is 0 for a page that asks not to be indexed."""
    is_html: bool
    links: list[str]
    anchors: list[str]
    in_menus: list[int]
    """The positions of the links that stand only in navigation elements."""
    up: str
    canonical: str


def outline_of(visit: Visit, page: Page, links: Sequence[Link], noindex: bool) -> Outline:
    """Also queues the canonical page. Call it after `open_links`, which finds the traps."""
    traps = set(visit.report.skipped.get(Skip.TRAP, ()))
    kept = [
        link
        for link in links[:MAX_LINKS]
        if is_web(link.url) and not link.nofollow and not (traps and fingerprint(link.url) in traps)
    ]
    menus = chain(page.root.iter("nav"), _navigation_roles(page.root) if "navigation" in page.markup else ())
    in_menu = {element for menu in menus for element in menu.iter("a")}
    preferred = _other_page(page, chain(_in_link_header(visit), _related(page, "canonical")))
    if preferred and visit.bounds.refusal(preferred):
        preferred = ""
    elif preferred:
        visit.require(preferred, visit.lease.depth + 1, beside=True)
    ups = chain(_related(page, "up"), _marked_up(kept), _breadcrumbs(page))
    return Outline(
        "" if noindex else page.title,
        0 if noindex else number_for((page.text or page.url).encode()),
        visit.response.media_type in ("", "text/html", "application/xhtml+xml"),
        [link.url for link in kept],
        [link.anchor for link in kept],
        [position for position, link in enumerate(kept) if in_menu.issuperset(link.elements)] if in_menu else [],
        _other_page(page, ups),
        preferred,
    )


def number_for(data: bytes) -> int:
    """A digest that fits SQLite's integers and is never 0."""
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True) | 1


def _other_page(page: Page, hrefs: Iterator[str]) -> str:
    for href in hrefs:
        url = resolve(page.base, href)
        if url and is_web(url) and canonical(url) != canonical(page.url):
            return url
    return ""


def _related(page: Page, relation: str) -> Iterator[str]:
    """Only the head counts: a comment in the body must not be able to give the page away."""
    for element in page.root.iterfind("head/link"):
        if relation in element.get("rel", "").lower().split():
            yield element.get("href", "")


def _in_link_header(visit: Visit) -> Iterator[str]:
    from requests.utils import parse_header_links

    for link in parse_header_links(visit.response.headers.get("Link", "")):
        if "canonical" in link.get("rel", "").lower().split():
            yield link["url"]


def _marked_up(links: Sequence[Link]) -> Iterator[str]:
    """DocBook, Sphinx and Texinfo mark the link to the parent with the access key U."""
    for link in links:
        for element in link.elements[:4]:
            if element.get("accesskey") in ("u", "U") or "up" in element.get("rel", "").lower().split():
                yield link.url


def _breadcrumbs(page: Page) -> Iterator[str]:
    """The nearest first."""
    if "readcrumb" not in page.markup:
        return
    marked = [element for element in _trails(page.root) if element.tag not in ("html", "body", "main", "article")]
    trails = (trail for trail in marked if next(trail.iter("a", "h1"), None) is not None)
    for trail in trails:
        # A wrapper of the whole page may be named for the trail that it holds.
        if trail.find(".//h1") is None:
            whole = trail.getparent() if trail.tag in ("a", "li") else trail
            yield from reversed([anchor.get("href", "") for anchor in whole.iter("a")])
            return

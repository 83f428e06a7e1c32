"""Finds what a page says can be asked of its site."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlencode

from lxml.etree import _Element as Element

from crawler.jobs.hunt.seeders.leads import Lead, Source
from crawler.web.page import Page
from crawler.web.urls import origin_of, resolve

MAX_SITEMAPS = 20
_SPHINX_SCRIPT = re.compile(r"(.*?)_static/(?:documentation_options|doctools)\.js")
_MKDOCS_SCRIPT = re.compile(r"(.*?)(?:search/main\.js|assets/javascripts/bundle\.[\w.]*js)")
_SEARCH_FIELDS = frozenset(
    {"q", "s", "query", "search", "keys", "keyword", "keywords", "term", "terms", "search_query"}
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


def search_index(page: Page) -> Lead | None:
    for script in page.scripts:
        if sphinx := _SPHINX_SCRIPT.match(script):
            in_folders = any(link.get("href", "").endswith("search/") for link in _head_links(page, "search"))
            return _lead(page, sphinx[1] + "searchindex.js", Source.SPHINX_FOLDERS if in_folders else Source.SPHINX)
        if mkdocs := _MKDOCS_SCRIPT.match(script):
            return _lead(page, mkdocs[1] + "search/search_index.json", Source.MKDOCS)
    return None


def advertised(page: Page, sitemaps: Sequence[str], words: str, has_index: bool) -> list[Lead]:
    """The most promising first. A site with a static index has a search page that works only in a browser."""
    descriptions = [link for link in _head_links(page, "search") if "opensearch" in link.get("type", "")]
    searches = [_lead(page, address, Source.SEARCH) for address in _search_forms(page, words)]
    searches += [_lead(page, link.get("href", ""), Source.OPENSEARCH) for link in descriptions]
    listed = [*sitemaps, *(link.get("href", "") for link in _head_links(page, "sitemap"))]
    feeds = [link for link in _head_links(page, "alternate") if link.get("type", "").lower() in _FEED_TYPES]
    leads = [
        *searches[: bool(words) and not has_index],
        *(_lead(page, address, Source.SITEMAP) for address in listed[:MAX_SITEMAPS]),
        *(_lead(page, link.get("href", ""), Source.FEED) for link in feeds[:1]),
    ]
    return [lead for lead in leads if lead]


def customary(page: Page, sitemaps: Sequence[str]) -> list[Lead]:
    """Files that a site may have without saying so."""
    origin = origin_of(page.url)
    sitemap = [] if sitemaps else [Lead(f"{origin}/sitemap.xml", "sitemap", source=Source.SITEMAP)]
    return [*sitemap, Lead(f"{origin}/llms.txt", "llms.txt", source=Source.LLMS)]


def _search_forms(page: Page, words: str) -> Iterator[str]:
    """Only a GET form with one text box that is plainly for searching: no other form is safe to send."""
    for form in page.root.iter("form"):
        inputs = [(field.get("type", "text").lower(), field) for field in form.iter("input") if field.get("name")]
        boxes = [field for kind, field in inputs if kind not in ("hidden", "submit", "image", "radio", "checkbox")]
        if form.get("method", "get").lower() != "get" or len(boxes) != 1:
            continue
        box_type, name = boxes[0].get("type", "text").lower(), boxes[0].get("name", "")
        purpose = " ".join(form.get(attribute, "") for attribute in ("role", "action", "id", "class")).lower()
        if box_type == "search" or (box_type == "text" and (name.lower() in _SEARCH_FIELDS or "search" in purpose)):
            fields = [(field.get("name", ""), field.get("value", "")) for kind, field in inputs if kind == "hidden"]
            action = form.get("action", "").partition("#")[0].partition("?")[0] or page.url.partition("?")[0]
            yield f"{action}?{urlencode([*fields, (name, words)], quote_via=quote)}"


def _head_links(page: Page, relation: str) -> list[Element]:
    return [link for link in page.root.iter("link") if relation in link.get("rel", "").lower().split()]


def _lead(page: Page, href: str, source: Source) -> Lead | None:
    url = resolve(page.base, href) if href else None
    return Lead(url, source.replace("-", " "), source=source) if url else None

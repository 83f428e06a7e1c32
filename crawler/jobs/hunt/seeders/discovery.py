"""Finds what a page says can be asked of its site."""

import re
from collections.abc import Sequence

from lxml.etree import _Element as Element

from crawler.jobs.hunt.seeders.leads import Lead, Source
from crawler.web.page import Page
from crawler.web.site_search import opensearch_descriptions, search_forms
from crawler.web.urls import origin_of, resolve

MAX_SITEMAPS = 20
_SPHINX_SCRIPT = re.compile(r"(.*?)_static/(?:documentation_options|doctools)\.js")
_MKDOCS_SCRIPT = re.compile(r"(.*?)(?:search/main\.js|assets/javascripts/bundle\.[\w.]*js)")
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
    searches = [_lead(page, search.url, Source.SEARCH) for search in search_forms(page, words) if search.form is None]
    searches += [_lead(page, url, Source.OPENSEARCH) for url in opensearch_descriptions(page)]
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


def _head_links(page: Page, relation: str) -> list[Element]:
    return [link for link in page.root.iter("link") if relation in link.get("rel", "").lower().split()]


def _lead(page: Page, href: str, source: Source) -> Lead | None:
    url = resolve(page.base, href) if href else None
    return Lead(url, source.replace("-", " "), source=source) if url else None

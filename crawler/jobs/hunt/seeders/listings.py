"""Reads the lists that sites and search services publish: sitemaps, feeds, llms.txt, OpenSearch and SearXNG."""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import islice

import msgspec
from lxml import etree

from crawler.jobs.hunt.seeders.leads import Lead, Source
from crawler.web.documents import text_of
from crawler.web.fetch import Response
from crawler.web.site_search import opensearch_searches, xml_root

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_SITEMAP_BYTES = 50 << 20
_MARKDOWN_LINK = re.compile(r"\[([^\]\n]{0,300})\]\(\s*([^)\s]{1,2048})\s*\)(?::([^\n]*))?")


class _SearxResult(msgspec.Struct):
    url: str = ""
    title: str | None = None


class _SearxAnswer(msgspec.Struct):
    results: list[_SearxResult]


def sitemap(response: Response) -> Iterator[Lead]:
    """An index, a list of URLs in XML or plain text, or a feed; any of them perhaps gzipped."""
    body = response.body
    if body.startswith(b"\x1f\x8b"):
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_SITEMAP_BYTES)
    root = xml_root(body)
    if root is None:
        lines = (line.strip() for line in body.decode("utf-8-sig", errors="replace").splitlines())
        entries = (Lead(line) for line in lines if line.startswith("http"))
    else:
        entries = (
            lead for entry in root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry") if (lead := _entry(entry))
        )
    return islice(entries, MAX_ENTRIES)


def llms(response: Response) -> Iterator[Lead]:
    for link in islice(_MARKDOWN_LINK.finditer(text_of(response)), MAX_ENTRIES):
        yield Lead(link[2], f"{link[1]} {link[3] or ''}")


def opensearch(response: Response, words: str) -> Iterator[Lead]:
    searches = (search for search in opensearch_searches(response, words) if search.form is None)
    return (Lead(search.url, "site search", source=Source.SEARCH) for search in islice(searches, 1))


def searxng(response: Response) -> list[Lead]:
    results = msgspec.json.decode(response.body, type=_SearxAnswer).results
    return [Lead(result.url, result.title or "") for result in results[:100]]


def _entry(entry: etree._Element) -> Lead | None:
    alternates = (link for link in entry.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
    address = entry.findtext("{*}loc") or next((link.get("href") or link.text for link in alternates), None)
    source = Source.SITEMAP if etree.QName(entry).localname == "sitemap" else None
    return Lead(address.strip(), entry.findtext("{*}title") or "", source=source) if address else None

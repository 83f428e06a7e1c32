"""Reads the lists that sites and search services publish: sitemaps, feeds, llms.txt, OpenSearch and SearXNG."""

import gzip
import io
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote

import msgspec
from lxml import etree

from crawler.jobs.hunt.seeders.leads import Lead, Source
from crawler.web.documents import text_of
from crawler.web.fetch import Response

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_SITEMAP_BYTES = 50 << 20
_MARKDOWN_LINK = re.compile(r"\[([^\]\n]{0,300})\]\(\s*([^)\s]{1,2048})\s*\)(?::([^\n]*))?")
_TEMPLATE_PARAMETER = re.compile(r"\{([^}]*)\}")
_OPENSEARCH_DEFAULTS = {"startPage": "1", "startIndex": "1", "inputEncoding": "UTF-8", "outputEncoding": "UTF-8"}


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
    root = _xml(body)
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
    root = _xml(response.body)
    values = {**_OPENSEARCH_DEFAULTS, "searchTerms": quote(words, safe="")}
    for address in () if root is None else root.iter("{*}Url"):
        if "html" in address.get("type", "") and address.get("method", "get").lower() == "get":
            parameters = "&".join(f"{each.get('name')}={each.get('value')}" for each in address.iter("{*}Param"))
            template = address.get("template", "") + f"?{parameters}" * bool(parameters)
            url = _TEMPLATE_PARAMETER.sub(lambda name: values.get(name[1], ""), template)
            yield Lead(url, "site search", source=Source.SEARCH)
            return


def searxng(response: Response) -> list[Lead]:
    results = msgspec.json.decode(response.body, type=_SearxAnswer).results
    return [Lead(result.url, result.title or "") for result in results[:100]]


def _entry(entry: etree._Element) -> Lead | None:
    alternates = (link for link in entry.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
    address = entry.findtext("{*}loc") or next((link.get("href") or link.text for link in alternates), None)
    source = Source.SITEMAP if etree.QName(entry).localname == "sitemap" else None
    return Lead(address.strip(), entry.findtext("{*}title") or "", source=source) if address else None


def _xml(body: bytes) -> etree._Element | None:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    return etree.fromstring(body.lstrip(), parser) if b"<" in body[:100] else None

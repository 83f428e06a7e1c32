"""What an index run makes of each page. All that can be done without the file is done here, on the workers."""

import zlib
from itertools import islice

import msgspec

from crawler.corpus.tokens import prepared
from crawler.jobs.index.outline import Outline, outline_of
from crawler.jobs.index.request import Index
from crawler.jobs.visit import Reader, Visit
from crawler.web.documents import UnreadableError, page_of
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.page import MAX_NESTING, Page
from crawler.web.robots import AGENT, directives
from crawler.web.text import plain

_HEADINGS = 60
_HEADING_LENGTH = 120


class Entry(msgspec.Struct, array_like=True):
    validators: str
    outline: Outline
    headings: str = ""
    packed_text: bytes = b""
    words: str = ""


class IndexReader(Reader[Index]):
    def read(self, visit: Visit) -> None:
        response, record = visit.response, visit.record
        if response.outcome is Outcome.UNWANTED_CONTENT:
            return
        try:
            page = page_of(response)
        except UnreadableError as error:
            record.outcome, record.detail, visit.report.read = Outcome.UNREADABLE, str(error), False
            return
        asked = directives([*response.headers.getlist("X-Robots-Tag"), *page.robots_directives(AGENT)])
        if page.too_deep:
            record.outcome, record.detail = (
                Outcome.TOO_NESTED,
                f"read only as far as its tags nest {MAX_NESTING:,} deep",
            )
        if asked.noindex:
            record.outcome = Outcome.NOINDEX
        links, malformed = page.links()
        for href in malformed:
            visit.skip(href, Skip.MALFORMED)
        if visit.lease.depth == 0:
            visit.widen_scope([link.url for link in links if link.elements[0].tag == "meta"])
        for link in visit.open_links(page, links, asked.nofollow):
            visit.follow(link, visit.lease.depth + 1)
        outline = outline_of(visit, page, () if asked.nofollow else links, asked.noindex)
        if outline.canonical:
            visit.follow(Link(outline.canonical), visit.lease.depth + 1)
        entry = Entry(response.validators, outline)
        if not asked.noindex:
            entry.headings, entry.words = prepared(_headings(page)), prepared(page.text)
            entry.packed_text = zlib.compress(page.text.encode(), 1)
        visit.send(entry)


def _headings(page: Page) -> str:
    found = islice(page.root.iter("h1", "h2", "h3"), _HEADINGS)
    return plain(" ".join("".join(heading.itertext())[:_HEADING_LENGTH] for heading in found))


READER = IndexReader

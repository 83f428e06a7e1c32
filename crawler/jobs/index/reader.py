"""What an index run makes of each page. All that can be done without the file is done here, on the workers."""

import zlib
from http import HTTPStatus
from itertools import islice

import msgspec

from crawler.corpus.tokens import prepared
from crawler.jobs.index.outline import Outline, outline_of
from crawler.jobs.index.request import Index
from crawler.jobs.reading import links_on, page_in, wishes_of
from crawler.jobs.visit import Reader, Visit
from crawler.web.outcomes import Outcome
from crawler.web.page import Page
from crawler.web.text import plain

_HEADINGS = 60
_HEADING_LENGTH = 120


class Entry(msgspec.Struct, array_like=True):
    validators: str
    in_rut: bool
    """Whether it continues a run of numbered pages that say nothing new."""
    outline: Outline
    headings: str = ""
    packed_text: bytes = b""
    words: str = ""


class IndexReader(Reader[Index]):
    def read(self, visit: Visit) -> None:
        response = visit.response
        # A waiting page, or no body at all, is a failure that must not replace what is known of the page.
        if response.status == HTTPStatus.ACCEPTED or not response.body:
            return
        if response.outcome is Outcome.UNWANTED_CONTENT or not (page := page_in(visit)):
            return
        asked, links = wishes_of(visit, page), links_on(visit, page)
        for link in visit.open_links(page, links, asked.nofollow):
            visit.follow(link, visit.lease.depth + 1)
        outline = outline_of(visit, page, () if asked.nofollow else links, asked.noindex)
        rut = visit.lease.extra.rut
        # A seed that refreshes to another site must be read on every run, to bring that site into scope.
        entry = Entry("" if visit.report.roots else visit.response.validators, bool(rut and rut[0]), outline)
        if not asked.noindex:
            entry.headings, entry.words = prepared(_headings(page)), prepared(page.text)
            entry.packed_text = zlib.compress(page.text.encode(), 1)
        visit.send(entry)


def _headings(page: Page) -> str:
    found = islice(page.root.iter("h1", "h2", "h3"), _HEADINGS)
    return plain(" ".join("".join(heading.itertext())[:_HEADING_LENGTH] for heading in found))


READER = IndexReader

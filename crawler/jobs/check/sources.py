"""Where on a page its faulty links stand: the line and the anchor text of each."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from crawler.jobs.check.request import Source
from crawler.web.links import ANCHOR_LENGTH, anchor_text
from crawler.web.markup import Placed
from crawler.web.page import Page
from crawler.web.references import Document, Mention
from crawler.web.uses import Use

_ANCHOR_END = re.compile(rb"</a[\s>]|<a[\s>]|\Z", re.IGNORECASE)
_ANCHOR_BYTES = 4000


def located(document: Document, urls: Container[str | None]) -> Iterator[tuple[Mention, int]]:
    """The references to these URLs, with their lines. None stands for the malformed ones."""
    line, counted_to = 1, 0
    for mention in sorted(document.mentions(to=urls), key=lambda mention: mention.offset):
        line, counted_to = line + document.body.count(b"\n", counted_to, mention.offset), mention.offset
        if mention.url in urls and mention.use is not Use.SERVICE:
            yield mention, line + mention.lines_further


def source_of(document: Document, mention: Mention, line: int) -> Source:
    return Source(document.url, line, _label(document, mention.placed) if mention.placed else "url()")


def _label(document: Document, placed: Placed) -> str:
    tag = placed.tag
    text = " ".join(document.text_of(tag.get(b"alt")).split())[:ANCHOR_LENGTH]
    if tag.name == b"a":
        inner = _ANCHOR_END.split(document.body[placed.end : placed.end + _ANCHOR_BYTES], maxsplit=1)[0]
        text = _text_in(inner.decode(document.encoding, "replace"))
    return text or f"<{tag.name.decode(errors='replace')[:20]}>"


@lru_cache(maxsize=1024)
def _text_in(markup: str) -> str:
    return anchor_text(Page("", f"<p>{markup}").root)

"""Where on a page its faulty links stand: the line and the anchor text of each."""

import re
from collections.abc import Container, Iterator

from crawler.jobs.check.request import Source
from crawler.web.links import anchor_text
from crawler.web.markup import Tag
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
    return Source(document.url, line, _label(document, mention.tag) if mention.tag else "url()")


def _label(document: Document, tag: Tag) -> str:
    text = " ".join(document.text_of(tag.get(b"alt")).split())[:120]
    if tag.name == b"a":
        inner = _ANCHOR_END.split(document.body[tag.end : tag.end + _ANCHOR_BYTES], maxsplit=1)[0]
        markup = inner.decode(document.encoding, "replace")
        text = anchor_text(Page(document.url, f"<p>{markup}").root)
    return text or f"<{tag.name.decode(errors='replace')[:20]}>"

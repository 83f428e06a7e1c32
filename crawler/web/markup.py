"""Where in a page's bytes its tags' attributes stand.

The parser says what a page means, but not where. A mirror must change addresses and nothing else, and a link report
must name lines, so this follows the HTML standard's tokeniser as far as start tags, comments and raw text go.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# The contents of these are text, whatever they look like. `noscript` is left out: without scripts it is markup.
_RAW_TEXT = rb"(?i:script|style|textarea|title|xmp|iframe|noembed)(?=[\s/>])"
_TAG_NAME = rb"[a-zA-Z][^\s/>]*+"
_NAME = rb"[^\s/>][^\s/>=]*+"
_VALUE = rb"""(?>"[^"]*+"?|'[^']*+'?|[^\s>]*+)"""
_ATTRIBUTE = re.compile(rb"[\s/]*+(%s)(?:\s*+=\s*+(%s))?" % (_NAME, _VALUE))
_END_TAGS = {
    name: re.compile(rb"</%s[\s/>]|\Z" % name, re.IGNORECASE)
    for name in (b"script", b"style", b"textarea", b"title", b"xmp", b"iframe", b"noembed")
}
_NAME_END = re.compile(rb"[\s/>]")
SHARED_BELOW = 1000
_SLASH = ord("/")

Span = tuple[int, int]


class Attribute(NamedTuple):
    """Positions are counted from the start of the tag's name."""

    value: bytes
    """As written, without its quotes."""
    span: Span
    """Of the value with its quotes."""
    start: int


class Tag:
    """The same tags stand on every page of a site, so one instance serves wherever the same bytes do."""

    __slots__ = ("attributes", "length", "name")

    def __init__(self, written: bytes) -> None:
        """From the tag's name to its closing bracket."""
        self.length = len(written)
        self.name = _NAME_END.split(written, maxsplit=1)[0].lower()
        self.attributes: dict[bytes, Attribute] = {}
        for each in _ATTRIBUTE.finditer(written, len(self.name), len(written) - 1):
            span = each.span(2) if each[2] is not None else (each.end(), each.end())
            self.attributes.setdefault(each[1].lower(), Attribute(unquoted(each[2] or b""), span, each.start(1)))

    def get(self, name: bytes) -> bytes:
        return self.attributes[name].value if name in self.attributes else b""


class Placed(NamedTuple):
    tag: Tag
    start: int
    text_end: int
    """Where the element's raw text ends, as a style sheet's does; for other elements, where the tag does."""

    @property
    def end(self) -> int:
        return self.start + self.tag.length


_shared_tag = lru_cache(maxsize=4096)(Tag)


class Scanner:
    """Finds the tags that have one of the given attributes. The pattern itself passes over all the others."""

    def __init__(self, names: Sequence[bytes]) -> None:
        wanted = rb"(?i:%s)(?=[\s/>=])" % b"|".join(names)
        others = rb'(?> (?:class|title)="[^"]*+"|[\s/]*+(?!%s)%s(?:\s*+=\s*+%s)?)*+' % (wanted, _NAME, _VALUE)
        comment = rb"!--(?:-?>|.*?(?:--!?>|\Z))"
        # The first choice only saves time: most tags are of that form, and most links are wanted.
        common_tag = rb'(?:span|code|li|p|div|td)(?: class="[^"]*+")?>'
        plain_tag = rb"%s|(?!a |%s)%s%s[\s/]*+>" % (common_tag, _RAW_TEXT, _TAG_NAME, others)
        passed_over = rb"[^<]*+(?><(?:/[^>]*+|%s|%s|[!?][^>]*+|(?![a-zA-Z]))[^<]*+)*+" % (plain_tag, comment)
        simple = rb"(?!%s)(%s)%s[\s/]*+(%s)\s*+=\s*+(%s)%s[\s/]*+>"
        simple %= (_RAW_TEXT, _TAG_NAME, others, wanted, _VALUE, others)
        any_tag = rb"(%s)(?>[\s/]*+%s(?:\s*+=\s*+%s)?)*+[\s/]*+>" % (_TAG_NAME, _NAME, _VALUE)
        self._next = re.compile(rb"%s(?:<(?:%s|%s)|.*)" % (passed_over, simple, any_tag), re.DOTALL).match

    def scan(self, markup: bytes, position: int = 0) -> Iterator[re.Match[bytes] | Placed]:
        """A tag with just one such attribute comes as a match of its name, the attribute's name and the quoted value.

        Most do, and that spares taking them apart. `tag_of` does so.
        """
        find = self._next
        while (found := find(markup, position)) and found.lastindex:
            position = found.end()
            if found.lastindex == 3:
                yield found
            else:
                tag = tag_of(found)
                position = tag.text_end
                yield tag


def tag_of(found: re.Match[bytes]) -> Placed:
    markup, start, end = found.string, found.start(1 if found[1] else 4), found.end()
    tag = (_shared_tag if end - start < SHARED_BELOW else Tag)(markup[start:end])
    closing = _END_TAGS[tag.name].search(markup, end) if tag.name in _END_TAGS and markup[end - 2] != _SLASH else None
    return Placed(tag, start, closing.start() if closing else end)


def unquoted(value: bytes) -> bytes:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in b"\"'" else value

"""Where in a page's bytes its tags' attributes stand.

The parser says what a page means, but not where. A mirror must change addresses and nothing else, and a link report
must name lines, so this follows the HTML standard's tokeniser as far as start tags, comments and raw text go.
"""

import re
from collections.abc import Iterator, Sequence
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

Span = tuple[int, int]


class Attribute(NamedTuple):
    value: bytes
    """As written, without its quotes."""
    span: Span
    """Of the value with its quotes."""
    start: int


class Tag(NamedTuple):
    name: bytes
    attributes: dict[bytes, Attribute]
    end: int
    text_end: int
    """Where the element's raw text ends, as a style sheet's does; for other elements, the same as `end`."""

    def get(self, name: bytes) -> bytes:
        return self.attributes[name].value if name in self.attributes else b""


class Scanner:
    """Finds the tags that have one of the given attributes. The pattern itself passes over all the others."""

    def __init__(self, names: Sequence[bytes]) -> None:
        wanted = rb"(?i:%s)(?=[\s/>=])" % b"|".join(names)
        others = rb"(?>[\s/]*+(?!%s)%s(?:\s*+=\s*+%s)?)*+" % (wanted, _NAME, _VALUE)
        comment = rb"!--(?:-?>|.*?(?:--!?>|\Z))"
        plain_tag = rb"(?!%s)%s%s[\s/]*+>" % (_RAW_TEXT, _TAG_NAME, others)
        passed_over = rb"[^<]*+(?><(?:/[^>]*+|%s|%s|[!?][^>]*+|(?![a-zA-Z]))[^<]*+)*+" % (plain_tag, comment)
        simple = rb"(?!%s)(%s)%s[\s/]*+(%s)\s*+=\s*+(%s)%s[\s/]*+>"
        simple %= (_RAW_TEXT, _TAG_NAME, others, wanted, _VALUE, others)
        any_tag = rb"(%s)(?>[\s/]*+%s(?:\s*+=\s*+%s)?)*+[\s/]*+>" % (_TAG_NAME, _NAME, _VALUE)
        self._next = re.compile(rb"%s(?:<(?:%s|%s)|.*)" % (passed_over, simple, any_tag), re.DOTALL).match

    def scan(self, markup: bytes) -> Iterator[re.Match[bytes] | Tag]:
        """A tag with just one such attribute comes as a match of its name, the attribute's name and the quoted value.

        Most do, and that spares taking them apart. `tag_of` does so.
        """
        position, find = 0, self._next
        while (found := find(markup, position)) and found.lastindex:
            position = found.end()
            if found.lastindex == 3:
                yield found
            else:
                tag = tag_of(found)
                position = tag.text_end
                yield tag


def tag_of(found: re.Match[bytes]) -> Tag:
    markup, group = found.string, 1 if found[1] else 4
    name, end = found[group].lower(), found.end()
    attributes: dict[bytes, Attribute] = {}
    for each in _ATTRIBUTE.finditer(markup, found.end(group), end - 1):
        span = each.span(2) if each[2] is not None else (each.end(), each.end())
        attributes.setdefault(each[1].lower(), Attribute(unquoted(each[2] or b""), span, each.start(1)))
    closing = _END_TAGS[name].search(markup, end) if name in _END_TAGS and markup[end - 2] != ord("/") else None
    return Tag(name, attributes, end, closing.start() if closing else end)


def unquoted(value: bytes) -> bytes:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in b"\"'" else value

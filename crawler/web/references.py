"""Every address that a page or a style sheet refers to, with where it stands, so that it can be named or changed."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from html import escape, unescape
from html.entities import html5
from typing import NamedTuple

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from crawler.web.links import REFRESH
from crawler.web.markup import SHARED_BELOW, Attribute, Placed, Scanner, Span, Tag, tag_of, unquoted
from crawler.web.page import Page
from crawler.web.robots import AGENT
from crawler.web.stylesheets import rework_css, stylesheet_text
from crawler.web.urls import directory_of, is_web, resolve, resolve_from
from crawler.web.uses import Replace, Use

CSS_TYPE = "text/css"
HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})

_PICTURED = (b"img", b"image", b"input")
_EMBEDDED = (b"script", b"iframe", b"frame", b"embed", b"video", b"audio", b"source", b"track")
_LAZY_SOURCES = (b"data-src", b"data-lazy-src", b"data-original", b"data-lazy")
_BACKGROUNDS = (b"data-bg", b"data-background-image", b"data-poster")
_SOURCE_SETS = (b"srcset", b"imagesrcset", b"data-srcset", b"data-lazy-srcset")
_USES = {
    **{(tag, name): Use.IMAGE for tag in _PICTURED for name in (b"src", *_LAZY_SOURCES)},
    **{(tag, name): Use.ASSET for tag in _EMBEDDED for name in (b"src", *_LAZY_SOURCES)},
    **{(tag, name): Use.IMAGE for tag in (b"image", b"use") for name in (b"href", b"xlink:href")},
    **{(tag, b"background"): Use.IMAGE for tag in (b"body", b"table", b"tr", b"td", b"th")},
    **{(tag, b"formaction"): Use.SERVICE for tag in (b"button", b"input")},
    **{(tag, name): Use.LINK for tag in (b"a", b"area", b"link") for name in (b"href", b"xlink:href")},
    (b"video", b"poster"): Use.IMAGE,
    (b"object", b"data"): Use.ASSET,
    (b"form", b"action"): Use.SERVICE,
}
_DISPLAY_RELATIONS = {b"stylesheet", b"icon", b"apple-touch-icon", b"mask-icon", b"preload", b"modulepreload"}
_DOCUMENT_RELATIONS = set(
    b"alternate author canonical copyright help index license manifest next prev search up".split()
)
_SERVICE_RELATION = re.compile(rb"preconnect|dns-prefetch|pingback|webmention|edituri|profile|hub|micro.ub|.*[._:].*")
# A rewritten sheet fails its hash, and a file on disk fails every cross-origin check.
_OBSTACLES = (b"integrity", b"crossorigin")
_ROBOT_NAMES = (b"robots", AGENT.lower().encode())
_QUOTES = (b'"', b"'")
_LONGEST_REFRESH = 4096
_NAMES = sorted({name for _, name in _USES} | {*_BACKGROUNDS, *_SOURCE_SETS, b"style", b"rel", b"content", *_OBSTACLES})
_SCANNERS = {False: Scanner(_NAMES), True: Scanner([*_NAMES, b"id", b"name"])}
_CANDIDATE = re.compile(r"([\s,]*+)(\S*[^\s,])((?:\s(?:\([^)]*\)|[^,])*+)?)")
_CHARACTER_REFERENCE = re.compile(r"&(?:#\w+;?|(\w+;)|(\w+)(?![\w=]))")

Rework = Callable[[str, Replace], str]
Edit = tuple[int, int, bytes]


class Mention(NamedTuple):
    href: str
    url: str | None
    """None if `href` is malformed."""
    use: Use
    offset: int
    lines_further: int
    placed: Placed | None

    @property
    def fragment(self) -> str:
        """Only a link's counts: an image's or a font's names no element."""
        return "" if self.use.is_needed else self.href.partition("#")[2]


class _Slot(NamedTuple):
    """An attribute's value, or a style sheet."""

    span: Span
    text: str
    rework: Rework
    placed: Placed | None
    quoted: bool = True


class Document:
    """HTML or CSS. `body` is as it came, unless a browser that opens it from disk would misread its encoding."""

    def __init__(
        self, url: str, body: bytes, content_type: str, with_ids: bool = False, only: Iterable[int] | None = None
    ) -> None:
        """`only` spares reading a page again whole: it lists where the names of the tags that matter start."""
        self.url = self.base = url
        self.base_start: int | None = None
        self.ids: set[str] = set()
        self.title = ""
        self.directives: list[str] = []
        self.refreshes = self.has_scripts = False
        self.links: dict[bytes, list[re.Match[bytes]]] = {}
        """Ordinary links, which are most of all references, by what they say before their fragments."""
        self._slots: list[_Slot] = []
        self._obstacles: list[Span] = []
        self._sent_as = "utf-8"
        if content_type.lstrip().lower().startswith(CSS_TYPE):
            text = stylesheet_text(body, content_type)
            self.encoding, mark = "utf-8", b"" if text.isascii() else BOM_UTF8
            self.body = mark + text.encode()
            self._slots.append(_Slot((len(mark), len(self.body)), text, rework_css, None, quoted=False))
        else:
            self._sent_as, text = html_to_unicode(content_type, body)
            self.encoding, self.body = _self_describing(body, self._sent_as, text)
            self._scan(with_ids, only)
        self._directory = directory_of(self.base)

    @property
    def joined(self) -> bytes:
        return Page.from_html(self.url, self.body).joined

    def text_of(self, written: bytes) -> str:
        """An attribute's value, as a browser reads it."""
        text = written.decode(self.encoding, "replace")
        return _CHARACTER_REFERENCE.sub(_character, text) if "&" in text else text

    def url_of(self, href: str) -> str | None:
        return resolve_from(self.base, self._directory, href, self._sent_as)

    def mentions(self, to: Container[str | None] = ()) -> list[Mention]:
        """Each reference, but of the ordinary `links` only those to these URLs."""
        found: list[Mention] = []
        for slot in self._slots:

            def note(href: str, use: Use, lines: int, slot: _Slot = slot) -> str:
                # In a style sheet a bare fragment names a part of the page that uses it.
                if not (use.is_needed and href.startswith("#")):
                    found.append(Mention(href, self.url_of(href), use, slot.span[0], lines, slot.placed))
                return href

            slot.rework(slot.text, note)
        for address, same in self.links.items() if to else ():
            for link in same if self.url_of(self.text_of(address)) in to else ():
                href = self.text_of(link[3][1:-1])
                found.append(Mention(href, self.url_of(href), Use.LINK, link.start(3), 0, tag_of(link)))
        return found

    def refresh_targets(self) -> list[str]:
        return [each.url for each in self.mentions() if each.url and each.placed and each.placed.tag.name == b"meta"]

    def edits(self, relink: Callable[[str, Use], str]) -> list[Edit]:
        """The changes that put `relink`'s answer, which must be ASCII without quotes, in place of each web address."""

        def replace(href: str, use: Use, lines: int) -> str:
            address, mark, fragment = href.strip().partition("#")
            if not address and mark and (use.is_needed or not self.base_start):
                return href
            url = self.url_of(address)
            return relink(url, use) + mark + fragment if url and is_web(url) else href

        edits = [(start, end, b"") for start, end in self._obstacles]
        for slot in self._slots:
            if (text := slot.rework(slot.text, replace)) != slot.text:
                written = f'"{escape(text)}"' if slot.quoted else text
                edits.append((*slot.span, written.encode(self.encoding, "xmlcharrefreplace")))
        for address, same in self.links.items():
            url = self.url_of(address.decode(self.encoding, "replace")) if address or self.base_start else None
            if url and is_web(url) and (new := relink(url, Use.LINK).replace("&", "&amp;").encode()) != address:
                edits += [(link.start(3) + 1, link.start(3) + 1 + len(address), new) for link in same]
        return sorted(edits)

    def _scan(self, with_ids: bool, only: Iterable[int] | None) -> None:
        links, scan = self.links, _SCANNERS[with_ids].scan
        ids: set[bytes] = set()
        for found in scan(self.body) if only is None else (next(scan(self.body, at - 1)) for at in sorted(set(only))):
            if isinstance(found, Placed):
                self._take(found, ids)
                continue
            tag, name, value = found.group(1, 2, 3)
            if name == b"href" and tag == b"a" and value[:1] in _QUOTES:
                address = value[1:-1].partition(b"#")[0]
                if address in links:
                    links[address].append(found)
                    continue
                if b"&" not in address:
                    links[address] = [found]
                    continue
            if name == b"id" or (name == b"name" and tag == b"a"):
                ids.add(unquoted(value))
            elif name != b"style" or b"(" in value or b"&" in value:
                self._take(tag_of(found), ids)
        self.ids = set(map(self.text_of, ids)) if with_ids else set()

    def _take(self, placed: Placed, ids: set[bytes]) -> None:
        tag = placed.tag
        for name, attribute, rework in (
            _telling_attributes if tag.length < SHARED_BELOW else _telling_attributes.__wrapped__
        )(tag):
            if rework:
                self._add(placed, attribute, rework)
            elif name in _OBSTACLES:
                self._remove(placed, attribute)
            else:
                ids.add(attribute.value)
        if tag.name == b"style":
            text = self.body[placed.end : placed.text_end].decode(self.encoding, "replace")
            self._slots.append(_Slot((placed.end, placed.text_end), text, rework_css, placed, quoted=False))
        elif tag.name == b"title":
            self.title = self.title or self.text_of(self.body[placed.end : placed.text_end][:1000])
        elif tag.name == b"script":
            self.has_scripts = True
        elif tag.name == b"base" and b"href" in tag.attributes:
            if self.base_start is None:
                declared = resolve(self.url, self.text_of(tag.get(b"href")))
                self.base, self.base_start = declared if declared and is_web(declared) else self.base, placed.start
            self._remove(placed, tag.attributes[b"href"])
        elif tag.name == b"meta" and b"content" in tag.attributes:
            self._take_meta(placed, tag.attributes[b"content"])

    def _take_meta(self, placed: Placed, content: Attribute) -> None:
        header = placed.tag.get(b"http-equiv").lower()
        if (
            header == b"refresh"
            and len(content.value) <= _LONGEST_REFRESH
            and REFRESH.match(self.text_of(content.value))
        ):
            self.refreshes = True
            self._add(placed, content, _rework_refresh)
        elif header == b"content-security-policy":
            # It names the live site's hosts, and would refuse the saved files.
            self._remove(placed, content)
        elif placed.tag.get(b"name").lower() in _ROBOT_NAMES:
            self.directives.append(self.text_of(content.value))

    def _add(self, placed: Placed, attribute: Attribute, rework: Rework) -> None:
        start, end = attribute.span
        self._slots.append(
            _Slot((placed.start + start, placed.start + end), self.text_of(attribute.value), rework, placed)
        )

    def _remove(self, placed: Placed, attribute: Attribute) -> None:
        self._obstacles.append((placed.start + attribute.start, placed.start + attribute.span[1]))


def edited(body: bytes, edits: list[Edit]) -> Iterator[bytes]:
    position = 0
    for start, end, written in edits:
        yield body[position:start]
        yield written
        position = end
    yield body[position:]


def _self_describing(body: bytes, encoding: str, text: str) -> tuple[str, bytes]:
    """A file has no Content-Type. Where the markup alone would mislead, it becomes UTF-8 with a byte order mark."""
    if not encoding.startswith(("utf-16", "utf-32", "iso2022")) and (
        body.isascii() or body.startswith(BOM_UTF8) or html_body_declared_encoding(body[:1024]) == encoding
    ):
        return encoding, body
    return "utf-8", BOM_UTF8 + text.encode()


def _character(reference: re.Match[str]) -> str:
    """In an attribute `&copy=1` and `&region` stay as written, which `unescape` alone does not know."""
    name = reference[1] or reference[2]
    return unescape(reference[0]) if name is None else html5.get(name, reference[0])


@lru_cache(maxsize=4096)
def _telling_attributes(tag: Tag) -> list[tuple[bytes, Attribute, Rework | None]]:
    """Those that hold addresses, with the means to find them; and ids and obstacles."""
    every = (
        (name, each, _rework_for(tag, name) if each.value.strip() else None) for name, each in tag.attributes.items()
    )
    others = (b"id", *_OBSTACLES, *[b"name"] * (tag.name == b"a"))
    return [(name, each, rework) for name, each, rework in every if rework or name in others]


def _rework_for(tag: Tag, name: bytes) -> Rework | None:
    if name == b"style":
        return rework_css
    if name in _SOURCE_SETS:
        return _rework_source_set
    use = Use.IMAGE if name in _BACKGROUNDS else _USES.get((tag.name, name))
    if use is None or (name.startswith(b"data-") and not _looks_like_an_address(tag.get(name))):
        return None
    relations = set(tag.get(b"rel").lower().split())
    if tag.name == b"link":
        use = _use_of_relations(relations)
    if use is Use.LINK and b"nofollow" in relations:
        use = Use.NOFOLLOW
    return lambda text, replace: replace(text, use, 0)


def _use_of_relations(relations: set[bytes]) -> Use:
    if relations & _DISPLAY_RELATIONS:
        return Use.ASSET
    if relations & _DOCUMENT_RELATIONS:
        return Use.LINK
    return Use.SERVICE if any(map(_SERVICE_RELATION.fullmatch, relations)) else Use.NOFOLLOW


def _looks_like_an_address(value: bytes) -> bool:
    """Scripts keep colours, flags and templates in the same attributes."""
    return (b"/" in value or b"." in value) and not re.search(rb"[{(]", value)


def _rework_source_set(text: str, replace: Replace) -> str:
    return _CANDIDATE.sub(lambda found: found[1] + replace(found[2], Use.IMAGE, 0) + found[3], text)


def _rework_refresh(text: str, replace: Replace) -> str:
    found = REFRESH.match(text)
    return text[: found.start(2)] + replace(found[2], Use.LINK, 0) + text[found.end(2) :] if found else text

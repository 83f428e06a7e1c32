"""A fetched document as its reader meets it: title, text and links."""

import unicodedata
from codecs import BOM_UTF8
from collections.abc import Container
from html import escape
from typing import Any, Self

from lxml import etree
from parsel import Selector
from w3lib.encoding import html_to_unicode

from crawler.web.links import Link, find_links
from crawler.web.text import INVISIBLE
from crawler.web.text import plain as plain
from crawler.web.urls import is_web, resolve

# libxml2 stops reading at 2,048 levels without saying so.
MAX_NESTING = 2040
_TITLE_LENGTH = 300
WORD_BREAKING = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr img input legend li main menu nav noframes noscript
    ol option p pre section select summary svg table td text textarea th title tr ul""".split()  # noqa: SIM905
)
_lone_links: Any = etree.XPath("//a[@href][not(../text()[string-length(normalize-space()) > 3])]")


def reader_text(root: etree._Element) -> str:
    """Inline tags leave a word whole; the edge of a block reads as a space."""
    return plain("".join(_pieces(root, " ", ())))


def reader_lines(root: etree._Element, without_lone_links: bool = False) -> list[str]:
    """The same text with a line for each block. Menus and tables of contents are made of lone links."""
    skipped = set(_lone_links(root)) if without_lone_links else ()
    # The parser lets no NUL into a text node.
    blocks = "".join(_pieces(root, "\0", skipped)).split("\0")
    return [line for block in blocks if (line := plain(block))]


def _pieces(root: etree._Element, edge: str, skipped: Container[etree._Element]) -> list[str]:
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        tag = element.tag
        if tag in WORD_BREAKING:
            pieces.append(edge)
        if event != "start":
            if element is not root:
                pieces.append(element.tail or "")
        elif tag == "iframe" or element.get("hidden") not in (None, "until-found") or element in skipped:
            pieces.append(" ")
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    return pieces


class Page:
    def __init__(self, url: str, markup: str, as_utf8: bytes = b"", encoding: str = "utf-8") -> None:
        """`as_utf8` is the same markup, if the caller has it so. It spares encoding it again for the parser."""
        self.url = url
        self.markup = markup
        self._encoding = encoding
        # Without type="html", parsel takes XHTML for XML and its elements land in a namespace.
        self.selector = Selector(body=as_utf8, type="html") if as_utf8 else Selector(text=markup, type="html")
        self.root: etree._Element = self.selector.root
        # lxml.html would call back into Python to pick a class for every element that is touched.
        self.root.getroottree().parser.set_element_class_lookup(None)
        # Browsers show what follows </html>; libxml2 leaves it beside the root.
        self.root.extend(list(self.root.itersiblings("html")))
        self.too_deep = _last_branch_depth(self.root) >= MAX_NESTING
        self.scripts: list[str] = []
        self._metas: list[etree._Element] = []
        # lxml walks the whole tree for each search, which costs a twentieth of the parse; not for a tag it never met.
        for template in list(self.root.iter("template")):
            template.clear(keep_tail=True)
        self._anchors = []
        for element in list(self.root.iter("a", "area", "script", "style", "meta")):
            if (tag := element.tag) == "a" or tag == "area":
                self._anchors.append(element)
            elif tag == "meta":
                self._metas.append(element)
            else:
                self.scripts += filter(None, [element.get("src")])
                element.clear(keep_tail=True)
        self._joined: bytes | None = None
        self._folded: str | None = None
        self._text: str | None = None

    @classmethod
    def from_html(cls, url: str, body: bytes, content_type: str | None = None) -> Self:
        encoding, markup = html_to_unicode(content_type, body, url=url)
        is_as_written = encoding == "utf-8" and not body.startswith(BOM_UTF8) and "\ufffd" not in markup
        return cls(url, markup, body if is_as_written else b"", encoding)

    @classmethod
    def from_text(cls, url: str, text: str, title: str = "") -> Self:
        paragraphs = escape(text).replace("\r\n", "\n").replace("\n\n", "</pre><pre>")
        return cls(url, f"<title>{escape(title)}</title><pre>{paragraphs}</pre>")

    @property
    def title(self) -> str:
        element = self.root.find("head/title")
        if element is None:
            element = next(self.root.iter("h1"), None)
        return "" if element is None else plain("".join(element.itertext()))[:_TITLE_LENGTH]

    @property
    def text(self) -> str:
        """What a reader sees, title included. It costs as much as the parse: ask `mentions` first."""
        if self._text is None:
            self._text = reader_text(self.root)
        return self._text

    @property
    def joined(self) -> bytes:
        """All text nodes run together, as UTF-8 with ASCII letters in lower case. Cheap to make and to search."""
        if self._joined is None:
            joined = etree.tostring(self.root, method="text", encoding="utf-8").lower()
            for character in INVISIBLE:
                encoded = character.encode()
                if encoded[-1] in joined:
                    joined = joined.replace(encoded, b"")
            self._joined = joined
        return self._joined

    def mentions(self, piece: str) -> int:
        """How often a lower-case piece of a word occurs, inside longer words too."""
        if piece.isascii():
            return self.joined.count(piece.encode())
        if self._folded is None:
            self._folded = unicodedata.normalize("NFC", self.joined.decode(errors="replace")).casefold()
        return self._folded.count(piece.casefold())

    @property
    def base(self) -> str:
        declared = next((href for base in self.root.iter("base") if (href := base.get("href"))), None)
        base = resolve(self.url, declared) if declared else None
        return base if base and is_web(base) else self.url

    def links(self) -> tuple[list[Link], list[str]]:
        """The links, and the hrefs that are malformed."""
        return find_links(self._anchors, [*self.root.iter("frame", "iframe"), *self._metas], self.base, self._encoding)

    def robots_directives(self, agent: str) -> list[str]:
        names = ("robots", agent.lower())
        return [meta.get("content", "") for meta in self._metas if meta.get("name", "").lower() in names]


def _last_branch_depth(element: etree._Element) -> int:
    depth = 0
    while (last := next(element.iterchildren(reversed=True), None)) is not None:
        element, depth = last, depth + 1
    return depth

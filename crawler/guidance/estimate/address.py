"""What a link's URL and first anchor text say about it. Worked out once, at the first sighting."""

import re
from enum import IntFlag, auto
from itertools import islice
from urllib.parse import unquote

from lxml.etree import _Element as Element

from crawler.guidance.estimate.evidence import Column, squash
from crawler.guidance.estimate.lessons import group_key
from crawler.guidance.estimate.terms import Terms
from crawler.web.links import Link, anchor_text
from crawler.web.urls import directory_of, extension_of, origin_of


class Form(IntFlag):
    FOLDER_INDEX = auto()
    QUERY_STRING = auto()
    NOT_A_PAGE = auto()
    NUMBERED = auto()
    VARIANT = auto()
    """A translation, or the linking page in another version."""
    BESIDE = auto()
    BELOW = auto()
    FURTHER_BELOW = auto()


class Vocabulary(IntFlag):
    CONTENTS = auto()
    INDEX = auto()
    GUIDE = auto()
    LISTING = auto()
    CHANGES = auto()
    LONG = auto()
    CHORE = auto()
    SOURCE = auto()


_VOCABULARY = {
    word: kind.value
    for kind, words in {
        Vocabulary.CONTENTS: "contents toc sitemap",
        Vocabulary.INDEX: "index indexes indices genindex keywords",
        Vocabulary.GUIDE: "documentation docs doc manual guide reference handbook book tutorial overview library api",
        Vocabulary.LISTING: "list directory categories topics archive archives catalog catalogue browse departments "
        "schools academics people products services",
        Vocabulary.CHANGES: "changes changelog release releases news whatsnew history notes",
        Vocabulary.LONG: "all full complete single print faq glossary",
        Vocabulary.CHORE: "login logout signin signup register cart search privacy terms cookies copyright license "
        "legal contact share edit feedback donate subscribe",
        Vocabulary.SOURCE: "source sources src raw download downloads",
    }.items()
    for word in words.split()
}
_PAGE_EXTENSIONS = frozenset(("", "html", "htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cfm", "cgi"))
_LANGUAGE = re.compile(
    r"(?:/|[?&](?:lang|hl|locale)=)(ar|cs|da|de|el|en|es|fa|fi|fr|he|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|tr|uk|vi|zh)"
    r"(?:[-_][a-z]{2,4})?(?:[/&]|$)"
)
_VAGUE_ANCHORS = frozenset(("more", "read more", "learn more", "details", "here", "click here", "view", "continue"))
_LONGEST_READ = 300
_tokens = re.compile(r"[^\W\d_]+").findall
_has_number = re.compile(r"\d").search


def readable_target(url: str) -> str:
    return unquote(url[url.find("/", 8) :][:_LONGEST_READ]).lower()


def label_of(link: Link) -> str:
    """The anchor text in lower case. "Read more" stands for the title above it."""
    anchor = link.anchor.lower()
    return _card_title(link.elements[0]) or anchor if anchor in _VAGUE_ANCHORS and link.elements else anchor


def _card_title(element: Element) -> str:
    """The heading just before the link or its paragraph."""
    for part in (element, element.getparent()):
        for before in islice(part.itersiblings(preceding=True), 2) if part is not None else ():
            if before.tag in ("h2", "h3", "h4", "h5"):
                return anchor_text(before).lower()
    return ""


class AddressReader:
    """Reads the links of one page."""

    def __init__(self, terms: Terms, page_url: str) -> None:
        self._terms = terms
        self._page_url = page_url
        self._folders: dict[str, tuple[int, int, int, int, int]] = {}

    def read(self, link: Link) -> tuple[int, ...]:
        """The columns from DIRECTORY to IN_ANCHOR."""
        url = link.url
        address, _, query = url.partition("?")
        # The last segment names the page, with or without a slash or "index.html" after it.
        trimmed = address.removesuffix("index.html").rstrip("/")
        cut = max(trimmed.rfind("/"), address.find("/", 8)) + 1
        folder, name = address[:cut], trimmed[cut:]
        if folder not in self._folders:
            self._folders[folder] = self._read_folder(folder)
        directory, form, vocabulary, depth, in_folder = self._folders[folder]

        extension = extension_of(address)
        if trimmed != address:
            form |= _FOLDER_INDEX
            directory = group_key(Column.DIRECTORY, trimmed + "/")
        elif extension in _PAGE_EXTENSIONS:
            name = name.rpartition(".")[0] or name
        elif extension.isalpha():
            form |= _NOT_A_PAGE
        if query:
            form |= _QUERY_STRING | self._translated("?" + query.lower())
            name += " " + query
        if _has_number(name):
            form |= _NUMBERED
        if len(name) > 1 and self._is_twin(url):
            form |= _VARIANT

        name, anchor = unquote(name[:_LONGEST_READ]).lower(), label_of(link)
        name_tokens, anchor_tokens = _tokens(name), _tokens(anchor)
        # A word such as "index" tells what a page is only when there are few others beside it.
        for token in (name_tokens if len(name_tokens) < 4 else []) + (anchor_tokens if len(anchor_tokens) < 5 else []):
            vocabulary |= _VOCABULARY.get(token, 0)
        family = "".join(name_tokens[:-1][:3])
        longest = sorted(dict.fromkeys(name_tokens + anchor_tokens), key=len, reverse=True)[:3] or [""]
        words = [group_key(Column.WORD_1, word[:6]) for word in longest] * 3
        return (
            directory,
            group_key(Column.FAMILY, folder + family + extension),
            *words[:3],
            form,
            vocabulary,
            depth,
            squash(len(name)),
            squash(len(anchor)),
            in_folder,
            self._terms.address_mask(name, name_tokens),
            self._terms.mask(anchor),
        )

    def _read_folder(self, folder: str) -> tuple[int, int, int, int, int]:
        path, here = readable_target(folder), directory_of(self._page_url)
        tokens = _tokens(path)
        form = self._translated(path)
        if folder.startswith(here):
            form |= (Form.BESIDE, Form.BELOW, Form.FURTHER_BELOW)[min(folder.count("/", len(here)), 2)].value
        # Only what the link adds to the linking page's own address says what kind of page it is.
        vocabulary = 0
        for token in tokens:
            if token not in here:
                vocabulary |= _VOCABULARY.get(token, 0) & _FOLDER_VOCABULARY
        deeper = folder.count("/") - here.count("/") if folder.startswith(origin_of(here)) else 0
        depth = 128 + 32 * max(-3, min(deeper, 3))
        return group_key(Column.DIRECTORY, folder), form, vocabulary, depth, self._terms.address_mask(path, tokens)

    def _translated(self, part: str) -> int:
        language = _LANGUAGE.search(part)
        if not language:
            return 0
        own = _LANGUAGE.search(readable_target(self._page_url))
        return _VARIANT if language[1] != (own[1] if own else "en") else 0

    def _is_twin(self, url: str) -> bool:
        """Whether the URL is this page's own but for a version number in one directory."""
        if url[-8:] != self._page_url[-8:]:
            return False
        ours, theirs = self._page_url.split("/")[3:], url.split("/")[3:]
        changed = [(our, their) for our, their in zip(ours, theirs, strict=False) if our != their]
        return len(ours) == len(theirs) and len(changed) == 1 and bool(_VERSION.fullmatch(changed[0][1]))


_VERSION = re.compile(r"v?\d{1,2}(?:\.[\dx]+)*|dev|devel|latest|stable|current")
# Arithmetic on flags is slow, so the loop uses plain numbers.
_FOLDER_INDEX, _QUERY_STRING, _NOT_A_PAGE, _NUMBERED, _VARIANT, *_ = (flag.value for flag in Form)
_FOLDER_VOCABULARY = (Vocabulary.CHANGES | Vocabulary.SOURCE).value

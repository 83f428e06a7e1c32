"""From a response to the text that is compared: what a reader sees, narrowed by the watch's options."""

import json
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from http import HTTPStatus

from lxml import etree

from crawler.guidance.matching import REGEX_SECONDS, Matcher, compile_term
from crawler.guidance.query import Regex
from crawler.jobs.watch.diffs import squeezed
from crawler.jobs.watch.reading import Reading
from crawler.jobs.watch.request import Watch
from crawler.jobs.watch.store import packed
from crawler.web.documents import has_text, page_of, text_of
from crawler.web.fetch import Response
from crawler.web.page import MAX_NESTING, Page, plain, reader_lines
from crawler.web.selectors import select_each, xpath_of
from crawler.web.urls import digest

Element = etree._Element
Lines = Callable[[Element], list[str]]

_UNSEEN = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
# A noncharacter, which stands for a line break in preformatted text while its spaces are collapsed.
_LINE_BREAK = "\ufdd0"
# lxml refuses to be given these, though its parser lets them through.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MOVABLE = frozenset(
    """article aside body dd details div dl dt figure footer h1 h2 h3 h4 h5 h6 header li main nav ol option p section
    table tbody tr ul channel entry item url""".split()  # noqa: SIM905
)
_MAX_SHAPE_DEPTH = 100
_PLEA_LENGTH = 300


class SelectorFailedError(Exception):
    pass


class Document:
    """A response as a tree. Only a seed can be something other than HTML, plain text or PDF."""

    def __init__(self, response: Response) -> None:
        feed = _xml_root(response)
        self.page = page_of(response) if has_text(response.media_type) else _as_page(response, feed is None)
        self.root = self.page.root if feed is None else feed
        self.status = response.status
        self.lines: Lines = _html_lines if feed is None else _xml_lines


class Lens:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._select = [xpath_of("select", selector) for selector in watch.select]
        self._ignore = [xpath_of("ignore", selector) for selector in watch.ignore]
        self._patterns = [compile_term(Regex(pattern), ignore_case=False) for pattern in watch.ignore_patterns]
        self._matcher = None if watch.when is None else Matcher(watch.when)

    def read(self, document: Document) -> Reading:
        """Changes the document's tree."""
        if document.status == HTTPStatus.ACCEPTED:
            return Reading(problem="the server has put off its answer (HTTP 202)")
        if document.page.too_deep:
            return Reading(problem=f"its tags nest more than {MAX_NESTING:,} deep")
        title, chosen = document.page.title, self._choose(document.root)
        if missed := [selector for selector, found in zip(self._watch.select, chosen, strict=False) if not found]:
            return Reading(title, problem=f"the selector {missed[0][:200]!r} matches nothing")
        parts = _outermost([part for found in chosen for part in found])
        _prepare(document.root, parts)
        try:
            return self._reading(title, parts, document.lines)
        except TimeoutError:
            return Reading(title, problem="a regular expression took too long")

    def _reading(self, title: str, parts: list[Element | str], lines_in: Lines) -> Reading:
        def lines_of(part: Element | str, deadline: float) -> list[str]:
            return self._sifted([plain(part)] if isinstance(part, str) else lines_in(part), deadline)

        deadline = time.monotonic() + 5 * REGEX_SECONDS
        lines = [line for part in parts for line in lines_of(part, deadline)]
        # A title alone is what is left of a page whose body failed, or is drawn by scripts.
        if not lines or (not self._select and _is_only_a_title(parts[0], lines_in, len(lines))):
            return Reading(title, problem="the selected part is empty" if self._select else "the page is empty")
        text = "".join(f"{line}\n" for line in lines)
        reading = Reading(title, packed(text), digest(squeezed(text)))
        if self._watch.any_order:
            reading.shape = _pooled(_shape(part, partial(lines_of, deadline=deadline)) for part in parts)
        reading.matches = bool(self._matcher and self._matcher.match_text(text))
        return reading

    def _choose(self, root: Element) -> list[list[Element | str]]:
        """What each selector finds, with the ignored elements emptied."""
        try:
            found = select_each(root, [*self._select, *self._ignore])
        except ValueError as error:
            raise SelectorFailedError(f"bad selector: {error}") from None
        for match in (match for matches in found[len(self._select) :] for match in matches):
            if not isinstance(match.root, Element):
                raise SelectorFailedError("an --ignore selector must find elements; for text, use --ignore-pattern")
            match.root.clear(keep_tail=True)
        if not self._select:
            return [[root]]
        chosen = found[: len(self._select)]
        return [[each.root if isinstance(each.root, Element) else each.get() for each in part] for part in chosen]

    def _sifted(self, lines: list[str], deadline: float) -> list[str]:
        for pattern in self._patterns:
            lines = [
                plain(pattern.sub("", line, timeout=max(deadline - time.monotonic(), 1e-6), concurrent=True))
                for line in lines
            ]
        return [line for line in lines if line]


def _is_only_a_title(root: Element | str, lines_in: Lines, count: int) -> bool:
    if count > 1 or isinstance(root, str) or (head := root.find("head")) is None:
        return False
    return lines_in(root) == lines_in(head)


def _outermost(parts: list[Element | str]) -> list[Element | str]:
    """A match inside another would be read twice."""
    covered: dict[Element | None, bool] = {part: True for part in parts if not isinstance(part, str)}
    covered[None] = False

    def is_inside_another(element: Element) -> bool:
        climbed = []
        above = element.getparent()
        while above is not None and above not in covered:
            climbed.append(above)
            above = above.getparent()
        covered.update(dict.fromkeys(climbed, covered[above]))
        return covered[above]

    return [part for part in parts if isinstance(part, str) or not is_inside_another(part)]


def _prepare(root: Element, parts: list[Element | str]) -> None:
    """Brings the tree's text closer to the screen. What was asked for by name is read even if it is hidden."""
    asked_for = set(parts)
    for element in list(root.iter("*")):
        if element in asked_for or element.tag == "body":
            element.attrib.pop("hidden", "")
        elif _UNSEEN.search(element.get("style", "")) or _is_a_note_to_browsers(element):
            element.set("hidden", "")
        if element.tag == "input" and element.get("type", "").lower() in ("submit", "button", "reset"):
            element.text = _NOT_XML.sub(" ", element.get("value", ""))
        elif element.tag == "pre" and next(element.iterancestors("pre"), None) is None:
            for inner in element.iter("*"):
                inner.text = _with_breaks_marked(inner.text)
                if inner is not element:
                    inner.tail = _with_breaks_marked(inner.tail)


def _is_a_note_to_browsers(element: Element) -> bool:
    """Other `noscript` text counts, since some sites give their whole content that way."""
    if element.tag == "noscript":
        text = plain("".join(element.itertext()))
        return len(text) < _PLEA_LENGTH and "javascript" in text.lower()
    return element.tag in ("desc", "metadata") and next(element.iterancestors("svg"), None) is not None


def _with_breaks_marked(text: str | None) -> str | None:
    return text and _NOT_XML.sub(" ", text).replace("\n", _LINE_BREAK)


def _html_lines(element: Element) -> list[str]:
    return [line for block in reader_lines(element) for part in block.split(_LINE_BREAK) if (line := part.strip())]


def _xml_lines(element: Element) -> list[str]:
    return [line for text in element.itertext() if (line := plain(text))]


def _shape(part: Element | str, lines_of: Callable[[Element | str], list[str]], depth: int = 0) -> str:
    """Blocks may change places with their siblings, but a price stays with its product and a cell in its column."""
    if not isinstance(part, str) and part.tag != "tr" and part.get("hidden") is None and depth < _MAX_SHAPE_DEPTH:
        own_text = (part.text or "") + "".join(child.tail or "" for child in part)
        if not own_text.strip() and any(child.tag in _MOVABLE for child in part):
            return _pooled(_shape(child, lines_of, depth + 1) for child in part.iterchildren("*"))
    lines = lines_of(part)
    is_row = not isinstance(part, str) and part.tag == "tr"
    return _pooled(digest(squeezed(line)) for line in ([" ".join(lines)] if is_row else lines) if line)


def _pooled(digests: Iterable[str]) -> str:
    """A wrapper round one thing is that thing, and round nothing is nothing."""
    pool = sorted(filter(None, digests))
    return digest(" ".join(pool)) if len(pool) > 1 else "".join(pool)


def _xml_root(response: Response) -> Element | None:
    if has_text(response.media_type) or not response.media_type.endswith(("/xml", "+xml")):
        return None
    try:
        root = etree.fromstring(response.body, etree.XMLParser(resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError:
        return None
    for element in root.iter("*"):
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def _as_page(response: Response, with_text: bool) -> Page:
    media, body = response.media_type, response.body
    if not (with_text and body):
        return Page.from_text(response.url, "")
    if not (media.startswith("text/") or media.endswith(("json", "xml", "javascript", "yaml", "toml"))):
        return Page.from_text(response.url, f"{len(body):,} bytes, SHA-256 {sha256(body).hexdigest()}")
    text = text_of(response)
    if media.endswith("json"):
        with suppress(ValueError, RecursionError):
            spread = json.dumps(json.loads(text), separators=(",\n", ": "), sort_keys=True, ensure_ascii=False)
            text = spread.encode(errors="replace").decode()
    return Page.from_text(response.url, text)

"""Whether a page answers a query, how well, and where."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import regex

from crawler.errors import QueryError
from crawler.guidance.query import All, AnyOf, Not, Query, Regex, Term, Words, parse, terms
from crawler.web.text import plain

if TYPE_CHECKING:
    from crawler.web.page import Page

REGEX_SECONDS = 2.0
# The regex module unrolls counted repeats when it compiles, so nested ones can fill memory before any timeout applies.
MAX_UNROLLED_REPEATS = 100_000
SNIPPET_LENGTH = 200
_OCCURRENCES_COUNTED = 100

# Scripts in which a space does not mark where a word ends. Korean has spaces, but glues particles to its nouns.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_SPACED_LETTER = rf"[\w--[{_UNSPACED}]]"
is_unspaced = regex.compile(f"[{_UNSPACED}]").match
is_spaced_letter = regex.compile(_SPACED_LETTER, regex.V1).match
pieces_of = regex.compile(rf"{_SPACED_LETTER}+|[{_UNSPACED}]", regex.V1).findall
_words = regex.compile(rf"{_SPACED_LETTER}+|[{_UNSPACED}]+", regex.V1).findall
_REGEX_SYNTAX = regex.compile(r"\\[pPN]\{[^}]*\}|\\x\w\w|\\u\w{4}|\\.|\(\?P?<\w+>|\[(?:\\.|[^\]])*\]|\{[\d,]*\}")
_LOOKALIKES = {"'": "['’]", "’": "['’]", "-": "[-‐‑]"}
_FUNCTION_WORDS = frozenset(
    """a about after all an and any are as at be before but by can could did do does for from get has have how i if in
    into is it its me my no not of on one or our s should so some t than that the their them then there these they this
    to up was way we what when where which while who why will with without would you your""".split()  # noqa: SIM905
)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Match:
    score: float
    snippet: str
    highlights: list[Span]


def snippet_parts(snippet: str, highlights: Iterable[Span]) -> Iterator[tuple[str, bool]]:
    edges = [0, *(edge for span in highlights for edge in span), len(snippet)]
    return ((snippet[start:end], position % 2 == 1) for position, (start, end) in enumerate(pairwise(edges)))


def words_of(text: str) -> list[str]:
    return _words(text.lower())


def content_words(question: str) -> list[str]:
    words = list(dict.fromkeys(words_of(question)))
    return [word for word in words if word not in _FUNCTION_WORDS] or words


class _Text:
    """Plain text in the shape of a page."""

    def __init__(self, text: str, title: str = "") -> None:
        self.text, self.title = text, title
        self._lowered = text.encode().lower()

    def mentions(self, piece: str) -> bool:
        return piece.encode() in self._lowered if piece.isascii() else piece.casefold() in self.text.casefold()


class Matcher:
    def __init__(self, query: str, ignore_case: bool = False) -> None:
        self.query = parse(query)
        every_term = list(terms(self.query))
        self.wanted = list(dict.fromkeys(term for term, negated in every_term if not negated))
        self.only_adds_up = all(isinstance(term, Words) and not negated for term, negated in every_term)
        """Whether a text that matches goes on matching when words are added to it."""
        self._patterns = {term: compile_term(term, ignore_case) for term, _ in every_term}
        self._required = {
            term: pieces_of(plain(term.text).lower()) if isinstance(term, Words) else [] for term in self._patterns
        }

    @property
    def phrases(self) -> list[list[str]]:
        """The lower-case words of each wanted term, for steering. A regex gives the words that it spells out."""
        spelled = (term.text if isinstance(term, Words) else _REGEX_SYNTAX.sub(" ", term.text) for term in self.wanted)
        return [words for text in spelled if (words := words_of(text))]

    def match(self, page: "Page") -> Match | None:
        """Raises TimeoutError when the query's regexes need more than REGEX_SECONDS on this page."""
        return self._match(page)

    def match_text(self, text: str) -> Match | None:
        return self._match(_Text(plain(text)))

    def match_stored(self, text: str, title: str) -> Match | None:
        """For a page's `text` and `title` that were kept."""
        return self._match(_Text(text, title))

    def minds_case(self, term: Term) -> bool:
        return not self._patterns[term].flags & regex.IGNORECASE

    def _match(self, page: "Page | _Text") -> Match | None:
        found: dict[Term, list[Span]] = {}
        deadline = time.monotonic() + REGEX_SECONDS

        def spans(term: Term) -> list[Span]:
            if term not in found:
                found[term] = []
                if all(map(page.mentions, self._required[term])):
                    seconds = max(deadline - time.monotonic(), 0.01) if isinstance(term, Regex) else None
                    occurrences = self._patterns[term].finditer(page.text, timeout=seconds, concurrent=True)
                    found[term] = [occurrence.span() for occurrence in islice(occurrences, _OCCURRENCES_COUNTED)]
            return found[term]

        def holds(query: Query) -> bool:
            match query:
                case Not(part):
                    return not holds(part)
                case All(parts):
                    return all(map(holds, parts))
                case AnyOf(parts):
                    return any(map(holds, parts))
                case _:
                    return bool(spans(query))

        if not holds(self.query):
            return None
        by_term = [spans(term) for term in self.wanted]
        title_end = len(page.title) if page.text.startswith(page.title) else 0
        return Match(_score(by_term, title_end, len(page.text)), *_snippet(page.text, by_term, title_end))


def compile_term(term: Term, ignore_case: bool) -> regex.Pattern[str]:
    if isinstance(term, Words):
        source, literal, flags = _words_pattern(term), term.text, regex.V1
    else:
        source, literal, flags = term.text, regex.sub(r"\\[pPN]\{[^}]*\}|\\.|\(\?P", "", term.text), regex.V0
        if math.prod(int(count) or 1 for count in regex.findall(r"\{\s*(\d+)", source)) > MAX_UNROLLED_REPEATS:
            raise QueryError(f"bad query: /{source}/ repeats more than {MAX_UNROLLED_REPEATS:,} times")
    if ignore_case or literal == literal.lower():
        flags |= regex.IGNORECASE
    try:
        return regex.compile(source, flags & ~regex.FULLCASE)
    except (regex.error, RecursionError) as error:
        raise QueryError(f"bad query: /{term.text}/ is not a regular expression: {error}") from None


def _words_pattern(term: Words) -> str:
    text = plain(term.text)
    if not text:
        raise QueryError("bad query: a term holds only invisible characters")
    # A line break in the source of a Chinese or Thai page reads as no gap at all.
    pattern = "".join(
        _LOOKALIKES.get(letter, regex.escape(letter)) + (" ?" if is_unspaced(letter) and is_unspaced(following) else "")
        for letter, following in zip(text, text[1:] + " ", strict=True)
    )
    before = f"(?<!{_SPACED_LETTER})" if is_spaced_letter(text[0]) else ""
    if term.prefix:
        return f"(?-f){before}{pattern}{_SPACED_LETTER}*"
    return f"(?-f){before}{pattern}" + (f"(?!{_SPACED_LETTER})" if is_spaced_letter(text[-1]) else "")


def _score(by_term: list[list[Span]], title_end: int, length: int) -> float:
    """From 0 to 1: BM25's saturating term frequency, with an occurrence in the title counting five times."""
    half_way = 1.2 * (0.5 + 0.5 * length / 10_000)
    weights = [sum(5 if start < title_end else 1 for start, _ in spans) for spans in by_term]
    return round(sum(weight / (weight + half_way) for weight in weights) / len(weights), 3) if weights else 1.0


def _snippet(text: str, by_term: list[list[Span]], title_end: int) -> tuple[str, list[Span]]:
    """The stretch of text that shows the most terms, outside the title if one is as good."""
    spans = sorted(span for spans in by_term for span in spans)
    lead = SNIPPET_LENGTH // 3

    def merit(start: int) -> tuple[int, bool]:
        end = start + SNIPPET_LENGTH - lead
        return sum(bisect_left(each, (start,)) < bisect_left(each, (end,)) for each in by_term), start >= title_end

    focus = max((start for start, _ in spans[:_OCCURRENCES_COUNTED]), key=merit, default=0)
    start = max(focus - lead, title_end if focus >= title_end else 0)
    if start and text[start - 1] != " ":
        start = text.find(" ", start, focus) + 1 or start
    end = start + SNIPPET_LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    opening = "…" if start > title_end + 1 else ""
    shift = len(opening) - start
    highlights: list[Span] = []
    for left, right in spans:
        if start <= left < min(right, end):
            if highlights and left + shift <= highlights[-1][1]:
                earlier = highlights.pop()
                left, right = earlier[0] - shift, max(right, earlier[1] - shift)
            highlights.append((left + shift, min(right, end) + shift))
    return opening + text[start:end] + ("…" if end < len(text) else ""), highlights

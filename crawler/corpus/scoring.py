"""The pages that may match a query, by the full-text tables, and their BM25 scores.

The tables decide a plain word. They cannot see case or punctuation, so for other terms they give candidates, and the
matcher that a hunt uses has the last word.
"""

import math
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crawler.corpus.atlas import Atlas
from crawler.corpus.graph import STORED, Mask, Numbers
from crawler.corpus.tokens import tokens_of
from crawler.corpus.walks import Scores
from crawler.guidance.matching import Matcher
from crawler.guidance.query import All, AnyOf, Not, Query, Term, Words, terms
from crawler.web.text import plain

# Finding a phrase whose words share this many pages takes FTS5 longer than reading the best of those pages.
LOOSE_FROM = 5000
_STORED_SCORE, _SCORE_STEP = np.dtype("<u2"), np.float32(1 / 512)
# Of title, headings and incoming anchor text. Their sum saturates apart from the body's, which a long text would drown.
_LABEL_WEIGHTS = "4, 1, 2"
_LABELS_AGAINST_BODY = 1.5
_RANKED = np.dtype([("page", "i8"), ("rank", "f8")])


class Postings(NamedTuple):
    pages: Numbers
    scores: Scores

    def packed(self) -> tuple[bytes, bytes]:
        return self.pages.astype(STORED).tobytes(), (self.scores / _SCORE_STEP).astype(_STORED_SCORE).tobytes()

    @classmethod
    def unpacked(cls, pages: bytes, scores: bytes) -> Self:
        return cls(np.frombuffer(pages, STORED).astype(np.int64), np.frombuffer(scores, _STORED_SCORE) * _SCORE_STEP)


def selected(atlas: Atlas, query: str, *parameters: str) -> Numbers:
    """The numbers in a `group_concat`, which is several times as fast as fetching rows."""
    return np.fromstring(atlas.value(query, *parameters) or "", np.int64, sep=",")


def with_text(atlas: Atlas) -> Mask:
    pages = np.zeros(atlas.size(), bool)
    pages[selected(atlas, "SELECT group_concat(id) FROM pages WHERE digest")] = True
    return pages


def postings(atlas: Atlas, phrase: str) -> Postings:
    """`phrase` is in FTS5's syntax."""
    total = atlas.state("pages")
    pages, weights = _frequencies(atlas, "body", "1", phrase, total)
    if len(pages):
        labelled, more = _frequencies(atlas, "labels", _LABEL_WEIGHTS, phrase, total)
        positions = np.minimum(np.searchsorted(pages, labelled), len(pages) - 1)
        in_both = pages[positions] == labelled
        weights[positions[in_both]] += _LABELS_AGAINST_BODY * more[in_both]
    rarity = math.log(1 + (total - len(pages) + 0.5) / (len(pages) + 0.5))
    # A word that every page has must still put some pages before others.
    return Postings(pages, np.round(max(rarity, 0.1) * weights / _SCORE_STEP).astype(np.float32) * _SCORE_STEP)


def _frequencies(
    atlas: Atlas, table: str, weights: str, phrase: str, total: int
) -> tuple[Numbers, NDArray[np.float64]]:
    """BM25 without FTS5's inverse document frequency, which is next to nothing for a word on half the pages."""
    query = f"SELECT rowid, bm25({table}, {weights}) FROM {table} WHERE {table} MATCH ? ORDER BY rowid"
    rows = np.fromiter(atlas.database.execute(query, [phrase]), _RANKED)
    rarity = math.log((total - len(rows) + 0.5) / (len(rows) + 0.5))
    return rows["page"].copy(), rows["rank"] / -(rarity if rarity > 0 else 1e-6)


class Candidates:
    """`possible` holds every page that matches, and `certain` only pages that match."""

    def __init__(self, atlas: Atlas, matcher: Matcher, searchable: Mask, hasty: bool = False) -> None:
        """With `hasty`, a phrase of very common words is taken to be wherever they all are."""
        self.matcher, self._hasty = matcher, hasty
        self.loose = False
        """Whether haste has let in pages that the tables could have ruled out."""
        self.scores: Scores = np.zeros(len(searchable), np.float32)
        self.absent: list[Words] = []
        """The wanted terms that no page has."""
        self._atlas, self._searchable = atlas, searchable
        self._by_term = {term: self._look_up(term) for term in dict(terms(matcher.query))}
        self.possible, self.certain = (pages & searchable for pages in self._bounds(matcher.query))

    def _bounds(self, query: Query) -> tuple[Mask, Mask]:
        match query:
            case Not(part):
                possible, certain = self._bounds(part)
                return ~certain, ~possible
            case All(parts):
                everything = (self._searchable, self._searchable)
                return reduce(lambda a, b: (a[0] & b[0], a[1] & b[1]), map(self._bounds, parts), everything)
            case AnyOf(parts):
                return reduce(lambda a, b: (a[0] | b[0], a[1] | b[1]), map(self._bounds, parts))
            case _:
                return self._by_term[query]

    def _look_up(self, term: Term) -> tuple[Mask, Mask]:
        nothing = np.zeros_like(self._searchable)
        if not isinstance(term, Words) or not (tokens := tokens_of(text := plain(term.text))):
            return self._searchable, nothing
        pages, scores = self._postings(tokens, term.prefix)
        having = nothing.copy()
        having[pages] = True
        if term in self.matcher.wanted:
            np.add.at(self.scores, pages, scores)
            self.absent += [term] * (not len(pages))
        decided = text.isascii() and tokens == [text.lower()] and not self.matcher.minds_case(term)
        return having, having if decided else nothing

    def _postings(self, tokens: list[str], prefix: bool) -> Postings:
        phrase = '"{}"'.format(" ".join(tokens)) + "*" * prefix
        ready = [] if prefix else list(filter(None, map(self._ready, dict.fromkeys(tokens))))
        if len(ready) < len(set(tokens)):
            return postings(self._atlas, phrase)
        if len(tokens) == 1:
            return ready[0]
        # Ranking a phrase takes FTS5 thrice as long as finding it, so one made of common words gets their scores.
        scores, words_had = np.zeros_like(self.scores), np.zeros(len(self.scores), np.int16)
        for word in ready:
            np.add.at(scores, word.pages, word.scores)
            np.add.at(words_had, word.pages, np.int16(1))
        pages = np.flatnonzero(words_had == len(ready))
        if self._hasty and len(pages) >= LOOSE_FROM:
            self.loose = True
        else:
            pages = selected(self._atlas, "SELECT group_concat(rowid) FROM body WHERE body MATCH ?", phrase)
        return Postings(pages, scores[pages])

    def _ready(self, word: str) -> Postings | None:
        row = self._atlas.database.execute("SELECT pages, scores FROM common_words WHERE word = ?", [word]).fetchone()
        return Postings.unpacked(*row) if row else None

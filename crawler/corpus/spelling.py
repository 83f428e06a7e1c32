"""Did you mean."""

import re
from collections.abc import Iterable

from crawler.corpus.atlas import Atlas
from crawler.corpus.tokens import tokens_of
from crawler.guidance.query import Words

LONGEST_WORD = 32
_SHORTEST_WORD = 3
_TWO_SLIPS_FROM = 6
_MOST_WORDS = 8


def respelled(atlas: Atlas, query: str, absent: Iterable[Words]) -> str | None:
    """The query with each word that no page has replaced by the nearest that many have."""
    words = dict.fromkeys(word for term in absent if not term.prefix for word in tokens_of(term.text))
    better = query
    for word in list(words)[:_MOST_WORDS]:
        if nearest := _nearest(atlas, word):
            better = re.sub(rf"(?<!\w)(?!(?-i:AND|NOT)\b){re.escape(word)}(?![\w*])", nearest, better, flags=re.I)
    return better if better != query else None


def _nearest(atlas: Atlas, word: str) -> str | None:
    known = atlas.value("SELECT rowid FROM body WHERE body MATCH ?", f'"{word}"')
    if known or word.isdigit() or not _SHORTEST_WORD <= len(word) <= LONGEST_WORD:
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
    query = "SELECT group_concat(word, ' ') FROM words WHERE length BETWEEN ? AND ?"
    similar = (atlas.value(query, len(word) - slips, len(word) + slips) or "").split()
    close = process.extract(word, similar, scorer=OSA.distance, score_cutoff=slips, limit=200)
    popularity = "SELECT pages FROM words WHERE length = ? AND word = ?"
    ranked = [(distance, -atlas.value(popularity, len(each), each), each) for each, distance, _ in close if distance]
    return min(ranked)[2] if ranked else None

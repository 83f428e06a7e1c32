"""The words of a query and its hints, each with a bit, so that what a text mentions fits in a byte.

A query mask has six bits for words (longer queries share them), then EXACT and EVERY. A hint mask has eight for words.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import or_
from typing import NamedTuple

import numpy as np

from crawler.web.page import Page

WORD_BITS = 6
ANY_WORD = (1 << WORD_BITS) - 1
EXACT = 1 << WORD_BITS
"""A whole term as the query spells it: a phrase, if the query has any."""
EVERY = EXACT << 1
"""All the query's words in one place."""
BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(np.float32)
"""The eight bits of each byte."""

_SHORTEST_STEM = 4
_ENDINGS = ("ations", "ation", "ings", "ions", "ing", "ion", "ies", "ers", "es", "ed", "er", "ly", "s", "e", "y")
_FILLERS = frozenset(("a", "an", "and", "at", "by", "for", "in", "is", "of", "on", "or", "the", "to", "with"))


class Word(NamedTuple):
    spelling: str
    stem: str
    pattern: re.Pattern[str]
    whole: re.Pattern[str]
    """Only the word itself or its plural."""
    channel: int


class Terms:
    def __init__(self, phrases: Sequence[Sequence[str]], hints: Sequence[Sequence[str]]) -> None:
        self.words = _numbered(phrases, WORD_BITS)
        self.hint_words = _numbered(hints, 8)
        self.channels = min(len(self.words), WORD_BITS)
        self.every_word = (1 << self.channels) - 1
        longer = [phrase for phrase in phrases if len(phrase) > 1]
        self.has_phrase = bool(longer)
        self.exact = [_exact_pattern(phrase) for phrase in longer or phrases if phrase]
        # Addresses shorten words: "config" for "configuration".
        self._abbreviations = {
            word.spelling[:length]: 1 << word.channel
            for word in self.words
            for length in range(_SHORTEST_STEM, min(len(word.stem), 12))
        }
        hint_masks = [mask for hint in hints if (mask := self.hint_mask(" ".join(hint)))]
        each_hint = np.array([BITS @ BITS[mask] / BITS[mask].sum() for mask in hint_masks or [255]]) ** 2
        self.hint_share = (255 * each_hint.mean(axis=0)).astype(np.uint8)
        """For each hint mask, how much of the hints it covers. Half of a hint counts for a quarter."""
        lengths = np.array([mask.bit_count() for mask in hint_masks or [255]])
        in_turn = [each_hint[: at + 1][lengths[: at + 1] >= length].min(axis=0) for at, length in enumerate(lengths)]
        self.hint_progress = (255 * np.mean(in_turn, axis=0)).astype(np.uint8)
        """The same, but a hint counts only as far as the earlier ones with at least as many words are met."""
        self._leading_hints = list(accumulate(hint_masks, or_, initial=0))

    def hints_met(self, progress: int) -> int:
        """The mask of the leading hints that a path with this much progress has met."""
        return max(mask for mask in self._leading_hints if self.hint_progress[mask] <= progress)

    def mask(self, text: str) -> int:
        """`text` is in lower case."""
        mask = _mask(self.words, text)
        if mask and any(pattern.search(text) for pattern in self.exact):
            mask |= EXACT
        return mask | EVERY if mask and mask & ANY_WORD == self.every_word else mask

    def address_mask(self, text: str, tokens: Iterable[str]) -> int:
        mask = self.mask(text)
        for token in tokens:
            mask |= self._abbreviations.get(token, 0)
        return mask

    def hint_mask(self, text: str) -> int:
        return _mask(self.hint_words, text)

    def counts(self, page: Page) -> list[int]:
        """How often the page mentions the words of each bit."""
        counts = [0] * self.channels
        for word in self.words:
            counts[word.channel] += page.mentions(word.stem)
        return counts


def _numbered(phrases: Sequence[Sequence[str]], bits: int) -> list[Word]:
    spellings = list(dict.fromkeys(word for phrase in phrases for word in phrase))
    telling = [spelling for spelling in spellings if spelling not in _FILLERS] or spellings
    return [_word(spelling, number % bits) for number, spelling in enumerate(telling)]


def _word(spelling: str, channel: int) -> Word:
    stems = (spelling.removesuffix(ending) for ending in _ENDINGS if spelling.endswith(ending))
    stem = next((stem for stem in stems if len(stem) >= _SHORTEST_STEM), spelling)
    pattern = re.escape(stem)
    # A longer stem counts inside an identifier too; a short one would turn up everywhere.
    if len(stem) < _SHORTEST_STEM and stem.isascii():
        pattern += f"(?<![a-z]{pattern})s?(?![a-z])"
    return Word(spelling, stem, re.compile(pattern), _exact_pattern([spelling], "s?"), channel)


def _exact_pattern(phrase: Sequence[str], ending: str = "") -> re.Pattern[str]:
    # The literal comes before the look-behind because `re` is fast only on a literal prefix.
    first, *rest = map(re.escape, phrase)
    return re.compile(r"[\W_]{1,40}".join([f"{first}(?<![a-z]{first})", *rest]) + ending + "(?![a-z])")


def _mask(words: Sequence[Word], text: str) -> int:
    mask = 0
    for _, stem, pattern, _, channel in words:
        if stem in text and pattern.search(text):
            mask |= 1 << channel
    return mask

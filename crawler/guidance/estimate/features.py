"""Turns evidence and lessons into the network's inputs."""

import math

import numpy as np

from crawler.guidance.estimate.address import Form, Vocabulary
from crawler.guidance.estimate.evidence import HIGHEST, MASKS, SUMS, Column, Floats, Rows
from crawler.guidance.estimate.lessons import GROUPS, Lessons, Total
from crawler.guidance.estimate.placement import Role
from crawler.guidance.estimate.terms import BITS, WORD_BITS, Terms

_COLUMNS = list(Column)
_FLAGS = {Column.FORM: Form, Column.VOCABULARY: Vocabulary, Column.ROLE: Role}
_FRAGMENTS = (Column.FRAGMENTS_1, Column.FRAGMENTS_2)
_AMOUNTS = [
    Column.PATH_DEPTH,
    Column.NAME_LENGTH,
    Column.ANCHOR_LENGTH,
    *_FRAGMENTS,
    *_COLUMNS[HIGHEST],
    *_COLUMNS[SUMS],
]
_OF_MASK = ("share", "rarity", "exact", "every")
_OF_HUNT = ("pages", "hits", "hit_rate", "near_hit_rate", "words", "phrase", "hints", "rarest", "commonest")

NAMES = [
    *(f"{column.name}.{flag.name}" for column, flags in _FLAGS.items() for flag in flags),
    *(column.name for column in _AMOUNTS),
    *(f"{column.name}.{part}" for column in _COLUMNS[MASKS] for part in _OF_MASK),
    *(f"GROUP.{column.name}.{total.name}" for column in GROUPS for total in Total),
    *(f"HUNT.{name}" for name in _OF_HUNT),
]

_HINT_PATIENCE = 25
_FLAG_COLUMNS = np.array(list(_FLAGS))
_AMOUNT_COLUMNS = np.array(_AMOUNTS)
_BYTES = np.arange(256, dtype=np.float32)
_SCALES = np.concatenate(
    [
        np.sqrt(BITS.mean(axis=1))
        if column in _FRAGMENTS
        else np.log1p(_BYTES) / 4
        if column >= SUMS.start
        else _BYTES / 255
        for column in _AMOUNTS
    ]
)
_SCALE_STARTS = 256 * np.arange(len(_AMOUNTS))
_EXACT_AND_EVERY = np.eye(8)[WORD_BITS:].tolist()


def _hints_in_turn(rows: Rows, lessons: Lessons) -> Rows:
    """A hint met before its turn does not count, until it seems that the site has other words for the earlier one."""
    rows = rows.copy()
    if lessons.pages > _HINT_PATIENCE:
        rows[:, Column.HINT_OUT_OF_TURN] = 0
    for column in (Column.HINTED, Column.HINTED_NEARBY):
        rows[:, column] -= np.minimum(rows[:, column], rows[:, Column.HINT_OUT_OF_TURN])
    return rows


def features_of(rows: Rows, lessons: Lessons, terms: Terms) -> Floats:
    """A row for each link, in the order of NAMES."""
    count = len(rows)
    if terms.hint_words:
        rows = _hints_in_turn(rows, lessons)
    rarities = [min(rarity, 10) / 10 for rarity in lessons.rarities]
    by_bit = np.array([lessons.weights, rarities + [0] * (8 - len(rarities)), *_EXACT_AND_EVERY], np.float32)
    # Capped near the limits of the training hunts, beyond which the network would only be guessing.
    hunt = (
        math.log1p(min(lessons.pages, 400)) / 4,
        math.log1p(min(lessons.hits, 10)) / 2,
        lessons.means[Total.HITS],
        lessons.means[Total.NEAR_HITS],
        min(terms.channels, 4) / 4,
        terms.has_phrase,
        bool(terms.hint_words),
        max(rarities, default=0),
        min(rarities, default=0),
    )
    parts = (
        BITS.take(rows.take(_FLAG_COLUMNS, axis=1), axis=0).reshape(count, -1),
        _SCALES.take(rows.take(_AMOUNT_COLUMNS, axis=1) + _SCALE_STARTS),
        (BITS @ by_bit.T).take(rows[:, MASKS], axis=0).reshape(count, -1),
        lessons.of_groups(rows).reshape(count, -1),
        np.array([hunt], np.float32).repeat(count, axis=0),
    )
    return np.concatenate(parts, axis=1)

"""The evidence on a link: one byte for each column, pooled over every page that links to it."""

from collections.abc import Sequence
from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.uint8]
Floats = NDArray[np.float32]


class Column(IntEnum):
    # Set at the first sighting: the groups whose lessons apply to the link, then facts about its address.
    DIRECTORY = 0
    FAMILY = auto()
    WORD_1 = auto()
    WORD_2 = auto()
    WORD_3 = auto()
    FORM = auto()
    VOCABULARY = auto()
    PATH_DEPTH = auto()
    NAME_LENGTH = auto()
    ANCHOR_LENGTH = auto()
    # Masks of query words (see terms.py), pooled by OR.
    IN_FOLDER = auto()
    IN_NAME = auto()
    IN_ANCHOR = auto()
    IN_BLOCK = auto()
    IN_HEADING = auto()
    IN_VICINITY = auto()
    # Three more groups, set at the first sighting.
    PARENT = auto()
    SECTION = auto()
    PLACE = auto()
    # Flags, pooled by OR.
    ROLE = auto()
    # A bit for each place in the target that links point at, pooled by OR. Many places mean a long page.
    FRAGMENTS_1 = auto()
    FRAGMENTS_2 = auto()
    # The highest value seen. Counts and lengths are as `squash` gives them, and shares run from 0 to 255.
    LIST_DEPTH = auto()
    SUBITEMS = auto()
    FEW_SIBLINGS = auto()
    REPEATS = auto()
    EARLINESS = auto()
    PROMINENCE = auto()
    SHALLOWNESS = auto()
    PARENT_RELEVANCE = auto()
    PATH_SHARE = auto()
    ANCHOR_SHARE = auto()
    ANCHOR_DENSITY = auto()
    EXCLUSIVENESS = auto()
    NEW_TO_PATH = auto()
    NEAR_TERM = auto()
    NEAR_RAREST = auto()
    HINTED = auto()
    HINTED_NEARBY = auto()
    HINT_NEW_TO_PATH = auto()
    HINT_PROGRESS = auto()
    HINT_OUT_OF_TURN = auto()
    # Sums, which stop at 255.
    SIGHTINGS = auto()
    FROM_HITS = auto()
    VOTES = auto()
    VOTES_OF_HITS = auto()
    VOTES_OF_RELEVANT = auto()
    NAMING_ANCHORS = auto()


WIDTH = len(Column)
NOTHING = bytes(WIDTH)
MASKS = slice(Column.IN_FOLDER, Column.PARENT)
HIGHEST = slice(Column.LIST_DEPTH, Column.SIGHTINGS)
SUMS = slice(Column.SIGHTINGS, WIDTH)
_IS_SUM = np.arange(WIDTH) >= SUMS.start
_IS_HIGHEST = (np.arange(WIDTH) >= HIGHEST.start) & ~_IS_SUM


def squash(count: int) -> int:
    """A count as a byte: about 16 for each doubling."""
    bits = count.bit_length()
    return min(255, 16 * bits + ((count << 5 >> bits) & 15))


def to_rows(evidence: Sequence[bytes]) -> Rows:
    """Evidence of another length, such as none at all, reads as nothing known."""
    joined = b"".join([pooled if len(pooled) == WIDTH else NOTHING for pooled in evidence])
    return np.frombuffer(joined, np.uint8).reshape(-1, WIDTH)


def pool(known: Rows, seen: Rows) -> list[bytes]:
    pooled = known | seen
    # Whole rows are quicker to work on than slices of them.
    np.maximum(known, seen, out=pooled, where=_IS_HIGHEST)
    np.add(known, np.minimum(seen, ~known), out=pooled, where=_IS_SUM)
    joined = pooled.tobytes()
    return [joined[start : start + WIDTH] for start in range(0, len(joined), WIDTH)]

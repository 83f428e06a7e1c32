"""Calendars and counters that page on for ever with nothing new."""

import re
from typing import NamedTuple, Protocol
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

MAX_DULL_DATES = 24
MAX_DULL_NUMBERS = 500
# Two pages whose profiles are closer than this differ by no more than the names of a few months and days.
_SAME_TEXT = 48
_BINS = 32
_FIGURE_WEIGHT = 4

_DIGITS = re.compile(r"\d+")
_DATED = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d[-/_]?(?:0?[1-9]|1[0-2])(?:[-/_]?[0-3]?\d)?(?!\d)|(?:calendar|year|month|week|date|day)\W+-?\d",
    re.IGNORECASE,
)
# A decimal or a long number that is neither a year nor part of a date or a time.
# It starts with the digit, not the look behind, so that the search skips quickly over letters.
_FIGURE = re.compile(rb"\d(?<![\d.,/:-]\d)(?:\d*[.,]\d+|(?!(?<=1)9\d\d|(?<=2)0\d\d)\d{2,})(?![.,/:-]?\d)")
_NOT_LETTERS = b"0123456789 \t\r\n"


class Worded(Protocol):
    url: str

    @property
    def joined(self) -> bytes:
        """The page's text, in lower case."""


class Rut(NamedTuple):
    """How many pages along a run of dated or numbered URLs said nothing new, and the profile of the last."""

    dull: int
    profile: str


class RutWatch:
    """Follows a run from one page to its links."""

    def __init__(self, page: Worded, rut: Rut | None) -> None:
        self._page = page
        self._before = rut
        self._dated = bool(_DATED.search(page.url))
        self._shape = _DIGITS.sub("0", page.url) if _DIGITS.search(page.url.split("/", 3)[3]) else None
        self._here: Rut | None = None

    def continued_by(self, url: str) -> Rut | None:
        """The run that a link would continue, if any."""
        if not ((self._dated and _DATED.search(url)) or (self._shape and _DIGITS.sub("0", url) == self._shape)):
            return None
        if self._here is None:
            profile, dull = _profile(self._page.joined), 0
            if self._before:
                change = profile - np.frombuffer(bytes.fromhex(self._before.profile), np.int8)
                dull = self._before.dull + (int(np.abs(change.astype(int)).sum()) < _SAME_TEXT)
            self._here = Rut(dull, profile.tobytes().hex())
        return self._here

    def is_endless(self, rut: Rut) -> bool:
        return rut.dull >= (MAX_DULL_DATES if self._dated else MAX_DULL_NUMBERS)


def _profile(text: bytes) -> NDArray[np.int8]:
    """How often each letter occurs, with the page's figures hashed in. The counts wrap round; differences survive."""
    letters = np.frombuffer(text.translate(None, _NOT_LETTERS), np.uint8)
    figures = np.array([crc32(figure) for figure in _FIGURE.findall(text, 0, 20_000)], dtype=int)
    counts = np.bincount(letters % _BINS, minlength=_BINS) + _FIGURE_WEIGHT * np.bincount(
        figures % _BINS, minlength=_BINS
    )
    return counts.astype(np.int8)

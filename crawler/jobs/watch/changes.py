"""What a watch reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Mark = Literal["same", "added", "removed"]
Kind = Literal["changed", "added", "removed", "trouble"]
_BRACKETS: dict[Mark, tuple[str, str]] = {"same": ("", ""), "added": ("{+", "+}"), "removed": ("[-", "-]")}


@dataclass(frozen=True, slots=True)
class Piece:
    mark: Mark
    text: str

    def parts(self) -> tuple[str, str]:
        """The words, and the space after them, which is not worth marking."""
        words = self.text.rstrip()
        return words, self.text[len(words) :]


Passage = tuple[Piece, ...]


@dataclass(frozen=True, slots=True)
class Change:
    url: str
    change: Kind
    title: str
    detail: str
    """The cause of trouble or of a removal, or which way the query turned."""
    diff: str
    """The passages as text, one a line, with `[-removed-]` and `{+added+}` words."""
    passages: tuple[Passage, ...]
    """The first places that differ, each with a few words on either side."""
    watch: str
    version: int
    """The page's newest version in the history; 0 if it has none."""
    at: datetime


def bracketed(pieces: Iterable[Piece]) -> str:
    return "".join(piece.parts()[0].join(_BRACKETS[piece.mark]) + piece.parts()[1] for piece in pieces)

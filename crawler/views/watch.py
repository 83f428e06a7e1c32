"""Changes, and the words that differ."""

from collections.abc import Iterable, Iterator, Sequence

import click

from crawler.jobs.watch.changes import Change, Piece, bracketed
from crawler.jobs.watch.request import Watch
from crawler.units import printable
from crawler.views.base import View
from crawler.views.formats import coloured, wrapped

_COLOURS = {"changed": "yellow", "added": "green", "removed": "red", "trouble": "magenta"}
_INDENT = 9


class WatchView(View[Watch, Change]):
    def columns(self) -> Sequence[str]:
        return ("url", "change", "title", "detail", "diff", "watch", "version", "at")

    def lines(self, changes: Iterable[Change]) -> Iterable[str]:
        return map(_change_block, changes)


def marked(pieces: Iterable[Piece]) -> str:
    """The brackets stay beside the colours, for those who cannot tell red from green."""
    return "".join(_styled(piece) for piece in pieces).strip()


def passage_lines(passages: Iterable[Iterable[Piece]], indent: int = 0) -> Iterator[str]:
    return (line for passage in passages for line in wrapped(marked(passage), indent))


def _styled(piece: Piece) -> str:
    words, space = piece.parts()
    text = "\n".join(map(printable, bracketed([Piece(piece.mark, words)]).split("\n")))
    return (click.style(text, fg=_COLOURS[piece.mark]) if piece.mark != "same" and coloured() else text) + space


def _change_block(change: Change) -> str:
    heading = click.style(change.change.ljust(_INDENT), fg=_COLOURS[change.change], bold=True)
    lines = [
        click.style(printable(change.title), bold=True) * bool(change.title),
        click.style(printable(change.url), fg="blue"),
        printable(change.detail),
        *passage_lines(change.passages, _INDENT),
    ]
    return heading + f"\n{' ' * _INDENT}".join(filter(None, lines)) + "\n"


VIEW = WatchView

"""Snippets on a terminal."""

from collections.abc import Iterable

import click

from crawler.units import printable
from crawler.views.formats import coloured


def highlighted(parts: Iterable[tuple[str, bool]]) -> str:
    marking = click.style("{}", fg="yellow", bold=True) if coloured() else "«{}»"
    return "".join((marking if marked else "{}").format(printable(text)) for text, marked in parts)

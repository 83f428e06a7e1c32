"""Tables, JSON lines and CSV. Text from pages stays text in each."""

import csv
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from shutil import get_terminal_size

import click
import msgspec

from crawler.units import printable


class _Echo:
    def write(self, line: str) -> str:
        return line


def table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    cells = [[column.upper() for column in columns], *([printable(_text(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, line in enumerate(cells):
        yield click.style("  ".join(map(str.ljust, line, widths)).rstrip(), bold=number == 0)


def wrapped(text: str, indent: int) -> list[str]:
    width = get_terminal_size().columns - indent - 1
    return click.wrap_text(text, width).splitlines() if sys.stdout.isatty() and width > 20 else [text]


def coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def json_lines(rows: Iterable[object]) -> Iterator[str]:
    for row in rows:
        # JSON escapes the C0 controls, but a terminal obeys the C1 ones too.
        line = msgspec.json.encode(row).decode()
        if (safe := printable(line)) != line:
            line = "".join(old if old == new else f"\\u{ord(old):04x}" for old, new in zip(line, safe, strict=True))
        yield line + "\n"


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    writer = csv.writer(_Echo())
    return (writer.writerow(map(_inert, row)) for row in rows)


def _inert(value: object) -> str:
    """A spreadsheet runs a cell that begins like a formula."""
    text = "\n".join(map(printable, _text(value).expandtabs().split("\n")))
    return f"'{text}" if isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "; ".join(map(str, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

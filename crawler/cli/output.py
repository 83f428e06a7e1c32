"""Standard output."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import click

from crawler.views.formats import coloured, csv_lines, json_lines, table


def write(output: str, pieces: Iterable[str]) -> None:
    """A table follows the terminal's encoding and colours. The other formats are always UTF-8."""
    if output == "table":
        click.echo("".join(pieces), nl=False, color=coloured())
    else:
        sys.stdout.buffer.writelines(map(str.encode, pieces))
        sys.stdout.buffer.flush()


def echo_lines(lines: Iterable[str]) -> None:
    write("table", (f"{line}\n" for line in lines))


def write_rows(output: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """For listings. JSON lines hold every field of a row; the other forms hold `columns`."""
    cells = ([row.get(column) for column in columns] for row in rows)
    if output == "table":
        echo_lines(table(columns, cells))
    else:
        write(output, json_lines(rows) if output == "jsonl" else csv_lines(chain([columns], cells)))


def stop_writing() -> None:
    """After standard output has failed, keeps Python from complaining again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

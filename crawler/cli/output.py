"""Results on standard output, as a table, JSON lines or CSV. Text from pages stays text in each."""

import csv
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from shutil import get_terminal_size
from typing import Any

import click
import msgspec

from crawler.jobs.crawl import Crawl
from crawler.jobs.hunt.request import Hit
from crawler.units import printable

_HIT_COLUMNS = ("url", "title", "snippet", "score", "path", "anchors", "requests", "new")


def write_rows(output: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """For listings. JSON lines hold every field of a row; the other forms hold `columns`."""
    if output == "jsonl":
        _write_json(rows)
    elif output == "csv":
        _write_csv([columns])
        _write_csv([row.get(column) for column in columns] for row in rows)
    else:
        cells = [[column.upper() for column in columns]]
        cells += [[printable(_text(row.get(column))) for column in columns] for row in rows]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for number, line in enumerate(cells):
            _echo(click.style("  ".join(map(str.ljust, line, widths)).rstrip(), bold=number == 0))


def hit_writer(output: str, crawl: Crawl[Any]) -> Callable[[Iterable[Hit]], None]:
    """A function that prints hits as they arrive."""
    if output == "jsonl":
        return lambda hits: _write_json(_without_blanks(msgspec.to_builtins(hit)) for hit in hits)
    if output == "csv":
        added = [*getattr(crawl, "extract", ()), *["content"] * bool(getattr(crawl, "content", None))]
        _write_csv([[*_HIT_COLUMNS, *added]])
        return lambda hits: _write_csv(map(_hit_cells, hits))
    numbers = count(1)

    def write(hits: Iterable[Hit]) -> None:
        for hit in hits:
            _echo(_hit_block(next(numbers), hit))

    return write


def stop_writing() -> None:
    """After standard output has failed, keeps Python from complaining again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _hit_block(number: int, hit: Hit) -> str:
    highlighted = click.style("{}", fg="yellow", bold=True) if _coloured() else "«{}»"
    snippet = "".join((highlighted if marked else "{}").format(printable(text)) for text, marked in hit.snippet_parts())
    route = " › ".join(
        printable(step.anchor[:59] + "…" if len(step.anchor) > 60 else step.anchor or step.url) for step in hit.path
    )
    lines = [
        f"{number:>3}  {click.style(printable(hit.title) or '(no title)', bold=True)}  "
        + click.style(f"{hit.score:.2f}", dim=True)
        + click.style("  new", fg="green", bold=True) * bool(hit.new),
        click.style(printable(hit.url), fg="blue"),
        *_wrapped(snippet),
        *(f"{printable(name)}: {printable(' | '.join(values))}" for name, values in hit.fields.items()),
        *map(printable, (hit.content or "").expandtabs().splitlines()),
        click.style(f"via {route}", dim=True),
    ]
    return "\n     ".join(filter(None, lines)) + "\n"


def _wrapped(text: str) -> list[str]:
    width = get_terminal_size().columns - 6
    return click.wrap_text(text, width).splitlines() if sys.stdout.isatty() and width > 20 else [text]


def _hit_cells(hit: Hit) -> list[object]:
    path = " > ".join(step.url for step in hit.path)
    anchors = " > ".join(step.anchor for step in hit.path[1:])
    added = [" | ".join(values) for values in hit.fields.values()] + [hit.content] * (hit.content is not None)
    return [hit.url, hit.title, hit.snippet, hit.score, path, anchors, hit.requests, hit.new, *added]


def _without_blanks(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value is not None and value != {}}


def _write_json(rows: Iterable[object]) -> None:
    for row in rows:
        # JSON escapes the C0 controls, but a terminal obeys the C1 ones too.
        line = msgspec.json.encode(row).decode()
        if (safe := printable(line)) != line:
            line = "".join(old if old == new else f"\\u{ord(old):04x}" for old, new in zip(line, safe, strict=True))
        sys.stdout.buffer.write(line.encode() + b"\n")
    sys.stdout.buffer.flush()


def _write_csv(rows: Iterable[Iterable[object]]) -> None:
    csv.writer(sys.stdout).writerows(map(_inert, row) for row in rows)
    sys.stdout.flush()


def _inert(value: object) -> str:
    """A spreadsheet runs a cell that begins like a formula."""
    text = "\n".join(map(printable, _text(value).expandtabs().split("\n")))
    return f"'{text}" if isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text


def _text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _echo(text: str) -> None:
    click.echo(text, color=_coloured())

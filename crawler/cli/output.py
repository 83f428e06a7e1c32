"""Results on standard output, as a table, JSON lines or CSV. Text from pages stays text in each."""

import csv
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from shutil import get_terminal_size
from typing import Any, Generic

import click
import msgspec

from crawler.errors import UsageError
from crawler.jobs.crawl import Crawl, Request, Result
from crawler.units import printable

_LEFT_OUT_WHEN_BLANK = ("new", "fields", "content")


def write_rows(output: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """For listings. JSON lines hold every field of a row; the other forms hold `columns`."""
    if output == "jsonl":
        _write_json(rows)
    elif output == "csv":
        _write_csv([columns])
        _write_csv([row.get(column) for column in columns] for row in rows)
    else:
        echo_lines(table(columns, ([row.get(column) for column in columns] for row in rows)))


class View(Generic[Request, Result]):
    """How a kind's results are printed. crawler/cli/views/KIND.py sets VIEW to a subclass."""

    formats: tuple[str, ...] = ("table", "jsonl", "csv")

    def __init__(self, crawl: Request) -> None:
        self.crawl = crawl

    def columns(self) -> Sequence[str]:
        """For CSV."""
        raise NotImplementedError

    def cells(self, result: Result) -> Sequence[object]:
        return [getattr(result, column) for column in self.columns()]

    def lines(self, results: Iterable[Result]) -> Iterable[str]:
        """For people. Text from pages must have been through `printable`."""
        raise NotImplementedError

    def holds_back(self, output: str) -> bool:
        """Whether to print nothing until the job ends, and then all at once, `ordered`."""
        return False

    def ordered(self, results: Iterable[Result]) -> Iterable[Result]:
        return results

    def writer(self, output: str) -> Callable[[Iterable[Result]], None]:
        if output == "jsonl":
            return lambda results: _write_json(_without_blanks(msgspec.to_builtins(each)) for each in results)
        if output == "csv":
            _write_csv([self.columns()])
            return lambda results: _write_csv(map(self.cells, results))
        return lambda results: echo_lines(self.lines(results))


def view_of(crawl: Crawl[Result], output: str) -> View[Any, Result]:
    view: View[Any, Result] = import_module(f"crawler.cli.views.{crawl.kind}").VIEW(crawl)
    if output not in view.formats:
        raise UsageError(f"a {crawl.kind} job has no {output} format; choose from {', '.join(view.formats)}")
    return view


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


def echo_lines(lines: Iterable[str]) -> None:
    if text := "".join(f"{line}\n" for line in lines):
        click.echo(text, nl=False, color=coloured())


def stop_writing() -> None:
    """After standard output has failed, keeps Python from complaining again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _without_blanks(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _LEFT_OUT_WHEN_BLANK or value not in (None, {})}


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
    if isinstance(value, tuple):
        return "; ".join(map(str, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)

"""What the views of all kinds share."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, Generic

import msgspec

from crawler.errors import UsageError
from crawler.jobs.crawl import Crawl, Request, Result
from crawler.views.formats import csv_lines, json_lines

_LEFT_OUT_WHEN_BLANK = ("new", "fields", "content")


class View(Generic[Request, Result]):
    """How a kind's results are printed. crawler/views/KIND.py sets VIEW to a subclass."""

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

    def opening(self, output: str) -> Iterable[str]:
        return csv_lines([self.columns()]) if output == "csv" else ()

    def encoded(self, output: str, results: Iterable[Result]) -> Iterable[str]:
        """Lines with their endings."""
        if output == "jsonl":
            return json_lines(_without_blanks(msgspec.to_builtins(each)) for each in results)
        return csv_lines(map(self.cells, results)) if output == "csv" else (f"{line}\n" for line in self.lines(results))

    def document(self, output: str, results: Iterable[Result]) -> Iterator[str]:
        yield from self.opening(output)
        yield from self.encoded(output, results)


def view_of(crawl: Crawl[Result], output: str) -> View[Any, Result]:
    view: View[Any, Result] = import_module(f"crawler.views.{crawl.kind}").VIEW(crawl)
    if output not in view.formats:
        raise UsageError(f"a {crawl.kind} job has no {output} format; choose from {', '.join(view.formats)}")
    return view


def _without_blanks(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _LEFT_OUT_WHEN_BLANK or value not in (None, {})}

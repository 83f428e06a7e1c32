"""The results of a search."""

from collections.abc import Iterable, Iterator
from shlex import quote

import click

from crawler.corpus.results import SearchHit, SearchResults
from crawler.corpus.walks import Hop
from crawler.units import counted, printable
from crawler.views.formats import csv_lines, json_lines, wrapped
from crawler.views.snippets import highlighted


def encoded(results: SearchResults, output: str) -> Iterable[str]:
    if output == "csv":
        rows = (
            [hit.url, hit.title, hit.snippet, hit.score, " > ".join(hop.url for hop in hit.path)] for hit in results
        )
        return csv_lines([["url", "title", "snippet", "score", "path"], *rows])
    if output == "jsonl":
        return json_lines(results)
    return (_block(number, hit) + "\n" for number, hit in enumerate(results, results.offset + 1))


def summary_of(results: SearchResults, page: int) -> Iterator[str]:
    total = "at most " * (not results.exact) + counted(results.total, "result")
    if results.problem:
        yield printable(f"No results: {results.problem}")
    elif not results:
        yield f"There is no page {page}, with {total}"
    elif len(results) == results.total:
        yield total
    else:
        onward = f"; --page {page + 1} shows more" * results.more
        yield f"{results.offset + 1:,} to {results.offset + len(results):,} of {total}{onward}"
    if results.suggestion:
        yield printable(f"Did you mean {quote(results.suggestion)}?")


def _block(number: int, hit: SearchHit) -> str:
    route = "".join((" → " if hop.link == "side" else " › ") + _name(hop) for hop in hit.path)[3:]
    lines = [
        f"{number:>3}  {click.style(printable(hit.title) or '(no title)', bold=True)}  "
        + click.style(f"{hit.score:.2f}", dim=True),
        click.style(printable(hit.url), fg="blue"),
        *wrapped(highlighted(hit.snippet_parts()), 5),
        click.style(f"via {route}", dim=True) * (len(hit.path) > 1),
    ]
    return "\n     ".join(filter(None, lines)) + "\n"


def _name(hop: Hop) -> str:
    name = hop.title or hop.anchor
    name = name[:49] + "…" if len(name) > 50 else name or hop.url
    return printable(name) + f" [{','.join(map(str, hop.steps))}]" * bool(hop.steps)

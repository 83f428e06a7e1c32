"""Hits."""

from collections.abc import Iterable, Sequence
from itertools import count

import click

from crawler.jobs.hunt.request import Hit, Hunt
from crawler.units import printable
from crawler.views.base import View
from crawler.views.formats import wrapped
from crawler.views.snippets import highlighted


class HuntView(View[Hunt, Hit]):
    def __init__(self, crawl: Hunt) -> None:
        super().__init__(crawl)
        self._numbers = count(1)

    def columns(self) -> Sequence[str]:
        added = [*self.crawl.extract, *["content"] * bool(self.crawl.content)]
        return ["url", "title", "snippet", "score", "path", "anchors", "requests", "new", *added]

    def cells(self, hit: Hit) -> Sequence[object]:
        path = " > ".join(step.url for step in hit.path)
        anchors = " > ".join(step.anchor for step in hit.path[1:])
        added = [" | ".join(values) for values in hit.fields.values()] + [hit.content] * (hit.content is not None)
        return [hit.url, hit.title, hit.snippet, hit.score, path, anchors, hit.requests, hit.new, *added]

    def lines(self, hits: Iterable[Hit]) -> Iterable[str]:
        return (_hit_block(next(self._numbers), hit) for hit in hits)

    def holds_back(self, output: str) -> bool:
        return bool(self.crawl.about)

    def ordered(self, hits: Iterable[Hit]) -> Iterable[Hit]:
        return sorted(hits, key=lambda hit: -hit.score) if self.crawl.about else hits


def _hit_block(number: int, hit: Hit) -> str:
    snippet = highlighted(hit.snippet_parts())
    route = " › ".join(
        printable(step.anchor[:59] + "…" if len(step.anchor) > 60 else step.anchor or step.url) for step in hit.path
    )
    lines = [
        f"{number:>3}  {click.style(printable(hit.title) or '(no title)', bold=True)}  "
        + click.style(f"{hit.score:.2f}", dim=True)
        + click.style("  new", fg="green", bold=True) * bool(hit.new),
        click.style(printable(hit.url), fg="blue"),
        *wrapped(snippet, 5),
        *(f"{printable(name)}: {printable(' | '.join(values))}" for name, values in hit.fields.items()),
        *map(printable, (hit.content or "").expandtabs().splitlines()),
        click.style(f"via {route}", dim=True),
    ]
    return "\n     ".join(filter(None, lines)) + "\n"


VIEW = HuntView

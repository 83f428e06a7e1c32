"""Offers."""

from collections.abc import Iterable, Iterator, Sequence

import click

from crawler.jobs.shop.request import Shop, ShopOffer
from crawler.units import printable
from crawler.views.base import View
from crawler.views.formats import table

_NAME_LENGTH = 48


class ShopView(View[Shop, ShopOffer]):
    def columns(self) -> Sequence[str]:
        offer = ("store", "name", "price", "shipping", "total", "currency", "availability", "url")
        return (*offer, "used", "converted", "status", "reason", "alerts", "previous")

    def cells(self, offer: ShopOffer) -> Sequence[object]:
        return [" ".join(cell) if isinstance(cell, tuple) else cell for cell in super().cells(offer)]

    def holds_back(self, output: str) -> bool:
        return True

    def ordered(self, offers: Iterable[ShopOffer]) -> Iterable[ShopOffer]:
        return self.crawl.ranked(offers)

    def lines(self, results: Iterable[ShopOffer]) -> Iterator[str]:
        answers = list(results)
        if offers := [each for each in answers if each.price is not None]:
            converts = [f"in {self.crawl.currency}"] * bool(self.crawl.rates)
            columns = ["shop", "product", "price", "shipping", "total", "currency", *converts, "availability", "link"]
            yield from table(columns, zip(*self._columns(offers), strict=True))
        if alerted := [each for each in offers if each.alerts]:
            yield ""
            for each in alerted:
                yield click.style(printable(f"{each.store_name}: {each.cost}, {', '.join(each.remarks)}"), fg="green")
        if others := [each for each in answers if each.price is None]:
            yield from [""] * bool(offers)
            rows = ([each.store_name, f"{each.status.replace('-', ' ')}: {each.reason}", each.url] for each in others)
            yield from table(["no offer from", "reason", "visit by hand"], rows)

    def _columns(self, offers: list[ShopOffer]) -> Iterator[list[str]]:
        yield [each.store_name for each in offers]
        yield [_shortened(each.name or "") + " (used)" * each.used for each in offers]
        yield _aligned([f"{each.price:,}" for each in offers])
        yield _aligned(["unknown" if each.shipping is None else str(each.shipping or "free") for each in offers])
        yield _aligned([f"{each.least:,}" + (" + ?" if each.total is None else "    ") for each in offers])
        yield [each.currency or "unknown" for each in offers]
        if self.crawl.rates:
            yield _aligned(["no rate" if each.converted is None else f"{each.converted:,}" for each in offers])
        yield [(each.availability or "").replace("-", " ") for each in offers]
        yield [each.url for each in offers]


def _aligned(amounts: list[str]) -> list[str]:
    width = max(map(len, amounts))
    return [amount.rjust(width) for amount in amounts]


def _shortened(name: str) -> str:
    return name if len(name) <= _NAME_LENGTH else name[: _NAME_LENGTH - 1] + "…"


VIEW = ShopView

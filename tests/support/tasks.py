"""A job of each kind, on a generated site, with the results that it must give."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from crawler import Check, Hunt, Index, Mirror, Shop, Watch, search
from crawler.demo import shops
from crawler.jobs.crawl import Crawl
from crawler.jobs.watch.history import list_pages
from tests.support.site import Reply, page


class Task(NamedTuple):
    crawl: Crawl
    pages: set | None
    expected: list
    observed: Callable
    """Given the job's results."""


def tree(size, wait):
    """Every fifth page holds a needle, and every seventh a dead link."""

    def route(request):
        number = request.path.strip("/") or "0"
        if not number.isdecimal() or (number := int(number)) >= size:
            return Reply(status=404)
        links = [f"/{child}" for child in range(3 * number + 1, min(3 * number + 4, size))]
        words = f"{'needle' if number % 5 == 0 else 'hay'} {request.headers['Host']} number {number}."
        return Reply(page(words, "/", *links, *[f"/dead-{number}"] * (number % 7 == 0)), wait=wait)

    return route


def every_kind(serve, size, folder, wait=0.1, **options):
    """`serve` is given a route, and returns its site's address."""

    def sites(count):
        seeds = [serve(tree(size, wait)) for _ in range(count)]
        return seeds, {f"{seed}{number or ''}": number for seed in seeds for number in range(size)}

    def urls(results):
        return [result.url for result in results]

    seeds, known = sites(3)
    needles = [url for url, number in known.items() if number % 5 == 0]
    yield Task(Hunt("needle", seeds, goal="all", links_only=True, **options), set(known), needles, urls)

    def whole_files(saved):
        return [each.url for each in saved if f"number {numbers[each.url]}." in Path(each.file).read_text()]

    seeds, numbers = sites(1)
    yield Task(Mirror(seeds, out=folder / "mirror", **options), set(numbers), list(numbers), whole_files)

    seeds, known = sites(1)
    dead = [f"{seeds[0]}dead-{number}" for number in range(0, size, 7)]
    yield Task(Check(seeds, **options), set(known), dead, urls)

    def indexed(results):
        return urls(results) + urls(search("needle", folder / "index.sqlite", limit=size))

    seeds, known = sites(1)
    expected = [*known, *(url for url, number in known.items() if number % 5 == 0)]
    yield Task(Index(seeds, db=str(folder / "index.sqlite"), **options), set(known), expected, indexed)

    def baseline(changes):
        return urls(changes) + [each.url for each in list_pages("tree", folder) if each.version == 1]

    seeds, known = sites(1)
    yield Task(Watch(seeds, name="tree", depth=100, **options), set(known), list(known), baseline)

    def storefront(answer):
        return lambda request: Reply(*reversed(answer(request.path)), wait=10 * wait)

    stores = [serve(storefront(answer)) for answer in shops.SHOPS.values()]
    shop = Shop(shops.QUERY, stores, patience="10m", **options)
    yield Task(shop, None, ["44.99", "49.50", "54.00"], lambda offers: [str(offer.price) for offer in offers])

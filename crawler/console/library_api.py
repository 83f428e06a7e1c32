"""What jobs have left in the data folder: indexes, watch histories and prices."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Query, Response

from crawler.console.context import Context, Shared, routes
from crawler.console.downloads import attachment, in_pieces
from crawler.console.intake import index_file
from crawler.corpus.formats import indexes_folder
from crawler.corpus.results import IndexInfo, SearchResults
from crawler.corpus.searcher import Searcher
from crawler.errors import UsageError, WebHunterError
from crawler.jobs.shop import history as prices
from crawler.jobs.watch import history as watches


def _searcher(context: Context, name: str) -> Searcher:
    path = index_file(context.client.home, name)
    if not path.is_file():
        raise UsageError(f"there is no index {name!r}")
    key = (name, path.stat().st_ino)
    if key not in context.searchers:
        context.searchers[key] = Searcher(path)
    return context.searchers[key]


@routes.add("GET", "/indexes", "search")
def list_indexes(context: Shared) -> list[IndexInfo]:
    """Those in the data folder."""
    found = []
    for path in sorted(indexes_folder(context.client.home).glob("*.sqlite")):
        with suppress(WebHunterError):
            found.append(_searcher(context, path.stem).info())
    return found


@routes.add("GET", "/indexes/{index}/search", "search")
def search(
    context: Shared,
    index: str,
    query: str,
    limit: int = 10,
    offset: int = 0,
    site: Annotated[list[str] | None, Query()] = None,
    near: str | None = None,
    within: int | None = None,
    no_side: bool = False,
    ignore_case: bool = False,
) -> SearchResults:
    """As `webhunter search`."""
    return _searcher(context, index).search(
        query,
        limit=limit,
        offset=offset,
        site=site or (),
        near=near,
        within=within,
        no_side=no_side,
        ignore_case=ignore_case,
    )


@routes.add("GET", "/indexes/{index}/graph", "search")
def export_graph(
    context: Shared,
    index: str,
    format: Literal["graphml", "dot"] = "graphml",
    graph: Literal["links", "concepts"] = "links",
) -> Response:
    """The link graph or the concept graph."""
    return attachment(f"{index}-{graph}.{format}", in_pieces(_searcher(context, index).export(format, graph)))


@routes.add("GET", "/watches", "watches")
def list_watches(context: Shared) -> list[watches.WatchSummary]:
    """By name."""
    return watches.list_watches(context.client.home)


@routes.add("GET", "/watches/{name}/pages", "watches")
def watched_pages(context: Shared, name: str) -> list[watches.WatchedPage]:
    """A watch's pages, and how each stands."""
    return watches.list_pages(name, context.client.home)


@routes.add("GET", "/watches/{name}/versions", "watches")
def page_versions(context: Shared, name: str, url: str | None = None) -> list[watches.Version]:
    """The newest first."""
    return watches.list_versions(name, url, context.client.home)


@routes.add("GET", "/watches/{name}/diff", "watches")
def compare_versions(
    context: Shared, name: str, url: str | None = None, old: int | None = None, new: int | None = None
) -> watches.Comparison:
    """The words that differ between two versions; by default the last two."""
    return watches.compare_versions(name, url, old, new, context.client.home)


@routes.add("DELETE", "/watches/{name}", "watches")
def delete_watch(context: Shared, name: str) -> None:
    """Deletes a watch's history."""
    watches.delete_watch(name, context.client.home)


@routes.add("GET", "/products", "prices")
def list_products(context: Shared) -> list[prices.TrackedProduct]:
    """The products that have a price history."""
    return prices.tracked_products(context.client.home)


@routes.add("GET", "/prices", "prices")
def price_history(context: Shared, query: str, store: str | None = None) -> list[prices.PricePoint]:
    """Every recorded answer for a product, the oldest first."""
    return prices.price_history(query, store, context.client.home)


@routes.add("DELETE", "/prices", "prices")
def forget_prices(context: Shared, query: str) -> int:
    """Gives the number of answers dropped."""
    return prices.forget_prices(query, context.client.home)

"""Reading an index: the Python API."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, Self

import numpy as np

from crawler.corpus.atlas import Atlas
from crawler.corpus.formats import INDEX, Location, index_path, indexes_folder
from crawler.corpus.graph import CONCEPT_KINDS, KINDS, STORED, Graph, Mask
from crawler.corpus.inquiry import Inquiry
from crawler.corpus.results import IndexInfo, SearchResults
from crawler.corpus.scoring import selected, with_text
from crawler.corpus.walks import Walk
from crawler.errors import UsageError, WebHunterError
from crawler.guidance.query import MAX_WITHIN
from crawler.stores import reading
from crawler.web.urls import canonical, is_web, resolve

MAX_LIMIT = 100_000
DEFAULT_WITHIN = 2


class Searcher:
    """An open index. It keeps the graph in memory between searches, sees later writes, and may be shared by threads."""

    def __init__(self, db: Location | None = None, home: Location | None = None) -> None:
        self.path = index_path(db, home)
        if db is None and not self.path.exists():
            raise UsageError("there is no index yet; make one with `webhunter index SEED`")
        self._atlas = Atlas(reading(self.path, INDEX))
        self._atlas.database.execute("PRAGMA mmap_size = 4000000000")
        self._lock = threading.Lock()
        self._loaded: tuple[int, Graph, Mask] | None = None

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        site: str | Sequence[str] = (),
        near: str | None = None,
        within: int | None = None,
        no_side: bool = False,
        ignore_case: bool = False,
    ) -> SearchResults:
        """docs/index.md describes the options."""
        sites = [site] if isinstance(site, str) else list(site or ())
        _check_range("limit", limit, 1, MAX_LIMIT)
        _check_range("offset", offset, 0, 10**12)
        if within is not None:
            _check_range("within", within, 0, MAX_WITHIN)
            if near is None:
                raise UsageError("within needs near: the page to count links from")
        try:
            "".join([query, *sites, near or ""]).encode()
        except UnicodeEncodeError:
            raise UsageError("the search is not valid UTF-8") from None
        with self._snapshot() as (graph, searchable):
            allowed, around = self._on_sites(sites, graph.size) if sites else None, None
            if near is not None:
                around = Walk(graph, np.array([self._page_at(near, graph)]))
                around.move(DEFAULT_WITHIN if within is None else within, not no_side, allowed)
                allowed = np.zeros(graph.size, bool)
                allowed[around.front.pages] = True
            return Inquiry(graph, searchable, query, ignore_case, not no_side).answer(offset, limit, allowed, around)

    def info(self) -> IndexInfo:
        with self._snapshot() as (graph, searchable):
            pages = len(np.unique(graph.twin[searchable]))
            links = (self._atlas.value("SELECT sum(length(targets)) FROM graph") or 0) // STORED.itemsize
            size = self._atlas.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            updated = self._atlas.state("updated", None)
            return IndexInfo(self.path.stem, self.path, pages, links, tuple(self._hosts()), size, updated)

    def export(
        self, format: Literal["graphml", "dot"] = "graphml", graph: Literal["links", "concepts"] = "links"
    ) -> Iterator[str]:
        """The graph as pieces of text. The concept graph has only the down and side links."""
        from crawler.corpus.export import WRITERS

        if format not in WRITERS or graph not in ("links", "concepts"):
            raise UsageError("an export is of links or concepts, as graphml or dot")

        def pieces() -> Iterator[str]:
            # On a connection of its own, since the caller sets the pace.
            with Searcher(self.path) as own, own._snapshot() as (stored, _):
                yield from WRITERS[format](stored, KINDS if graph == "links" else CONCEPT_KINDS)

        return pieces()

    def close(self) -> None:
        with self._lock:
            self._atlas.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _snapshot(self) -> Iterator[tuple[Graph, Mask]]:
        """One state of the file, whatever a job writes meanwhile: its graph, and the pages that can be results."""
        atlas = self._atlas
        with self._lock:
            try:
                with atlas.database:
                    atlas.database.execute("BEGIN")
                    revision = atlas.state("revision")
                    if self._loaded is None or self._loaded[0] != revision:
                        graph = Graph(atlas)
                        self._loaded = (revision, graph, self._with_text(graph.size) & graph.is_itself)
                    yield self._loaded[1:]
            except sqlite3.DatabaseError as error:
                raise WebHunterError(f"cannot read the index at {self.path}: {error}") from None

    def _with_text(self, size: int) -> Mask:
        if stored := self._atlas.value("SELECT data FROM arrays WHERE name = 'with_text'"):
            return np.unpackbits(np.frombuffer(stored, np.uint8), count=size).astype(bool)
        return with_text(self._atlas)

    def _hosts(self) -> Iterator[str]:
        after = ""
        while path := self._atlas.value("SELECT min(path) FROM folders WHERE path > ?", after):
            yield (host := path.partition("/")[0])
            after = host + "0"  # The character after the slash.

    def _on_sites(self, sites: Sequence[str], size: int) -> Mask:
        """A site is a host with its subdomains, and perhaps a port and the start of a path."""
        allowed = np.zeros(size, bool)
        for site in sites:
            name, _, path = canonical(_url_of(site, "site")).partition("://")[2].partition("/")
            hosts = [
                host
                for host in self._hosts()
                if any(f".{each}".endswith(f".{name}") for each in (host, host.rpartition(":")[0]))
            ]
            if not hosts:
                raise UsageError(f"the index has no pages of {name}")
            query = "SELECT group_concat(id) FROM urls WHERE url >= ?1 AND url < ?1 || char(127)"
            for start in (f"{scheme}://{host}/{path}" for host in hosts for scheme in ("http", "https")):
                allowed[selected(self._atlas, query, start)] = True
        return allowed

    def _page_at(self, typed: str, graph: Graph) -> int:
        url = _url_of(typed, "near")
        for spelling in (url, url + "/", url + "index.html"):
            for scheme in (url.partition(":")[0], "https", "http"):
                page = int(graph.stands_for[self._atlas.find(f"{scheme}:{spelling.partition(':')[2]}")])
                if self._atlas.value("SELECT id FROM pages WHERE id = ?", page):
                    return page
        raise UsageError(f"the index has no page at {typed}")


def search(
    query: str,
    db: Location | None = None,
    *,
    home: Location | None = None,
    limit: int = 10,
    offset: int = 0,
    site: str | Sequence[str] = (),
    near: str | None = None,
    within: int | None = None,
    no_side: bool = False,
    ignore_case: bool = False,
) -> SearchResults:
    """Searches the index in the file `db`, or else the default one. For many searches, keep a `Searcher` open."""
    with Searcher(db, home) as searcher:
        return searcher.search(
            query,
            limit=limit,
            offset=offset,
            site=site,
            near=near,
            within=within,
            no_side=no_side,
            ignore_case=ignore_case,
        )


def indexes(home: Location | None = None) -> list[IndexInfo]:
    """Those in the data folder that can be read."""
    found = []
    for path in sorted(indexes_folder(home).glob("*.sqlite")):
        with suppress(WebHunterError), Searcher(path) as searcher:
            found.append(searcher.info())
    return found


def _url_of(typed: str, name: str) -> str:
    whole = typed.strip() if "://" in typed else f"http://{typed.strip()}"
    url = resolve(whole, whole)
    if not url or not is_web(url):
        raise UsageError(f"{name} must be a host or a web address, not {typed!r}")
    return url


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise UsageError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")

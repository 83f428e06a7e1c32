"""A watch's memory of links. It tells a page that was added from one that had only not been reached."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from crawler.frontier.records import PageRecord
from crawler.jobs.keeping import Desk
from crawler.jobs.watch.ledger import Ledger, State
from crawler.jobs.watch.store import packed, unpacked
from crawler.web.urls import canonical

# A page that loses its link may be deleted then or soon after, and only asking for it can tell.
UNLINKED_SECONDS = 7 * 86_400
_STAMP = re.compile(
    r"(?:_+|v|ver|version|rev|build|hash|t|ts|time|timestamp|r|rnd|rand|random|cb|bust|sig|signature"
    r"|[\w-]*(?:cache|token|csrf|xsrf|nonce)[\w-]*)=.*|[\da-f.]+",
    re.IGNORECASE,
)

Links = dict[str, float]
"""Each address, with when its link vanished, or 0 while it stands."""


class Linkage:
    def __init__(self, ledger: Ledger, desk: Desk) -> None:
        self._ledger, self._desk = ledger, desk

    def update(self, state: State, urls: Sequence[str], is_new_page: bool) -> None:
        """A link is news if a page that was known has gained it, or a page that is news has it."""
        before = _links_of(state)
        known, present = set(map(_key, before)), set(map(_key, urls))
        fresh = [url for url in urls if _key(url) not in known]
        lost = {url: since or time.time() for url, since in before.items() if _key(url) not in present}
        for old, new in _restamped([url for url in lost if not before[url]], fresh):
            self._rename(old, new)
            del lost[old]
        self._ledger.sight(fresh, news=state.links is not None or is_new_page)
        recent = time.time() - UNLINKED_SECONDS
        links = {url: since for url, since in lost.items() if since > recent and self._is_there(url)}
        links |= dict.fromkeys(urls, 0.0)
        if links != before or state.links is None:
            state.links = packed(json.dumps(links))

    def follow(self, state: State, page: PageRecord, standing: bool, beside: bool = False) -> None:
        """Queues the pages that have lately lost their link here, and with `standing` those that have not."""
        recent = time.time() - UNLINKED_SECONDS
        wanted = (
            url
            for url, since in _links_of(state).items()
            if (since > recent and self._is_there(url) if since else standing)
        )
        allowed = (url for url in wanted if not self._desk.scope.refusal(url))
        self._desk.follow(page, allowed, page.depth + 1, beside)

    def _is_there(self, url: str) -> bool:
        state = self._ledger.find(url)
        return state is not None and not state.gone and bool(state.version or state.links)

    def _rename(self, old: str, new: str) -> None:
        self._ledger.sight([new], news=self._ledger.is_news(old))
        if (state := self._ledger.find(old)) and not state.seed and not self._ledger.find(new):
            state.key, state.url, state.validators = canonical(new), new, ""
            self._ledger.save(state)


_key = lru_cache(maxsize=16_384)(canonical)


def _links_of(state: State) -> Links:
    links: Links = json.loads(unpacked(state.links)) if state.links else {}
    return links


def _restamped(lost: Iterable[str], fresh: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The links that gave way, one for one, to a link that differs only by a cache-busting parameter or a token.

    Such names also stand for real ids (`watch?v=`, `topic?t=`), so they cannot simply be left out of every address.
    """
    groups: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, urls in enumerate((lost, fresh)):
        for url in urls:
            address, _, query = canonical(url).partition("?")
            meaningful = [part for part in query.split("&") if part and not _STAMP.fullmatch(part)]
            groups["&".join([address, *meaningful])][side].append(url)
    return ((old[0], new[0]) for old, new in groups.values() if len(old) == len(new) == 1)

"""One shop's part of a job: one request at a time, each the best lead so far, until the shop has an answer."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from crawler.frontier.records import PageRecord
from crawler.jobs.shop import leads
from crawler.jobs.shop.records import Lead, Quote, Reading
from crawler.jobs.shop.request import Shop, Status, Step
from crawler.units import counted
from crawler.web.outcomes import Outcome
from crawler.web.scope import site_of
from crawler.web.urls import canonical, directory_of, origin_of

_MAX_SEARCHES = 4
_MAX_SITEMAPS = 6
_MAX_PRODUCTS_AFTER_AN_ANSWER = 3
_REFUSALS_IN_A_ROW = 3
_PASSING = (Outcome.SERVER_ERROR, Outcome.CONNECTION_FAILED, Outcome.TRUNCATED)
_BLOCKS: dict[str, str] = {
    Outcome.ROBOTS_DISALLOWED: "its robots.txt keeps robots out",
    Outcome.FORBIDDEN: "it refuses robots",
    Outcome.THROTTLED: "it turns requests away",
    Outcome.HOST_UNAVAILABLE: "it asks for too long a wait",
}
_OBSTACLES: dict[str, tuple[Status, str]] = {
    "blocked": ("blocked", "it asks for proof of a human visitor"),
    "needs-javascript": ("needs-javascript", "its pages are filled in by JavaScript"),
    "no-price": ("no-price", "the product's page shows no price"),
}


class Trouble(NamedTuple):
    status: Status
    reason: str
    url: str


class Request(NamedTuple):
    lead: Lead
    parent: PageRecord
    step: Step


class Errand:
    """Its choices depend only on the pages that it is given, so a new keeper can retrace them."""

    def __init__(self, shop: Shop, number: int, in_scope: Callable[[str], bool]) -> None:
        self.store = shop.seeds[number]
        self.requests = 0
        self.crawl_delay = 0.0
        self._shop, self._number, self._in_scope = shop, number, in_scope
        self._site = site_of(self.store)
        folders = {directory_of(other) for other in shop.seeds if other.startswith(origin_of(self.store))}
        self._neighbours = tuple(folder for folder in folders if not self.store.startswith(folder))
        """Other shops on the same site."""
        self._agenda: list[tuple[float, int, Lead, PageRecord]] = []
        self._order = count()
        self._current = shop.first_lead(self.store)
        self._asked = {(canonical(self._current.url), self._current.form)}
        self._retried = False
        self._spent = dict.fromkeys(("search", "sitemap", "product"), 0)
        self._quotes: list[Quote] = []
        self._listed: list[Quote] = []
        self._troubles: list[Trouble] = []
        self._answered = False
        self._search_url = ""
        self._refusals = 0

    def redirected(self, page: PageRecord) -> None:
        self.requests += 1
        self._asked.add((canonical(page.target), None))
        if page.role in ("seed", "guessed-seed"):
            self._site = site_of(page.target)

    def advance(self, page: PageRecord, reading: Reading | None) -> Request | None:
        """The next request; None when there is no more to ask."""
        self.requests += 1
        if page.outcome in _PASSING and not self._retried and "robots.txt" not in page.detail:
            self._retried = True
            return self._request(self._current, page)
        if reading:
            self._learn(page, reading)
        else:
            self._note_failure(page)
        if self._current.purpose == "search" and page.role.endswith("seed") and not self._answered:
            self._add(Lead(self.store, "home", leads.SEARCH), page)
        best = min(self._quotes, key=lambda quote: quote.rank, default=None)
        if best and not (best.used or best.availability == "out-of-stock"):
            return None
        while self._agenda and self._refusals < _REFUSALS_IN_A_ROW and self.requests < self._shop.per_store:
            _, _, lead, parent = heappop(self._agenda)
            if self._is_worth(lead):
                self._asked.add((canonical(lead.url), lead.form))
                self._spent[lead.purpose] = self._spent.get(lead.purpose, 0) + 1
                self._current = lead
                return self._request(lead, parent)
        return None

    def answer(self, cut_short: str = "") -> Quote | Trouble:
        if quotes := self._quotes or self._listed:
            return min(quotes, key=lambda quote: quote.rank)
        by_hand = self._search_url or self.store
        if self._troubles and (not cut_short or self._troubles[0].status == "blocked"):
            return self._troubles[0]
        if cut_short:
            return Trouble("failed", cut_short, by_hand)
        if self._answered:
            return Trouble("not-found", "its search does not list the product", by_hand)
        if self.requests >= self._shop.per_store:
            return Trouble(
                "not-found", f"not among the first {self.requests} pages; --per-store looks further", by_hand
            )
        return Trouble("not-found", f"not found in {counted(self.requests, 'request')}", by_hand)

    def _learn(self, page: PageRecord, reading: Reading) -> None:
        purpose = self._current.purpose
        self._refusals = _REFUSALS_IN_A_ROW if reading.obstacle == "blocked" and purpose != "search" else 0
        self.crawl_delay = reading.crawl_delay
        self._quotes += reading.quotes
        self._listed += reading.listed
        for quote in self._listed:
            if reading.sold_out and quote.url == self._current.url:
                quote.availability = "out-of-stock"
        self._answered |= reading.answered
        if purpose == "search" and self._current.form is None:
            self._search_url = self._search_url or page.url
        if reading.obstacle == "other-product" and purpose == "product":
            self._withdraw_listing()
        elif reading.obstacle in _OBSTACLES and (purpose != "browse" or reading.obstacle != "no-price"):
            trouble = Trouble(*_OBSTACLES[reading.obstacle], page.url)
            self._troubles.insert(0 if purpose == "product" else len(self._troubles), trouble)
        for lead in reading.leads:
            self._add(lead, page)

    def _note_failure(self, page: PageRecord) -> None:
        lead = self._current
        gone = page.outcome in (Outcome.NOT_FOUND, Outcome.REDIRECTED)
        if gone:
            self._withdraw_listing()
        elif page.outcome != Outcome.ROBOTS_DISALLOWED:
            stalls = page.outcome in (Outcome.THROTTLED, Outcome.TIMED_OUT, Outcome.HOST_UNAVAILABLE)
            self._refusals += _REFUSALS_IN_A_ROW if stalls else 1
        matters = lead.purpose == "home" or (not gone and (lead.sure or lead.purpose == "search"))
        if matters or self._refusals >= _REFUSALS_IN_A_ROW:
            status: Status = "blocked" if page.outcome in _BLOCKS else "failed"
            cause = _BLOCKS.get(page.outcome, page.outcome.replace("-", " ")) + f" ({page.detail})" * bool(page.detail)
            self._troubles.append(Trouble(status, cause, self.store if lead.form else page.url))

    def _withdraw_listing(self) -> None:
        self._listed = [quote for quote in self._listed if quote.url != self._current.url]

    def _add(self, lead: Lead, page: PageRecord) -> None:
        too_deep = lead.goes_deeper and self._shop.depth is not None and page.depth >= self._shop.depth
        if lead.barred:
            if lead.sure or lead.purpose == "search":
                what = "the product's page" if lead.sure else "its search"
                by_hand = self.store if lead.form else lead.url
                self._troubles.append(Trouble("blocked", f"its robots.txt keeps robots out of {what}", by_hand))
        elif not too_deep and site_of(lead.url) == self._site and self._in_scope(lead.url):
            if lead.url.startswith(self._neighbours):
                return
            rank = lead.rank + 2 * page.depth * (lead.purpose == "browse")
            heappush(self._agenda, (rank, next(self._order), lead, page))

    def _is_worth(self, lead: Lead) -> bool:
        if (canonical(lead.url), lead.form) in self._asked:
            return False
        if self._quotes:
            # The product is sold out or used. Another listing of it may be neither.
            return lead.sure and lead.rank < leads.SEARCH and self._spent["product"] < _MAX_PRODUCTS_AFTER_AN_ANSWER
        if self._answered or self._listed:
            if lead.purpose == "product" and lead.rank < leads.DESCRIPTION:
                return self._spent["product"] < _MAX_PRODUCTS_AFTER_AN_ANSWER
            # The shop has said what it has, so a guess gets one request.
            guesses = self._spent["product"] + max(self._spent["search"] - 1, 0)
            return lead.purpose in ("product", "search") and lead.rank < leads.SITEMAP and guesses < 1
        if lead.purpose == "search":
            # Other words are no help with a search that did not work.
            return self._spent["search"] < _MAX_SEARCHES and lead.rank < leads.OTHER_WORDS
        return lead.purpose != "sitemap" or self._spent["sitemap"] < _MAX_SITEMAPS

    def _request(self, lead: Lead, parent: PageRecord) -> Request:
        return Request(lead, parent, Step(self._number, lead.purpose, self.requests))

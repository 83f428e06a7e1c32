"""What a worker makes of one page of a shop. It follows no link itself: the keeper chooses among the leads."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from heapq import nsmallest
from itertools import islice

from crawler.frontier.records import Lease
from crawler.jobs.hunt.seeders import listings
from crawler.jobs.shop import leads, phrases
from crawler.jobs.shop.matching import is_priced_like_a_part
from crawler.jobs.shop.quoting import Quoter
from crawler.jobs.shop.records import Lead, Reading
from crawler.jobs.shop.request import Shop, Step
from crawler.jobs.visit import Reader, Visit
from crawler.web.documents import text_of
from crawler.web.outcomes import Outcome
from crawler.web.page import Page
from crawler.web.robots import AGENT, directives
from crawler.web.site_search import Search, opensearch_descriptions, opensearch_searches, search_forms
from crawler.web.urls import is_web, origin_of, resolve

MAX_LEADS = 100
MAX_QUOTES = 20
_NEARLY_EMPTY = 400
_APP_ROOT = re.compile(
    r"""<(?:div|main)[^<>]{0,200}\bid=["']?[\w-]{0,30}(?:root|app|next|nuxt|results)[^<>]{0,200}>\s*</|<app-root"""
)


class ShopReader(Reader[Shop]):
    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self._wanted = shop.wanted()

    def reads(self, lease: Lease, media_type: str) -> bool:
        return Step.of(lease.extra.tag).purpose in ("description", "sitemap") or "html" in media_type or not media_type

    def read(self, visit: Visit) -> None:
        step = Step.of(visit.lease.extra.tag)
        reading = Reading(crawl_delay=visit.robots.crawl_delay)
        if step.purpose == "description":
            with suppress(SyntaxError):
                searches = [
                    search
                    for words in self.crawl.searches()
                    for search in islice(opensearch_searches(visit.response, words), 1)
                ]
                reading.leads = _search_leads(searches)
        elif step.purpose == "sitemap":
            with suppress(ValueError, OSError, EOFError, SyntaxError, zlib.error):
                reading.leads = list(self._sitemap_leads(visit))
        elif visit.response.outcome is Outcome.FETCHED:
            self._read_page(visit, step, reading)
        here = origin_of(visit.lease.url)
        reading.leads = nsmallest(MAX_LEADS, reading.leads, key=lambda lead: lead.rank)
        for lead in reading.leads:
            lead.barred = origin_of(lead.url) == here and not visit.robots.allow(lead.url)
        reading.quotes, reading.listed = (
            nsmallest(MAX_QUOTES, quotes, key=lambda quote: quote.rank) for quotes in (reading.quotes, reading.listed)
        )
        visit.send(reading)

    def _read_page(self, visit: Visit, step: Step, reading: Reading) -> None:
        page = Page(visit.lease.url, text_of(visit.response))
        recipe = self.crawl.recipe_for(self.crawl.seeds[step.store])
        quoter = Quoter(page, self._wanted, self.crawl.country, recipe)
        searched = step.purpose == "search"
        # A search with one match may go straight to it.
        is_results = searched and not (visit.lease.extra.via and quoter.names_the_product and quoter.is_a_product)
        reading.quotes = quoter.own_quotes(is_results)
        reading.listed = [*quoter.listed_quotes(), *quoter.rows()] if searched or not quoter.names_the_product else []
        for quote in reading.listed:
            if quote.url != page.url:
                reading.leads.append(leads.named_lead(quote.url, quote.fit, quote.name, quote, searched))
        reading.leads += [leads.named_lead(url, fit, name, None, searched) for url, name, fit in quoter.listed_names()]
        if not searched:
            reading.listed = [quote for quote in reading.listed if quote.url == page.url and step.purpose != "product"]
        asked = directives([*visit.response.headers.getlist("X-Robots-Tag"), *page.robots_directives(AGENT)])
        linked = list(leads.link_leads(quoter, searched, self.crawl.searches()[0]))
        names_it = (is_results or not searched) and any(
            lead.sure for lead in (*reading.leads, *(lead for lead, _ in linked))
        )
        dearest = max((beside.price for _, beside in linked if beside), default=Decimal())
        for lead, beside in linked:
            if beside and is_priced_like_a_part(beside.fit, beside.price, dearest):
                continue
            # Results are marked nofollow to keep them out of search engines; the product that was asked for is opened.
            if not asked.nofollow or (searched and lead.purpose == "product"):
                reading.leads.append(lead)
                reading.listed += [beside] if beside and searched and lead.rank < leads.SEARCH else []
        if (
            step.purpose != "product"
            and names_it
            and all(q.source == "page" or (is_results and q.url == page.url) for q in reading.quotes)
        ):
            # A list may be headed by the product's name, with another product's price nearest to it.
            reading.listed += [quote for quote in reading.quotes if quote.source != "page" or not is_results]
            reading.quotes = []
        if recipe and recipe.link and searched:
            named = enumerate(quoter.recipe_links(page.selector, recipe.link))
            reading.leads += [
                Lead(url, "product", leads.NAMED + n) for n, (url, name) in named if not self._wanted.is_other(name)
            ][:3]
        if step.purpose == "home" or (step.purpose == "browse" and not recipe):
            reading.leads += self._ways_to_ask(visit, page, at_home=step.purpose == "home")
        text = quoter.sight.text
        cards = map(quoter.sight.card, islice(page.root.iter("a"), leads.MAX_LINKS))
        lists_products = searched and (names_it or any(cards))
        reading.answered = searched and bool(
            lists_products or reading.listed or phrases.NO_RESULTS.search(text[:50_000])
        )
        if not reading.quotes:
            self._explain_silence(quoter, step, reading)

    def _ways_to_ask(self, visit: Visit, page: Page, at_home: bool) -> Iterator[Lead]:
        yield from _search_leads([each for words in self.crawl.searches() for each in search_forms(page, words)[:1]])
        if at_home:
            yield from (Lead(url, "description", leads.DESCRIPTION) for url in opensearch_descriptions(page)[:1])
            named = [url for each in visit.robots.sitemaps[:20] if (url := resolve(page.url, each)) and is_web(url)]
            yield from map(leads.sitemap_lead, named)
            if not named:
                yield Lead(f"{origin_of(page.url)}/sitemap.xml", "sitemap", leads.BROWSE + 25)

    def _sitemap_leads(self, visit: Visit) -> Iterator[Lead]:
        for entry in listings.sitemap(visit.response):
            if (url := resolve(visit.lease.url, entry.url)) and is_web(url):
                if entry.source:
                    yield leads.sitemap_lead(url)
                elif self._wanted.may_be_in(url) and (lead := leads.address_lead(self._wanted, url)):
                    yield lead

    def _explain_silence(self, quoter: Quoter, step: Step, reading: Reading) -> None:
        page, text = quoter.page, quoter.sight.text
        bare = len(text) < _NEARLY_EMPTY and not quoter.sight.amounts
        scripted = "<script" in page.markup.lower()
        waits = bool(
            _APP_ROOT.search(page.markup) or re.search(r"(?i)(?:enable|requires?|needs?) javascript", page.markup)
        )
        few_links = len(list(islice(page.root.iter("a"), 3))) < 3
        if bare and few_links and phrases.CHALLENGE.search(f"{page.title} {text}"):
            reading.obstacle, reading.leads = "blocked", []
        elif step.purpose != "search" and quoter.names_the_product:
            reading.obstacle = "needs-javascript" if scripted and (waits or _has_empty_price(page)) else "no-price"
            reading.sold_out = quoter.is_sold_out
        elif scripted and not reading.answered and bare and (waits or not text.strip() or "loading" in text.lower()):
            reading.obstacle = "needs-javascript"
        elif quoter.is_a_product:
            reading.obstacle = "other-product"


def _search_leads(searches: list[Search]) -> list[Lead]:
    """The first is for the query as typed; the others are sent only if it finds nothing."""
    ranks = [leads.SEARCH, leads.OTHER_WORDS]
    return [Lead(search.url, "search", rank, search.form) for search, rank in zip(searches, ranks, strict=False)]


def _has_empty_price(page: Page) -> bool:
    return bool(
        page.selector.xpath(
            "//*[contains(concat(@class, @id), 'price')][not(normalize-space()) or contains(., 'oading')]"
        )
    )


READER = ShopReader

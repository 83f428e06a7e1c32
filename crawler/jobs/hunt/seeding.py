"""When a hunt asks a site's seeders, and what it does with their answers."""

import re
import zlib
from urllib.parse import parse_qs, unquote_plus, urlsplit

from crawler.frontier.records import FIRST, Extra, offer
from crawler.guidance.matching import Matcher
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.hunt.seeders import discovery, indexes, listings
from crawler.jobs.hunt.seeders.leads import LIKELY, Lead, Source
from crawler.jobs.hunt.steering import Steering
from crawler.jobs.visit import Visit
from crawler.web.documents import page_of
from crawler.web.links import ANCHOR_LENGTH, Link
from crawler.web.outcomes import Outcome
from crawler.web.page import Page, plain
from crawler.web.urls import is_web, path_of, resolve

# A seeder may know nothing, and asking costs a request. So each is asked only after the hunt has spent enough
# requests that one more hardly counts, or when no links are left.
PAGES_BEFORE_ASKING = 20
PAGES_BEFORE_GUESSING = 60
PAGES_BETWEEN_SITEMAPS = 10
MAX_SEARXNG_PAGES = 10
_XML_OR_JSON = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?(?:<(?:urlset|sitemapindex|rss|feed|OpenSearch)|\{)")


class Seeding:
    def __init__(self, hunt: Hunt, matcher: Matcher, steering: Steering) -> None:
        self._hunt = hunt
        self._matcher = matcher
        self._steering = steering
        self._words = hunt.search_words()
        self._pieces = [word for phrase in matcher.phrases for word in phrase]

    def discover(self, visit: Visit, page: Page, matched: bool) -> None:
        at_seed = visit.lease.depth == 0
        index = discovery.search_index(page) if at_seed or matched else None
        if index and self._pieces:
            self._ask(visit, index, after=0)
        if not at_seed:
            return
        sitemaps = visit.robots.sitemaps
        # A start page without one word of the query promises a long hunt.
        promising = index or any(map(page.mentions, self._pieces))
        for rank, lead in enumerate(discovery.advertised(page, sitemaps, self._words, bool(index))):
            self._ask(visit, lead, after=PAGES_BEFORE_ASKING * (rank + bool(promising)))
        for rank, lead in enumerate(discovery.customary(page, sitemaps), 1):
            self._ask(visit, lead, after=PAGES_BEFORE_GUESSING * rank)

    def led_to_a_page(self, visit: Visit, source: Source) -> bool:
        """A search may jump to its best match, and a missing file to a landing page. Those are pages like any other."""
        if not visit.lease.extra.via or visit.lease.extra.trusted:
            return False
        if source is Source.SEARCH:
            return not (self._echoes_query(visit.lease.url) or "search" in path_of(visit.lease.url).lower().split("/"))
        return visit.response.media_type == "text/html" and not _XML_OR_JSON.match(visit.response.body)

    def read(self, visit: Visit, source: Source) -> None:
        if source is Source.SEARCH:
            self._read_results(visit)
            return
        try:
            leads = self._leads(visit, source)
        except (ValueError, LookupError, OSError, EOFError, SyntaxError, zlib.error):
            visit.record.outcome, visit.record.detail = Outcome.UNREADABLE, f"not a valid {source}"
            visit.report.read = False
            return
        resolved = (
            lead._replace(url=url, anchor=plain(lead.anchor)[:ANCHOR_LENGTH])
            for lead in leads
            if (url := resolve(visit.lease.url, lead.url)) and is_web(url)
        )
        leads = list({lead.url: lead for lead in resolved}.values())
        if source is Source.SEARXNG:
            self._take_as_seeds(visit, leads)
            return
        # Of a large sitemap index, the parts whose names hold the query's words are read first, the rest over time.
        sources = sorted((lead for lead in leads if lead.source), key=lambda lead: -self._share_of_words(lead))
        for rank, lead in enumerate(sources):
            self._ask(visit, lead, after=rank and rank * PAGES_BETWEEN_SITEMAPS - 1)
        pages = [lead for lead in leads if not lead.source]
        credits = {lead.url: lead.credit or LIKELY * self._share_of_words(lead) ** 2 for lead in pages}
        links = [Link(lead.url, anchor=lead.anchor) for lead in pages]
        blank = Page.from_text(visit.lease.url, "")
        self._steering.steer(visit, blank, links, visit.open_links(blank, links), matched=False, credits=credits)

    def _leads(self, visit: Visit, source: Source) -> list[Lead]:
        response = visit.response
        match source:
            case Source.SPHINX | Source.SPHINX_FOLDERS:
                leads = list(indexes.sphinx(response, self._matcher, source is Source.SPHINX_FOLDERS))
            case Source.MKDOCS:
                leads = list(indexes.mkdocs(response, self._matcher))
            case Source.OPENSEARCH:
                return list(listings.opensearch(response, self._words))
            case Source.LLMS:
                return list(listings.llms(response))
            case Source.SEARXNG:
                return listings.searxng(response)
            case _:
                return list(listings.sitemap(response))
        # A hunt by meaning matches on any one word, which is no reason to trust a lead.
        return [lead._replace(credit=0) for lead in leads] if self._hunt.about and not self._hunt.query else leads

    def _read_results(self, visit: Visit) -> None:
        page = page_of(visit.response)
        links = page.links()[0]
        # Further pages and other orderings of the results would only echo the query.
        onward = [link for link in links if not self._echoes_query(link.url)]
        self._steering.steer(visit, page, links, visit.open_links(page, onward), matched=False, credit_new=LIKELY)

    def _take_as_seeds(self, visit: Visit, leads: list[Lead]) -> None:
        for lead in leads:
            if not visit.bounds.scope.excludes(lead.url):
                seed = offer(lead.url, FIRST, role="seed", anchor=lead.anchor)
                seed.beside = True
                visit.report.links.append(seed)
                visit.report.roots.append(lead.url)
        number = int(parse_qs(urlsplit(visit.lease.url).query).get("pageno", ["1"])[0])
        if leads and number < MAX_SEARXNG_PAGES:
            visit.report.reserve.append(self._hunt.searxng_offer(number + 1))

    def _ask(self, visit: Visit, lead: Lead, after: int) -> None:
        if lead.source and not visit.bounds.scope.refusal(lead.url):
            question = offer(lead.url, FIRST, anchor=lead.anchor or lead.source)
            question.extra, question.after = Extra(lead.source), after
            visit.report.reserve.append(question)

    def _echoes_query(self, url: str) -> bool:
        return self._words.lower() in unquote_plus(url.partition("?")[2]).lower()

    def _share_of_words(self, lead: Lead) -> float:
        text = f"{lead.anchor} {unquote_plus(lead.url)}".lower()
        return sum(piece in text for piece in self._pieces) / len(self._pieces) if self._pieces else 0.0

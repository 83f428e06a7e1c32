"""What a hunt does with each page: judge it, and hand its links to the steering."""

from typing import Any

from crawler.frontier.records import Lease
from crawler.guidance.matching import Match
from crawler.jobs.hunt import extraction
from crawler.jobs.hunt.file_types import FileTypes, file_name, label
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.hunt.seeders.leads import Source
from crawler.jobs.hunt.seeding import Seeding
from crawler.jobs.hunt.steering import Appraiser, Steering
from crawler.jobs.reading import links_on, page_in, wishes_of
from crawler.jobs.visit import Reader, Visit
from crawler.web.documents import has_text, may_have_text
from crawler.web.folders import LISTING
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.page import Page
from crawler.web.scope import site_of
from crawler.web.urls import canonical, digest, is_web

_SOURCES = {source.value: source for source in Source}


class HuntReader(Reader[Hunt]):
    def __init__(self, hunt: Hunt) -> None:
        super().__init__(hunt)
        self._matcher, self._guide = hunt.matcher(), hunt.guide()
        self._xpaths = {name: extraction.xpath_of(name, selector) for name, selector in hunt.extract.items()}
        self._types = FileTypes(hunt.types, self._matcher) if hunt.types else None
        self._meaning = None
        if hunt.about:
            from crawler.guidance.meaning import Meaning

            self._meaning = Meaning(hunt.about, hunt.model, hunt.closeness)
        appraisers: list[Appraiser] = [each.appraise for each in (self._types, self._meaning) if each]
        self._scout = None
        if hunt.kept:
            from crawler.jobs.hunt.paths import PathScout

            self._scout = PathScout(hunt)
        self._steering = Steering(hunt, self._guide, appraisers)
        self._seeding = Seeding(hunt, self._guide, self._steering)

    def wants(self, url: str) -> bool:
        return may_have_text(url) or bool(self._types and self._types.names(url))

    def reads(self, lease: Lease, media_type: str) -> bool:
        if lease.extra.role in _SOURCES:
            return True
        if self._types and "html" not in media_type and not self._types.covers(lease.url, media_type):
            return False
        return has_text(media_type)

    def explain(self, visit: Visit) -> None:
        if self.crawl.trace and visit.lease.note:
            self._steering.explain(visit)

    def read(self, visit: Visit) -> None:
        response, record = visit.response, visit.record
        source = _SOURCES.get(visit.lease.extra.role)
        if source and not self._seeding.led_to_a_page(visit, source):
            self._seeding.read(visit, source)
        elif response.media_type == LISTING and not is_web(response.url):
            self._enter_folder(visit)
        elif response.outcome is Outcome.UNWANTED_CONTENT:
            if self._types and self._types.covers(response.url, response.media_type):
                record.outcome, record.detail = Outcome.FETCHED, "headers only"
                self._read_page(visit, Page.from_text(response.url, ""))
        elif page := page_in(visit):
            self._read_page(visit, page)

    def _read_page(self, visit: Visit, page: Page) -> None:
        asked = wishes_of(visit, page)
        hit = None if asked.noindex else self._judge(visit, page)
        if (matched := hit is not None) and not self._scout:
            visit.found(hit, self._identities(page))
        if not is_web(page.url):
            return
        every_link = links_on(visit, page)
        links = every_link
        if self._types:
            links = list({link.url: link for link in (*self._types.embedded_in(page), *links)}.values())
            for link in links:
                if not self._types.could_match(link):
                    visit.skip(link.url, Skip.PRUNED)
            links = list(filter(self._types.could_match, links))
        links, credits = visit.open_links(page, links, asked.nofollow), None
        if self._scout:
            hit = hit and hit | {"identities": list(map(digest, self._identities(page)))}
            sighting = self._scout.report(visit, page, every_link, asked, hit)
            credits = self._scout.credits(page.url, sighting, int(visit.lease.note[:2] or "0", 16) / 10, links)
        self._steering.steer(visit, page, every_link, links, matched, credits)
        if self.crawl.uses_seeders and not asked.nofollow:
            self._seeding.discover(visit, page, matched)

    def _judge(self, visit: Visit, page: Page) -> dict[str, Any] | None:
        try:
            match = self._match(visit, page)
        except TimeoutError:
            visit.record.outcome = Outcome.REGEX_TIMED_OUT
            return None
        if match is None:
            return None
        try:
            fields = extraction.extract(page, self._xpaths) if self._xpaths else {}
        except ValueError as error:
            # XPath checks a predicate only when it has an element to try it on.
            visit.frontier.fail(f"bad --extract selector: {error}"[:300])
            return None
        hunt = self.crawl
        return {
            "url": page.url,
            "title": page.title or file_name(page.url),
            "snippet": match.snippet,
            "score": match.score,
            "highlights": match.highlights,
            "fields": fields,
            "content": extraction.content(page, hunt.content) if hunt.content else None,
        }

    def _identities(self, page: Page) -> list[str]:
        sameness = f"site {site_of(page.url)}" if self.crawl.distinct_sites else f"text {page.text or page.url}"
        return [canonical(page.url), sameness]

    def _match(self, visit: Visit, page: Page) -> Match | None:
        if self._types:
            if not self._types.covers(page.url, visit.response.media_type):
                return None
            name = label(page.url, visit.lease.anchors[-1])
            page = Page.from_text(page.url, page.text, title=name)
        match = self._matcher.match(page)
        return self._meaning.match(page) if match and self._meaning else match

    def _enter_folder(self, visit: Visit) -> None:
        words = [word for phrase in self._guide.phrases for word in phrase]
        scope = visit.bounds.scope
        for url in visit.response.body.decode().split():
            is_folder = url.endswith("/")
            if scope.excludes(url) or not (is_folder or scope.includes(url)):
                visit.skip(url, Skip.EXCLUDED)
            elif not (is_folder or self.wants(url)):
                visit.skip(url, Skip.UNWANTED_TYPE)
            else:
                name = file_name(url.rstrip("/"))
                visit.follow(
                    Link(url, anchor=name), visit.lease.depth - 10 * sum(word in name.lower() for word in words)
                )


READER = HuntReader

"""What a watch does with each page on a worker: follow its links, and send its text to the keeper."""

import re

import msgspec

from crawler.frontier.records import FIRST, Lease, offer
from crawler.jobs.visit import Reader, Visit
from crawler.jobs.watch.lens import Document, Lens, SelectorFailedError
from crawler.jobs.watch.request import Watch
from crawler.web.documents import UnreadableError, has_text
from crawler.web.links import Link
from crawler.web.outcomes import Outcome
from crawler.web.page import Page
from crawler.web.robots import AGENT, directives
from crawler.web.urls import canonical

_MAX_REFRESHES = 10
_AT_ONCE = re.compile(r"\s*0\b")


class WatchReader(Reader[Watch]):
    def __init__(self, watch: Watch) -> None:
        super().__init__(watch)
        self._lens = Lens(watch)

    def reads(self, lease: Lease, media_type: str) -> bool:
        return bool(lease.extra.tag) or has_text(media_type)

    def read(self, visit: Visit) -> None:
        if visit.response.outcome is not Outcome.FETCHED:
            return
        try:
            document = Document(visit.response)
            links = document.page.links()[0]
            if visit.lease.extra.tag and _follow_refresh(visit, links):
                return
            followed = self._follow(visit, document.page, links) if self.crawl.depth else None
            reading = self._lens.read(document)
        except UnreadableError as error:
            visit.record.outcome, visit.record.detail = Outcome.UNREADABLE, str(error)
        except SelectorFailedError as error:
            visit.frontier.fail(str(error)[:300])
        else:
            reading.validators, reading.links = visit.response.validators, followed
            visit.send(reading)

    def _follow(self, visit: Visit, page: Page, links: list[Link]) -> list[str]:
        asked = directives([*visit.response.headers.getlist("X-Robots-Tag"), *page.robots_directives(AGENT)])
        kept = visit.open_links(page, links, asked.nofollow)
        for link in kept:
            visit.follow(link, visit.lease.depth + 1)
        return [link.url for link in kept]


def _follow_refresh(visit: Visit, links: list[Link]) -> bool:
    """A seed that at once sends its reader on is a redirect. Returns whether this one does."""
    lease = visit.lease
    target = next((link.url for link in links if _is_instant_refresh(link)), None)
    via = (*lease.extra.via, lease.url)
    if target is None or canonical(target) in map(canonical, via) or len(via) > _MAX_REFRESHES:
        return False
    if visit.bounds.scope.prohibition(target):
        return False
    onward = offer(target, FIRST)
    onward.beside, onward.extra = True, msgspec.structs.replace(lease.extra, role="seed", tries=0, via=via)
    visit.report.links.append(onward)
    visit.widen_scope([target])
    visit.record.outcome, visit.record.detail, visit.record.target = Outcome.REDIRECTED, target[:300], target
    return True


def _is_instant_refresh(link: Link) -> bool:
    return any(
        each.tag == "meta" and _AT_ONCE.match(each.get("content", "")) and not list(each.iterancestors("noscript"))
        for each in link.elements
    )


READER = WatchReader

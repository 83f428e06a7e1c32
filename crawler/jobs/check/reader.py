"""What a check does with each response: note its ids and, within the scope, queue all that it refers to."""

import re

from crawler.frontier.records import Lease, offer
from crawler.jobs.check.parcel import Places, Reading
from crawler.jobs.check.request import Check
from crawler.jobs.visit import Reader, Visit
from crawler.packing import packed
from crawler.web.documents import may_have_text
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.references import CSS_TYPE, HTML_TYPES, Document
from crawler.web.robots import directives
from crawler.web.traps import is_endless_path
from crawler.web.urls import extension_of, is_web
from crawler.web.uses import Use

# A link in scope that no page vouches for is checked last, and not crawled.
_UNVOUCHED = "unvouched"
_NOT_FOUND = re.compile(
    r"(?:^|[|:–—-])\W*(?:(?:error )?404|(?:404\W+)?(?:(?:page|file) )?(?:not found|does ?n.t exist))\W*(?:$|[|:–—-])",
    re.IGNORECASE,
)


class CheckReader(Reader[Check]):
    def wants(self, url: str) -> bool:
        return True

    def heads(self, lease: Lease) -> bool:
        return not may_have_text(lease.url) and extension_of(lease.url) != "css" and lease.extra.role != "seed"

    def reads(self, lease: Lease, media_type: str) -> bool:
        return media_type in HTML_TYPES or media_type in (CSS_TYPE, "")

    def redirect_refusal(self, visit: Visit, target: str) -> Skip | None:
        return visit.bounds.scope.prohibition(target)

    def explain(self, visit: Visit) -> None:
        lease, response = visit.lease, visit.response
        redirects = response.outcome is Outcome.REDIRECTED
        is_page = response.outcome is Outcome.UNWANTED_CONTENT and response.media_type in HTML_TYPES
        if (redirects or is_page) and not lease.extra.tries and self.heads(lease):
            # Ask again with GET: /wiki/File:a.png has links of its own, and HEAD may be sent where GET is not.
            visit.report.page, visit.report.failed_try = None, True
        elif redirects and "#" in response.location:
            # This fragment replaces the link's, which then has nothing to miss.
            visit.send(Reading(Places(set(), False, False, False, False), {}, set(), "", b""))

    def read(self, visit: Visit) -> None:
        response, scope, role = visit.response, visit.bounds.scope, visit.lease.extra.role
        is_sheet = response.media_type == CSS_TYPE
        if response.outcome is not Outcome.FETCHED or not (response.media_type or response.body.lstrip()[:1] == b"<"):
            visit.record.outcome, visit.record.detail, visit.report.read = Outcome.FETCHED, "headers only", True
            return
        document = Document(response.url, response.body, response.content_type, with_ids=True)
        says_not_found = bool(_NOT_FOUND.search(document.title))
        places = Places(document.ids, not is_sheet, document.has_scripts, document.refreshes, says_not_found)
        reading = Reading(places, {}, set(), response.content_type, b"")
        if role.endswith("seed") and document.refreshes:
            visit.widen_scope(document.refresh_targets())
        if role.endswith("seed") or (role != _UNVOUCHED and not scope.refusal(response.url)):
            reading.body = packed(response.body)
            self._follow(visit, document, *_gather(document, reading))
        visit.send(reading)

    def _follow(self, visit: Visit, document: Document, vouched: set[str], linked: list[str]) -> None:
        asked = directives([*visit.response.headers.getlist("X-Robots-Tag"), *document.directives])
        scope, priority, pages = visit.bounds.scope, visit.lease.depth + 1, []
        for url in linked:
            if not visit.is_news(url, priority):
                continue
            if scope.refusal(url):
                visit.require(url, priority)
            elif url in vouched and not asked.nofollow:
                pages.append(Link(url, anchor=""))
            elif not is_endless_path(url):
                visit.report.reserve.append(offer(url, priority, role=_UNVOUCHED))
        for link in visit.open_links(document, pages):
            visit.follow(link, priority)


def _gather(document: Document, reading: Reading) -> tuple[set[str], list[str]]:
    """Fills in the reading's links. Returns the URLs that some link vouches for, and all of them."""
    links, starts, vouched = reading.links, reading.starts, set()
    starts[""] = [document.base_start] if document.base_start else []
    for address, same in document.links.items():
        href = document.text_of(address)
        if (url := document.url_of(href)) is None:
            reading.malformed.add(href)
            starts[""] += [link.start(1) for link in same]
        elif is_web(url):
            starts.setdefault(url, []).extend([link.start(1) for link in same])
            vouched.add(url)
            skip = len(address) + 2
            fragments = {value[skip:-1] for link in same if len(value := link[3]) > skip + 1}
            links.setdefault(url, set()).update(map(document.text_of, fragments))
    for mention in document.mentions():
        if mention.use is Use.SERVICE:
            continue
        if mention.placed and (mention.url is None or is_web(mention.url)):
            starts.setdefault(mention.url or "", []).append(mention.placed.start)
        if mention.url is None:
            reading.malformed.add(mention.href.partition("#")[0])
        elif is_web(mention.url):
            links.setdefault(mention.url, set()).update(filter(None, [mention.fragment]))
            if mention.use is not Use.NOFOLLOW:
                vouched.add(mention.url)
    return vouched, list(links)


READER = CheckReader

"""The first steps of every reader that judges pages by their text. Each records what it finds wrong."""

from crawler.jobs.visit import Visit
from crawler.web.documents import UnreadableError, page_of
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.page import MAX_NESTING, Page
from crawler.web.robots import AGENT, Directives, directives
from crawler.web.urls import is_web


def page_in(visit: Visit) -> Page | None:
    try:
        return page_of(visit.response)
    except UnreadableError as error:
        visit.record.outcome, visit.record.detail, visit.report.read = Outcome.UNREADABLE, str(error), False
        return None


def wishes_of(visit: Visit, page: Page) -> Directives:
    """What the page asks of robots. A file of the user's own cannot ask to be left out."""
    asked = directives([*visit.response.headers.getlist("X-Robots-Tag"), *page.robots_directives(AGENT)])
    if page.too_deep:
        visit.record.outcome = Outcome.TOO_NESTED
        visit.record.detail = f"read only as far as its tags nest {MAX_NESTING:,} deep"
    if hidden := asked.noindex and is_web(page.url):
        visit.record.outcome = Outcome.NOINDEX
    return asked._replace(noindex=hidden)


def links_on(visit: Visit, page: Page) -> list[Link]:
    """A seed's meta refresh widens the scope, as its redirect would."""
    links, malformed = page.links()
    for href in malformed:
        visit.skip(href, Skip.MALFORMED)
    if visit.lease.depth == 0:
        visit.widen_scope([link.url for link in links if link.elements[0].tag == "meta"])
    return links

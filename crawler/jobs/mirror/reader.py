"""What a mirror does with each response: follow what it refers to, rewrite it, and send it to the keeper."""

from functools import lru_cache

from crawler.frontier.records import Lease
from crawler.jobs.mirror.names import natural_name
from crawler.jobs.mirror.parcel import MAX_NESTING, NEEDED, Download, Rendering
from crawler.jobs.mirror.rendering import render
from crawler.jobs.mirror.request import Mirror
from crawler.jobs.mirror.selection import Selection
from crawler.jobs.visit import REFUSED, Reader, Visit
from crawler.packing import packed
from crawler.web.links import Link
from crawler.web.outcomes import Outcome, Skip
from crawler.web.references import CSS_TYPE, HTML_TYPES, Document
from crawler.web.robots import directives
from crawler.web.scope import Scope
from crawler.web.traps import is_endless_path
from crawler.web.uses import Use

_REWRITTEN = {*HTML_TYPES, CSS_TYPE}
# The body is saved decoded, and a cookie may be a login.
_NOT_ARCHIVED = ("content-encoding", "transfer-encoding", "content-length", "set-cookie")


class MirrorReader(Reader[Mirror]):
    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror)
        self._selection = Selection(mirror)
        self._likely_file = lru_cache(maxsize=32_768)(self._guess_file)

    def wants(self, url: str) -> bool:
        return self._selection.wants_link(url, Use.LINK)

    def reads(self, lease: Lease, media_type: str) -> bool:
        return self._selection.wants_body(lease.url, media_type, _is_needed(lease) or lease.depth == 0)

    def passes_on(self, media_type: str) -> bool:
        return media_type not in _REWRITTEN

    def redirect_refusal(self, visit: Visit, target: str) -> Skip | None:
        return visit.bounds.scope.prohibition(target) if _is_needed(visit.lease) else visit.bounds.refusal(target)

    def explain(self, visit: Visit) -> None:
        if self.crawl.warc and visit.response.outcome is Outcome.REDIRECTED:
            visit.send(Download(headers=self._headers(visit)))

    def read(self, visit: Visit) -> None:
        response = visit.response
        if response.outcome is not Outcome.FETCHED:
            return
        download = Download(response.content_type, response.media_type, response.validators)
        download.headers = self._headers(visit)
        if not download.media_type and not response.passed_on and response.body.lstrip()[:1] == b"<":
            download.media_type = "text/html"
        if download.media_type in _REWRITTEN:
            document = Document(response.url, response.body, response.content_type)
            nofollow = directives([*response.headers.getlist("X-Robots-Tag"), *document.directives]).nofollow
            scope, own_file = visit.bounds.scope, natural_name(response.url, download.media_type)
            if document.refreshes and visit.lease.extra.role:
                visit.widen_scope(document.refresh_targets())
                download.validators = ""  # After a 304, the next run would not know to widen its scope.
            download.edits, download.rendering = render(
                document, own_file, lambda url, use: self._likely_file(scope, url, use), nofollow
            )
            download.body = packed(response.body)
            if document.body is not response.body and document.body != response.body:
                download.rendering.own_file = ""  # The edits are for other bytes, so the keeper makes its own.
            self._follow(visit, document, download.rendering)
        else:
            download.body, download.passed_on, download.attempt = response.body, response.passed_on, visit.lease.token
        visit.send(download)

    def _follow(self, visit: Visit, document: Document, rendering: Rendering) -> None:
        lease, pages = visit.lease, []
        nesting = int(lease.extra.carry)
        for url, use in rendering.links:
            if use is Use.LINK:
                if visit.is_news(url, lease.depth + 1):
                    pages.append(Link(url, anchor=""))
            elif use is Use.NOFOLLOW:
                visit.skip(url, Skip.NOFOLLOW)
            elif use is Use.SERVICE or visit.bounds.offered.get(url, REFUSED) <= NEEDED:
                continue
            elif not self._selection.wants_link(url, use):
                visit.skip(url, Skip.UNWANTED_TYPE)
            elif nesting >= MAX_NESTING or is_endless_path(url):
                visit.skip(url, Skip.TRAP)
            else:
                visit.require(url, NEEDED, beside=True, carry=nesting + 1)
        for link in visit.open_links(document, pages):
            visit.follow(link, lease.depth + 1)

    def _guess_file(self, scope: Scope, url: str, use: Use) -> str:
        refusal = scope.prohibition(url) if use.is_needed else scope.refusal(url)
        return natural_name(url) if not refusal and self._selection.wants_link(url, use) else ""

    def _headers(self, visit: Visit) -> list[tuple[str, str]]:
        headers = visit.response.headers.items() if self.crawl.warc else ()
        return [(name, value) for name, value in headers if name.lower() not in _NOT_ARCHIVED]


def _is_needed(lease: Lease) -> bool:
    return lease.extra.carry > 0


READER = MirrorReader

"""The one fetch path: from a lease to the report that is committed."""

import time
from functools import partial

import msgspec

from crawler.errors import ClusterError
from crawler.frontier.records import FIRST, Contact, Lease, Offer, PageRecord, Report
from crawler.jobs.visit import Visit
from crawler.runtime import logs
from crawler.runtime.assignment import Assignment
from crawler.runtime.gate import Gate, contact_of
from crawler.runtime.presence import Hold
from crawler.web.addresses import server_of
from crawler.web.cookies import cookie_header, with_cookies
from crawler.web.fetch import Response, fetch
from crawler.web.folders import read_local
from crawler.web.outcomes import WORTH_RETRYING, Outcome, Skip
from crawler.web.robots import Rules
from crawler.web.scope import site_of
from crawler.web.transport import CalledOffError
from crawler.web.urls import canonical, digest, fingerprint, is_web, resolve

MAX_TRIES = 3
MAX_REDIRECTS = 20  # As in browsers.
RETRY_MS = 1000
_KEEPER_WAIT_SECONDS = 0.05
_NO_RULES = Rules("")
_SAME_METHOD = (307, 308)
_SEED_ROLES = ("seed", "guessed-seed")


class Visitor:
    def __init__(self, job: Assignment) -> None:
        self.job = job
        self._gate = Gate(job)

    def visit(self, lease: Lease, hold: Hold) -> tuple[Report, Visit | None]:
        """Makes at most one request. No page can make it raise."""
        report = Report(lease.token)
        try:
            return report, self._visit(lease, hold, report)
        except (CalledOffError, ClusterError):
            return Report(lease.token, contact=report.contact), None
        except BaseException as error:  # A panic in a parser written in Rust is not an Exception.
            logs.exception("a page could not be read", job=self.job.frontier.job, url=lease.url)
            record = PageRecord(Outcome.UNREADABLE, ascii(error)[:200])
            return Report(lease.token, record, requested=report.requested, contact=report.contact), None

    def _visit(self, lease: Lease, hold: Hold, report: Report) -> Visit | None:
        self.job.catch_up(lease.roots)
        rules = self._gate.rules(lease, hold, report) if is_web(lease.url) and not lease.extra.trusted else _NO_RULES
        if rules is None:
            self._fall_back_to_http(lease, report)
            return None
        report.crawl_delay = None if lease.extra.trusted else 1000 * rules.crawl_delay
        if rules.too_slow:
            report.page = PageRecord(Outcome.HOST_UNAVAILABLE, "its Crawl-delay is 15 minutes or more")
            return None
        if not rules.allow(lease.url):
            report.page = PageRecord(Outcome.ROBOTS_DISALLOWED)
            return None

        head = lease.extra.tries == 0 and self.job.reader.heads(lease)
        response = self._fetch(lease, hold, report, head)
        if response.outcome in WORTH_RETRYING and lease.extra.tries + 1 < MAX_TRIES:
            report.failed_try, report.wait = True, RETRY_MS * 2**lease.extra.tries
            return None
        if head and response.status >= 400:
            report.failed_try = True
            return None
        status = 0 if response.status == 200 else response.status
        report.page = PageRecord(response.outcome, response.detail, lease.priority, status=status)
        report.read = response.outcome in (Outcome.FETCHED, Outcome.UNCHANGED)
        visit = Visit(lease, response, report.page, report, rules, self.job.bounds, self.job.frontier)
        self.job.reader.explain(visit)
        if response.outcome is Outcome.REDIRECTED:
            self._redirect(visit)
        elif response.outcome in (Outcome.FETCHED, Outcome.UNWANTED_CONTENT):
            self.job.reader.read(visit)
            report.read |= bool(report.results)
        return visit

    def _fetch(self, lease: Lease, hold: Hold, report: Report, head: bool) -> Response:
        job, url = self.job, lease.url
        jar = job.frontier.cookies(site_of(url)) if lease.has_cookies else ""
        request = job.request(url, hold, lambda media: job.reader.reads(lease, media), jar and cookie_header(jar, url))
        if not is_web(url):
            report.requested = True
            refusal = Response(url, Outcome.FORBIDDEN, "only the embedded stack reads local files")
            return read_local(request) if job.reads_files else refusal
        report.contact = Contact()
        request.private_allowed |= lease.extra.trusted
        request.method, request.form, request.validators = "HEAD" if head else "GET", lease.extra.form, lease.validators
        request.sink = lambda media: partial(self._pass_on, hold) if job.reader.passes_on(media) else None
        response = fetch(request)
        report.contact = contact_of(response)
        report.requested = report.contact is not None
        if "Set-Cookie" in response.headers:
            updated = with_cookies(jar, url, response.headers.getlist("Set-Cookie"))
            report.cookies = (site_of(url), updated) if updated != jar else None
        return response

    def _pass_on(self, hold: Hold, offset: int, chunk: bytes) -> None:
        while not self.job.frontier.send_chunk(hold.token, offset, chunk):
            if hold.called_off():
                raise CalledOffError
            time.sleep(_KEEPER_WAIT_SECONDS)

    def _redirect(self, visit: Visit) -> None:
        """The target is queued like any link, so scope, robots.txt, address and delay are checked at every hop."""
        lease, record, bounds = visit.lease, visit.record, self.job.bounds
        target = resolve(lease.url, visit.response.location) if visit.response.location else None
        if target is None:
            record.outcome, record.detail = Outcome.BAD_REDIRECT, "its Location is missing or malformed"
            return
        record.detail, record.target = target[:300], target
        via = (*lease.extra.via, lease.url)
        cookie_set = lease.extra.cookie_set or visit.report.cookies is not None
        # Sites send a visitor round once to see a cookie come back.
        if len(via) > MAX_REDIRECTS or via.count(target) > (cookie_set or lease.extra.form is not None):
            record.outcome = Outcome.REDIRECT_LOOP
            return
        if lease.extra.role in _SEED_ROLES and is_web(target):
            refusal = bounds.scope.prohibition(target)
            visit.report.roots = [] if refusal else [target]
        elif lease.extra.trusted:
            refusal = None if is_web(target) and server_of(target) == lease.host else Skip.OUT_OF_SCOPE
        else:
            refusal = self.job.reader.redirect_refusal(visit, target)
        if refusal:
            visit.skip(target, refusal)
            return
        # A target that differs only by a session parameter shares its fingerprint with the URL that led to it.
        repeat = canonical(target) in map(canonical, via)
        name = digest(f"{len(via)} {target}") if repeat else fingerprint(target)
        role = "seed" if lease.extra.role in _SEED_ROLES else lease.extra.role
        extra = msgspec.structs.replace(lease.extra, role=role, tries=0, via=via, cookie_set=cookie_set)
        if visit.response.status not in _SAME_METHOD:
            extra.form = None
        anchor = lease.anchors[-1]
        visit.report.links.append(
            Offer(name, server_of(target), target, FIRST, anchor, lease.cost, lease.note, beside=True, extra=extra)
        )

    def _fall_back_to_http(self, lease: Lease, report: Report) -> None:
        """A seed typed without a scheme is tried over HTTP if nothing listens for HTTPS."""
        silent = report.page and report.page.outcome in (Outcome.CONNECTION_FAILED, Outcome.TIMED_OUT)
        if silent and lease.extra.role == "guessed-seed":
            url = "http" + lease.url.removeprefix("https")
            extra = msgspec.structs.replace(lease.extra, role="seed", tries=0)
            report.links.append(Offer(fingerprint(url), lease.host, url, FIRST, beside=True, extra=extra))

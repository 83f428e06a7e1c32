"""robots.txt stands before every request. Fetching it takes the lease's one request, so it waits its turn too."""

import time
from typing import NamedTuple

from crawler.frontier.records import Contact, Lease, PageRecord, Report
from crawler.frontier.robots_cache import FAILURE_SECONDS, Attempt
from crawler.runtime.assignment import Assignment
from crawler.runtime.presence import Hold
from crawler.web import robots
from crawler.web.addresses import LOCAL_HOSTS, server_of
from crawler.web.fetch import Response, fetch
from crawler.web.outcomes import WORTH_RETRYING, Outcome
from crawler.web.urls import host_of, is_web, origin_of, resolve

TRIES_WHEN_ANSWERING = 4
TRIES_WHEN_SILENT = 2
_REMEMBERED_ORIGINS = 2048


class _Known(NamedTuple):
    rules: robots.Rules
    until: float


def contact_of(response: Response) -> Contact | None:
    if response.outcome is Outcome.PRIVATE_ADDRESS:
        return None
    throttled = response.outcome is Outcome.THROTTLED
    failed = response.outcome in WORTH_RETRYING
    return Contact(1000 * response.seconds, failed, throttled, 1000 * response.retry_after if throttled else 0.0)


class Gate:
    def __init__(self, job: Assignment) -> None:
        self._job = job
        self._known: dict[str, _Known] = {}

    def rules(self, lease: Lease, hold: Hold, report: Report) -> robots.Rules | None:
        """The origin's rules. None when the lease was spent on getting them; `report` then says what happens next."""
        origin = origin_of(lease.url)
        known = self._known.get(origin)
        if known and known.until > time.monotonic():
            return known.rules

        # What a login, a proxy or a developer's own server shows to one job is no guide for another.
        secrets = self._job.secrets
        private = origin in secrets.headers_by_origin or secrets.proxy or host_of(origin) in LOCAL_HOSTS
        name = f"{self._job.frontier.job} {origin}" if private else origin
        text, fresh_for, attempt = self._job.robots_cache.look_up(name)
        given_up = attempt is not None and bool(attempt.outcome)
        if text is not None and (fresh_for > 0 or given_up):
            if len(self._known) > _REMEMBERED_ORIGINS:
                self._known = {}
            rules = robots.Rules(text)
            self._known[origin] = _Known(rules, time.monotonic() + max(fresh_for, FAILURE_SECONDS))
            return rules
        if attempt and given_up:
            report.page = PageRecord(attempt.outcome, attempt.detail)
        else:
            self._try(name, attempt or Attempt(origin + "/robots.txt"), lease, hold, report)
        return None

    def _try(self, name: str, attempt: Attempt, lease: Lease, hold: Hold, report: Report) -> None:
        job, host = self._job, server_of(attempt.url)
        if host != lease.host and (wait := job.frontier.borrow(lease.token, host)):
            report.wait = wait
            return
        report.contact = Contact()
        response = fetch(job.request(attempt.url, hold, lambda media_type: True, max_bytes=robots.MAX_BYTES))
        report.contact = contact_of(response)
        outcome = response.outcome
        target = resolve(attempt.url, response.location) if outcome is Outcome.REDIRECTED else None

        followable = target and is_web(target) and not job.bounds.scope.fences_out(target)
        if target and followable and attempt.redirects < robots.MAX_REDIRECTS:
            job.robots_cache.note(name, Attempt(target, attempt.redirects + 1, attempt.failures))
        elif outcome in (Outcome.FETCHED, Outcome.TOO_LARGE):
            text = robots.robots_text(response.body)
            job.robots_cache.keep(name, text)
            report.crawl_delay = 1000 * robots.Rules(text).crawl_delay
        elif response.status >= 300 and outcome not in WORTH_RETRYING:
            # RFC 9309, 2.3.1.3: a file that is unavailable allows everything. So do too many redirects (2.3.1.2).
            job.robots_cache.keep(name, "")
            report.crawl_delay = 0
        else:
            # RFC 9309, 2.3.1.4: a file that is unreachable disallows everything.
            attempt.failures += 1
            tries = TRIES_WHEN_ANSWERING if response.status else TRIES_WHEN_SILENT
            if outcome in WORTH_RETRYING and attempt.failures < tries:
                report.rest = 500 * 2**attempt.failures
            elif response.status or attempt.redirects:
                attempt.outcome, attempt.detail = Outcome.ROBOTS_UNREADABLE, f"robots.txt: {response.detail}"
            else:
                attempt.outcome, attempt.detail = outcome, response.detail
            job.robots_cache.note(name, attempt)

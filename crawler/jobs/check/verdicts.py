"""What an answer says about a link. `broken` is kept for what no reader could reach either."""

from socket import EAI_AGAIN
from typing import NamedTuple
from urllib.parse import unquote

from crawler.frontier.records import PageRecord
from crawler.jobs.check.parcel import Places
from crawler.jobs.check.request import Verdict
from crawler.web.outcomes import Outcome
from crawler.web.urls import host_of, path_of, target_of

_REASONS = {
    Outcome.UNKNOWN_HOST: "unknown host",
    Outcome.REDIRECT_LOOP: "redirect loop",
    Outcome.BAD_REDIRECT: "redirect without a usable Location",
    Outcome.TIMED_OUT: "timed out",
    Outcome.BLOCKED: "its host was blocked during the check",
    Outcome.ROBOTS_DISALLOWED: "blocked by robots.txt",
    Outcome.PRIVATE_ADDRESS: "private address; --allow-private checks it",
}
_BROKEN = (Outcome.NOT_FOUND, Outcome.UNKNOWN_HOST, Outcome.REDIRECT_LOOP, Outcome.BAD_REDIRECT)
PERMANENT = (301, 308)


class Finding(NamedTuple):
    verdict: Verdict
    reason: str


MALFORMED = Finding("broken", "malformed href")
LOOP = Finding("broken", _REASONS[Outcome.REDIRECT_LOOP])


def judge(page: PageRecord, crawled: bool) -> Finding | None:
    """For the last of a link's redirects."""
    outcome = Outcome(page.outcome)
    if outcome is Outcome.FETCHED or (outcome is Outcome.TOO_LARGE and not crawled):
        return None
    if outcome is Outcome.TOO_LARGE:
        return Finding("unverified", f"its links were not read: {page.detail}")
    if outcome is Outcome.TLS_FAILED and "certificate" in page.detail.lower():
        return Finding("broken", f"bad certificate: {page.detail.rpartition('failed: ')[2].partition(' (_ssl')[0]}")
    if outcome is Outcome.CONNECTION_FAILED and "refused" in page.detail:
        return Finding("broken", "connection refused")
    # RFC 6761, 6.4: no name under .invalid exists, whatever the resolver's state.
    if f"[Errno {EAI_AGAIN}]" in page.detail and not host_of(page.url).endswith(".invalid"):
        return Finding("unverified", "the name server gave no answer")
    told = page.detail if page.detail.startswith("HTTP ") else f"{outcome.replace('-', ' ')}: {page.detail}"
    # A gateway's error and an odd 4xx are as often a wall against robots as a dead page.
    return Finding("broken" if outcome in _BROKEN or page.status == 500 else "unverified", _REASONS.get(outcome, told))


def judge_fragment(fragment: str, places: Places, crawled: bool) -> Finding | None:
    name = fragment.strip().partition(":~:")[0]
    if not places.is_html or places.refreshes or name.lower() in ("", "top") or name[0] in "!/":
        return None
    # GitHub and its like add the prefix to ids, and take it off again by script.
    if any(prefix + each in places.ids for each in (name, unquote(name)) for prefix in ("", "user-content-")):
        return None
    if places.has_scripts and not crawled:
        return Finding("unverified", "missing fragment, unless the page's scripts add it")
    return Finding("broken", "missing fragment")


def advise(chain: list[PageRecord], places: Places | None) -> Finding | None:
    first, last = chain[0], chain[-1]
    if places and places.says_not_found:
        return Finding("advice", "likely soft 404: its title says that it was not found")
    if last is not first and target_of(last.url) == "/" and path_of(first.url).strip("/").count("/"):
        return Finding("advice", "likely soft 404: it redirects to the home page")
    if first.status in PERMANENT:
        return Finding("advice", f"moved permanently to {next(p for p in chain if p.status not in PERMANENT).url}")
    return None

"""Looking ahead in a running job, and changing its course."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import msgspec

from crawler.errors import UsageError
from crawler.frontier.connection import Connection
from crawler.frontier.helm import Helm, WaitingLink
from crawler.frontier.jobs import JobStore
from crawler.frontier.work import Frontier
from crawler.jobs.crawl import Crawl, option_name, parse_seeds, restore
from crawler.jobs.hunt.request import Hunt
from crawler.web.addresses import server_of

if TYPE_CHECKING:
    from crawler.jobs.hunt.review import Review

_ADDED = ("seeds", "hints")
_TRIES = 5


@dataclass(frozen=True, kw_only=True)
class Course:
    """What to change. Seeds and hints are added to those that the job has."""

    seeds: Sequence[str] = ()
    hints: Sequence[str] = ()
    goal: int | str | None = None
    """A number, or `all`."""
    max_pages: int | None = None
    time_limit: float | str | None = None
    strategy: str | None = None
    block: Sequence[str] = ()
    """Hosts to ask nothing more of."""


def steer(connection: Connection, job: str, course: Course) -> None:
    jobs, helm = JobStore(connection), Helm(connection, job)
    changes: dict[str, Any] = {
        name: _listed(value) if name in (*_ADDED, "block") else value for name, value in vars(course).items()
    }
    changes = {name: value for name, value in changes.items() if value not in (None, [])}
    if not changes:
        raise UsageError("say what to change: seeds, hints, goal, max-pages, time-limit, strategy or block")
    hosts = [server_of(seed.url) for seed in parse_seeds(changes.pop("block", ()))]
    added = {seed.url for seed in parse_seeds(changes.get("seeds", ()))}
    for _ in range(_TRIES):
        status, before = jobs.status(job), restore(jobs.spec(job))
        if status.over:
            raise UsageError(f"job {job} has already {status.state}")
        if refused := [name for name in changes if name not in before.steerable]:
            raise UsageError(f"the {option_name(refused[0])} of a {before.kind} job cannot be changed")
        joined: dict[str, Any] = {name: [*vars(before)[name], *changes[name]] for name in _ADDED if name in changes}
        after = replace(before, **changes | joined)
        plan = after.plan()
        if helm.steer(
            status.revision, msgspec.structs.replace(plan, seeds=[s for s in plan.seeds if s.url in added]), hosts
        ):
            break
    else:
        raise UsageError(f"job {job} is ending, and can no longer be steered")
    if isinstance(after, Hunt) and changes.keys() & {"hints", "strategy"}:
        review, lessons = _review(after), Frontier(connection, job).recall(())[1]
        for links in helm.every_link():
            helm.rescore(review.reorder(links, lessons))


def waiting(connection: Connection, job: str, crawl: Crawl[Any], limit: int) -> list[WaitingLink]:
    links = Helm(connection, job).best_links(limit)
    review = _review(crawl) if isinstance(crawl, Hunt) and any(link.note for link in links) else None
    lessons = Frontier(connection, job).recall(())[1] if review else b""
    return [
        WaitingLink(link.url, link.anchor, link.depth, link.priority, review.reasons(link, lessons) if review else ())
        for link in links
    ]


def _review(hunt: Hunt) -> "Review":
    from crawler.jobs.hunt.review import Review

    return Review(hunt)


def _listed(value: Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)

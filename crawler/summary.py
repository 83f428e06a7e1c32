"""How a job stands, in words."""

from collections.abc import Iterable, Mapping
from itertools import islice

from crawler.frontier.records import JobStatus, PageRecord
from crawler.units import counted, printable, spoken
from crawler.web.outcomes import Outcome

_ENDINGS = {
    "goal": "Goal reached",
    "exhausted": "No links left to follow",
    "host-unavailable": "A host asked for too long a wait",
    "max-pages": "Page budget spent",
    "time-limit": "Time limit reached",
    "stopped": "Stopped",
    "unreachable": "No page could be read",
    "error": "Failed",
    "paused": "Paused",
    "interrupted": "Interrupted",
    "abandoned": "Paused when its command ended",
}


def progress_of(status: JobStatus) -> str:
    found = f"{status.results:,} of " * bool(status.goal) + counted(status.goal or status.results, status.noun)
    return f"{found}, " * bool(status.noun) + f"{counted(status.requests, 'request')}, {spoken(status.seconds)}"


def ending_of(status: JobStatus) -> str:
    return _ENDINGS.get(status.reason or "", "Running")


def summary_of(status: JobStatus) -> list[str]:
    lines = [f"{ending_of(status)}: {progress_of(status)} (job {status.id})"]
    for label, counts in (("Visited", status.visited), ("Skipped", status.skipped)):
        if counts:
            lines.append(f"{label}: {_listed(counts)}")
    lines += map(printable, status.notes)
    if status.state == "paused":
        lines.append(f"{counted(status.queued + status.leased, 'URL')} to go: webhunter jobs resume {status.id}")
    return lines


def failure_of(status: JobStatus, pages: Iterable[PageRecord]) -> str:
    """Why a job failed, from its first pages. A redirect is the cause only if nothing came after it."""
    if status.cause:
        return printable(f"job {status.id} failed: {status.cause}")
    first = list(islice(pages, 30))
    causes = [page for page in first if page.outcome != Outcome.REDIRECTED] or first
    told = (f"{page.url} ended as {page.outcome}" + f" ({page.detail})" * bool(page.detail) for page in causes[:3])
    return printable("no page could be read: " + "; ".join(told))


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))


def trace_line(page: PageRecord) -> str:
    """One choice: where it led, what it cost, and why it was made."""
    figures = f"cost {page.cost:g}"
    if page.heuristic is not None:
        figures += f", heuristic {page.heuristic:.2f}"
    why = "; ".join(page.reasons) or page.role or (f"priority {page.priority:g}" if page.priority is not None else "")
    return f"{page.number:>4} {page.outcome} {page.url} [{figures}] {why}".rstrip()

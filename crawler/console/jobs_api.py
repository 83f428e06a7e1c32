"""Jobs and schedules."""

from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, Literal

from fastapi import Query
from msgspec import Struct

from crawler import __version__
from crawler.console.context import Shared, routes
from crawler.console.downloads import Download, downloads_of
from crawler.console.forms import Form
from crawler.console.intake import blamed_on
from crawler.corpus.formats import index_path, indexes_folder
from crawler.course import Course
from crawler.errors import UsageError
from crawler.frontier.helm import HostState, WaitingLink
from crawler.frontier.records import Census, JobStatus, PageRecord
from crawler.frontier.schedules import Schedule
from crawler.jobs.index.request import Index
from crawler.summary import ending_of, failure_of
from crawler.views.base import view_of

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Overview(Struct):
    version: str
    embedded: bool
    flower_url: str
    """Empty if no Flower is known."""
    census: Census


class Order(Struct, forbid_unknown_fields=True):
    """`options` are those that GET /api/kinds lists for the kind."""

    kind: str
    options: dict[str, Any]


class StandingOrder(Order):
    every: str | None = None
    cron: str | None = None
    timezone: str | None = None


class Job(JobStatus, frozen=True, kw_only=True):
    ending: str
    """How it stands, in words."""
    seeds: list[str]
    """The first few."""
    hints: list[str]
    strategy: str | None
    steerable: tuple[str, ...]
    downloads: list[Download]
    index: str | None
    """The name of the index that it writes, if that is one of the console's."""


class Results(Struct):
    """Each is a Hit, SavedFile, Problem, Indexed, Change or ShopOffer, by the job's kind."""

    results: list[Any]
    cursor: str
    """To go on from. It stays the same when there is nothing more."""


@routes.add("GET", "/overview", "console")
def overview(context: Shared) -> Overview:
    """The version, and the workers and coordinators that are running."""
    return Overview(__version__, context.client.embedded, context.flower_url, context.client.census())


@routes.add("GET", "/kinds", "console")
def kinds(context: Shared) -> list[Form]:
    """Each kind of job, with the options that it takes."""
    return list(context.intake.forms.values())


@routes.add("GET", "/jobs", "jobs")
def list_jobs(context: Shared, limit: Limit = 50, offset: Offset = 0, schedule: str | None = None) -> list[JobStatus]:
    """The newest first; with `schedule`, its runs."""
    return context.client.jobs(limit, schedule, offset)


@routes.add("POST", "/jobs", "jobs", 201)
def start_job(context: Shared, body: Order) -> JobStatus:
    """Starts a job, which goes on without its caller."""
    crawl = context.intake.crawl(body.kind, body.options)
    with blamed_on(["seeds", *body.options]):
        return context.client.status(context.client.submit(crawl))


@routes.add("GET", "/jobs/{job}", "jobs")
def show_job(context: Shared, job: str) -> Job:
    """How a job stands, and what it was asked."""
    client = context.client
    status, crawl = client.status(job), client.request(job)
    written = index_path(crawl.db, client.home) if isinstance(crawl, Index) else None
    return Job(
        **{name: getattr(status, name) for name in status.__struct_fields__},
        ending=failure_of(status, client.pages(job)) if status.state == "failed" else ending_of(status),
        seeds=list(crawl.typed_seeds()[:5]),
        hints=list(getattr(crawl, "hints", ())),
        strategy=getattr(crawl, "strategy", None),
        steerable=crawl.steerable,
        downloads=downloads_of(crawl, client.home),
        index=written.stem if written and written.parent.resolve() == indexes_folder(client.home).resolve() else None,
    )


@routes.add("GET", "/jobs/{job}/results", "jobs")
def job_results(
    context: Shared,
    job: str,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{1,15}(-[0-9]{1,15})?$")] = "0",
    limit: Limit = 200,
) -> Results:
    """What a job has found, from `cursor` on. A shop's offers come ranked within each answer."""
    results, cursor = context.client.results_after(job, cursor, limit)
    return Results(list(view_of(context.client.request(job), "jsonl").ordered(results)), cursor)


@routes.add("GET", "/jobs/{job}/pages", "jobs")
def job_pages(context: Shared, job: str, after: Offset = 0, limit: Limit = 200) -> list[PageRecord]:
    """The URLs whose turn came, by number, each with its outcome and its parent in the search tree."""
    return list(islice(context.client.pages(job, after), limit))


@routes.add("GET", "/jobs/{job}/waiting", "jobs")
def waiting_links(context: Shared, job: str, limit: Annotated[int, Query(ge=1, le=50)] = 8) -> list[WaitingLink]:
    """The best links in the frontier, and why they are."""
    return context.client.waiting(job, limit)


@routes.add("GET", "/jobs/{job}/hosts", "jobs")
def job_hosts(context: Shared, job: str, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> list[HostState]:
    """How each host stands."""
    return context.client.hosts(job, limit)


@routes.add("PATCH", "/jobs/{job}", "jobs")
def steer_job(context: Shared, job: str, body: Course) -> JobStatus:
    """Adds seeds or hints, changes the goal, budgets or strategy, or blocks hosts."""
    with blamed_on(["seeds"]):
        seeds = context.intake.seeds(body.seeds)
        # Its workers would take a seed for the operator's word that the host may be private.
        if seeds and not (context.intake.allow_private or context.client.request(job).public_only):
            raise UsageError("this job was not started from the console; add seeds with `webhunter jobs steer`")
    with blamed_on([name for name, value in vars(body).items() if value]):
        context.client.steer(job, replace(body, seeds=seeds))
    return context.client.status(job)


@routes.add("POST", "/jobs/{job}/{action}", "jobs")
def control_job(context: Shared, job: str, action: Literal["pause", "resume", "stop"]) -> JobStatus:
    """Pauses, resumes or stops a job."""
    getattr(context.client, action)(job)
    return context.client.status(job)


@routes.add("DELETE", "/jobs/{job}", "jobs")
def delete_job(context: Shared, job: str) -> None:
    """Deletes a job with its results. Mirrors, indexes and histories stay."""
    context.client.delete(job)


@routes.add("GET", "/schedules", "schedules")
def list_schedules(context: Shared) -> list[Schedule]:
    """The next to fire first."""
    return context.client.schedules()


@routes.add("POST", "/schedules", "schedules", 201)
def add_schedule(context: Shared, body: StandingOrder) -> Schedule:
    """Makes a job recur, by `every` or by `cron` and `timezone`."""
    crawl = context.intake.crawl(body.kind, body.options)
    with blamed_on(["every", "cron", "timezone", *body.options]):
        return context.client.schedule(crawl, every=body.every, cron=body.cron, timezone=body.timezone)


@routes.add("POST", "/schedules/{schedule}/{action}", "schedules")
def control_schedule(context: Shared, schedule: str, action: Literal["run", "pause", "resume"]) -> str | None:
    """`run` starts an extra run, and gives its job's id."""
    job: str | None = getattr(context.client, f"{action}_schedule")(schedule)
    return job


@routes.add("DELETE", "/schedules/{schedule}", "schedules")
def remove_schedule(context: Shared, schedule: str) -> None:
    """Its past runs stay."""
    context.client.remove_schedule(schedule)

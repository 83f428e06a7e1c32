"""Claim and commit, driven by hand on a real Redis."""

import random
import time
from collections import Counter
from itertools import count

import pytest

from crawler import ClusterError, Hunt
from crawler.frontier.jobs import JobStore
from crawler.frontier.records import Contact, Finding, PageRecord, Report, offer
from crawler.frontier.work import Frontier

tokens = (f"token{number}" for number in count())


@pytest.fixture
def jobs(stack):
    return JobStore(stack.connection)


@pytest.fixture
def start(stack, jobs):
    def start(*seeds, **options):
        plan = Hunt("x", seeds, **{"delay": 0, "goal": "all", "strategy": "bfs"} | options).plan()
        return Frontier(stack.connection, jobs.submit(plan, attached=False))

    return start


def take(frontier):
    return frontier.claim(next(tokens)).lease


def done(lease, links=(), **fields):
    fields = {"contact": Contact(1), "crawl_delay": 0, "requested": True, "read": True} | fields
    return Report(lease.token, PageRecord("fetched"), links=[offer(*link) for link in links], **fields)


def lapse(stack, lease):
    stack.connection.redis.zadd("wh:lease-ends", {lease.token: 0})
    stack.cluster.tick("test")


def drain(frontier):
    urls = []
    while lease := take(frontier):
        urls.append(lease.url)
        frontier.commit(done(lease))
    return urls


def test_the_best_url_goes_first_and_a_better_sighting_moves_a_link_up(start):
    frontier = start("http://a.test/")
    links = [("http://a.test/3", 3), ("https://b.test:8/2", 2), ("http://a.test/1", 1), ("http://a.test/9", 9)]
    frontier.commit(done(take(frontier), links))
    frontier.commit(done(take(frontier), [("http://a.test/9", 0), ("https://b.test:8/2", 50)]))
    assert drain(frontier) == ["http://a.test/9", "https://b.test:8/2", "http://a.test/3"]


def test_a_resting_host_is_passed_over_by_every_job(start):
    first, second = start("http://a.test/", delay=60), start("http://a.test/x", "http://b.test/")
    first.commit(done(take(first), [("http://a.test/1", 1), ("http://c.test/", 2)]))
    assert drain(first) == ["http://c.test/"]
    assert drain(second) == ["http://b.test/"]


def test_connections_to_a_host_are_limited(start):
    frontier = start("http://a.test/", per_host=3)
    frontier.commit(done(take(frontier), [(f"http://a.test/{number}", 1) for number in range(9)]))
    assert [bool(take(frontier)) for _ in range(4)] == [True, True, True, False]


def test_jobs_take_turns_at_a_host(start):
    large, small = start(*(f"http://a.test/{number}" for number in range(5)), delay=0.15), start("http://a.test/small")
    held = take(large)
    assert take(small) is None
    large.commit(done(held))
    time.sleep(0.16)
    assert take(large) is None
    assert take(small).url == "http://a.test/small"


def test_a_replayed_commit_changes_nothing(start, jobs):
    frontier = start("http://a.test/")
    report = done(take(frontier), [("http://a.test/1", 1)], results=[Finding("{}", ["one"])])
    assert frontier.commit(report).settled == []
    before = jobs.status(frontier.job)
    assert frontier.commit(report) is None
    after = jobs.status(frontier.job)
    assert (after.results, after.pages, after.queued, after.leased) == (1, before.pages, 1, 0)


def test_a_commit_after_the_lease_was_given_away_changes_nothing(start, jobs, stack):
    frontier = start("http://a.test/")
    late = take(frontier)
    lapse(stack, late)
    again = take(frontier)
    assert frontier.commit(done(late, [("http://a.test/late", 1)])) is None
    assert take(start("http://a.test/other")) is None, "the host is still locked for the second lease"
    frontier.commit(done(again))
    assert jobs.status(frontier.job).outcomes == {"fetched": 1}


def test_a_url_that_keeps_losing_its_worker_is_given_up_and_its_neighbour_is_not(start, jobs, stack):
    frontier = start("http://killer.test/", "http://innocent.test/")
    deadline = time.monotonic() + 20
    while not jobs.status(frontier.job).over and time.monotonic() < deadline:
        in_hand = [lease for lease in (take(frontier), take(frontier)) if lease]
        for lease in in_hand:
            if any("killer" in other.url for other in in_hand):
                lapse(stack, lease)
            else:
                frontier.commit(done(lease))
    outcomes = {page.url: page.outcome for page in jobs.pages(frontier.job)}
    assert outcomes == {"http://killer.test/": "killed-workers", "http://innocent.test/": "fetched"}


def test_a_host_that_asks_for_hours_is_given_up(start, jobs):
    frontier = start("http://a.test/", "http://a.test/2")
    frontier.commit(done(take(frontier), contact=Contact(1, throttled=True, retry_after=7_200_000)))
    assert take(frontier) is None
    assert jobs.status(frontier.job).outcomes == {"fetched": 1, "host-unavailable": 1}


def test_an_ended_job_frees_its_frontier_and_later_expires(start, jobs, stack):
    frontier = start("http://a.test/", goal=1, keep=0.5, headers={"X-Key": "k"})
    frontier.commit(done(take(frontier), [("http://b.test/", 1)], results=[Finding("{}", ["one"])]))
    stack.cluster.tick("test")
    keys = {key.decode().split(frontier.job)[1] for key in stack.connection.redis.keys("wh:job:*")}
    assert keys == {"", ":spec", ":tally", ":pages", ":results"}
    time.sleep(0.5)
    stack.cluster.tick("test")
    assert stack.connection.redis.keys("wh:job*") == []


def test_a_newer_format_is_refused(stack):
    stack.connection.redis.set("wh:format", 2)
    with pytest.raises(ClusterError, match="format 2"):
        stack.cluster.census()


def test_random_crawls_visit_exactly_what_is_within_reach(start, jobs, stack):
    """Whatever the priorities, the order of commits, replays and lost leases."""
    for seed in range(40):
        chance = random.Random(seed)
        urls = [f"http://host{chance.randrange(4)}.test/{number}" for number in range(40)]
        graph = {url: chance.sample(urls, chance.randrange(5)) for url in urls}
        depth = chance.choice([None, 2, 3, 4])
        reachable = {urls[0]}
        for _ in range(depth or len(urls)):
            reachable |= {target for url in reachable for target in graph[url]}

        frontier, held, lost = start(urls[0], depth=depth, per_host=2), [], set()
        while not jobs.status(frontier.job).over:
            held += filter(None, (take(frontier) for _ in range(chance.randrange(3))))
            assert max(Counter(lease.host for lease in held).values(), default=0) <= 2
            if held:
                lease = held.pop(chance.randrange(len(held)))
                if chance.random() < 0.1 and lease.url not in lost:
                    lost.add(lease.url)
                    lapse(stack, lease)
                report = done(lease, [(target, chance.random()) for target in graph[lease.url]])
                for _ in range(chance.randint(1, 2)):
                    frontier.commit(report)

        pages = {page.number: page for page in jobs.pages(frontier.job)}
        assert sorted(page.url for page in pages.values()) == sorted(reachable), seed
        assert all(page.url in graph[pages[page.parent].url] for page in pages.values() if page.parent)
        beyond = {target for url in reachable for target in graph[url]} - reachable
        assert jobs.status(frontier.job).skipped == ({"too-deep": len(beyond)} if beyond else {})

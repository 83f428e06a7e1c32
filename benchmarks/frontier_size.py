"""What a claim and a commit cost, and what a queued URL weighs, at 50,000 and at 5 million URLs.

python -m benchmarks.frontier_size

The URLs have the paths and anchor texts of the four real sites' links, spread over 1,000 hosts.
"""

import random
import tempfile
import time
from itertools import count
from statistics import mean

from benchmarks import realweb
from crawler import Hunt
from crawler.frontier.jobs import JobStore
from crawler.frontier.records import Contact, PageRecord, Report, offer
from crawler.frontier.work import Frontier
from crawler.web.page import Page
from crawler.web.urls import target_of
from tests.support.processes import Stack

HOSTS = [f"www.site{number}.example" for number in range(1000)]
VISITS = 4000


def real_links():
    """The first anchor text seen for each path."""
    links = {}
    for root in realweb.ROOTS.values():
        for file in sorted(root.rglob("*.html")):
            for link in Page.from_html(f"https://h/{file.relative_to(root)}", file.read_bytes()).links()[0]:
                if link.url.startswith("https://h/"):
                    links.setdefault(target_of(link.url), link.anchor)
    return list(links.items())


def measure(stack, links):
    chance, tokens, redis = random.Random(0), map(str, count()), stack.connection.redis
    redis.config_set("maxmemory", 0)
    empty, jobs = redis.info("memory")["used_memory"], JobStore(stack.connection)
    plan = Hunt("x", HOSTS[0], delay=0, goal="all", strategy="bfs").plan()
    frontier = Frontier(stack.connection, jobs.submit(plan, attached=False))
    chance.shuffle(links)
    fresh = (
        offer(f"https://{host}{f'/{copy}' * bool(copy)}{path}", chance.uniform(0, 9), anchor=anchor)
        for copy in count()
        for path, anchor in links
        for host in HOSTS
    )

    def visit(claim, offers):
        report = Report(claim.lease.token, PageRecord("fetched"), requested=True, contact=Contact(1), links=offers)
        report.crawl_delay, report.next_token = 0, next(tokens)
        return frontier.commit(report).next_claim

    claim = frontier.claim(next(tokens))
    for size in (50_000, 5_000_000):
        while (queued := jobs.status(frontier.job).queued) < size:
            claim = visit(claim, [next(fresh) for _ in range(5000)])
        while redis.info("persistence")["aof_rewrite_in_progress"]:
            time.sleep(1)
        weight = (redis.info("memory")["used_memory"] - empty) / queued
        batches = [[next(fresh) for _ in range(2)] for _ in range(VISITS)]
        redis.config_resetstat()
        started = time.perf_counter()
        for batch in batches:
            claim = visit(claim, batch)
        trip = (time.perf_counter() - started) / VISITS * 1e6
        inside = redis.info("commandstats")["cmdstat_evalsha"]["usec"] / VISITS
        print(f"| {size:,} | {inside:.0f} µs | {trip:.0f} µs | {weight:.0f} |", flush=True)


if __name__ == "__main__":
    links = real_links()
    print(
        f"Paths average {mean(len(path) for path, _ in links):.0f} bytes, anchors {mean(len(a) for _, a in links):.0f}."
    )
    print("| Queued URLs | Commit and claim, in Redis | With the round trip | Bytes a URL |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        measure(stack, links)

import pytest

from crawler import Check, Course, Hunt, UsageError
from tests.support.processes import run, wait_for
from tests.support.site import Reply, page


def wide_site(serve, anchor="Aardvark"):
    """One link among 300 that look alike leads to the needle."""
    links = [(f"/{number}", f"{anchor if number == 250 else 'Chapters'} {number}") for number in range(100, 400)]
    return serve(
        lambda request: Reply(page("needle" * (request.path == "/250"), *links * (request.path == "/")), wait=0.02)
    )


def paused(client, crawl):
    job = client.submit(crawl)
    wait_for(lambda: client.status(job).pages > 1)
    client.pause(job)
    wait_for(lambda: not client.status(job).leased)
    return job


def ended(client, job):
    client.resume(job)
    return wait_for(lambda: (status := client.status(job)).over and status)


def test_a_hint_moves_the_links_that_already_wait(serve, client):
    job = paused(client, Hunt("needle", wide_site(serve).url, delay=0, links_only=True))
    assert "Aardvark" not in client.waiting(job, 1)[0].anchor
    client.steer(job, Course(hints=["aardvark"], goal=1))
    [best] = client.waiting(job, 1)
    assert best.anchor == "Aardvark 250" and "hint" in " ".join(best.reasons)
    assert ended(client, job).reason == "goal"


def test_a_new_strategy_reorders_the_frontier(serve, client):
    job = paused(client, Hunt("needle", wide_site(serve, "needle").url, delay=0, strategy="bfs"))
    before = client.status(job).requests
    client.steer(job, Course(strategy="astar", max_pages=before + 1))
    status = ended(client, job)
    assert (status.reason, status.results, status.requests) == ("max-pages", 2, before + 1)


def test_a_blocked_host_is_asked_nothing_more_and_a_new_seed_joins_the_scope(serve, client, cluster):
    site, other = wide_site(serve), serve({"/": page("", "deeper"), "/deeper": page("", "dead")})
    job = paused(client, Check(site.url, delay=0))
    asked = len(site.log)
    assert (
        run("jobs", "steer", job, "--block", site.address, "--seed", other.url, "--redis", cluster.url).returncode == 0
    )
    assert site.address in run("jobs", "show", job, "--hosts", "--redis", cluster.url).stdout
    ended(client, job)
    assert len(site.log) == asked
    assert [each.url for each in client.results(job) if each.verdict == "broken"] == [other.url + "dead"]


def test_a_bad_change_is_refused_whole(serve, client):
    job = paused(client, Check(wide_site(serve).url, delay=0))
    for change, cause in (
        (Course(), "what to change"),
        (Course(goal=1), "goal of a check"),
        (Course(max_pages=0), "max-pages"),
    ):
        with pytest.raises(UsageError, match=cause):
            client.steer(job, change)
    assert client.status(job).revision == 0
    client.delete(job)

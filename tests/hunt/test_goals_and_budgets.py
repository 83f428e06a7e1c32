import pytest

from crawler import Hunt, Step, UsageError
from tests.support.processes import wait_for
from tests.support.site import Reply, page


def many(size, text="needle", wait=0):
    pages = {f"/{number}": Reply(page(f"{text} {number}"), wait=wait) for number in range(size)}
    return {"/": page("", *pages), **pages}


def test_a_hit_says_what_it_is_and_how_it_was_reached(serve, hunt):
    site = serve(
        {"/": page("", ("a", "Animals")), "/a": page("", ("b", "Cats")), "/b": page("a needle here", title="B")}
    )
    [hit] = hunt("needle", site).hits
    assert (hit.url, hit.title, hit.snippet, hit.requests) == (site.url + "b", "B", "a needle here", 3)
    assert [text for text, marked in hit.snippet_parts() if marked] == ["needle"] and 0 < hit.score <= 1
    assert hit.path == (Step(site.url, ""), Step(site.url + "a", "Animals"), Step(site.url + "b", "Cats"))


def test_the_goal_ends_the_hunt_with_no_request_to_spare(serve, hunt):
    site = serve(many(30))
    result = hunt("needle", site, goal=4)
    assert (len(result.hits), len(site.paths), result.status.reason) == (4, 5, "goal")
    assert result.status.outcomes == {"fetched": 5, "unvisited": 26}


def test_parallel_workers_never_overshoot_the_goal(serve, hunt):
    assert len(hunt("needle", serve(many(200, wait=0.02)), goal=50, per_host=16).hits) == 50


def test_the_goal_can_count_sites(serve, hunt):
    sites = [serve(many(3)) for _ in range(3)]
    result = hunt("needle", sites, goal=3, distinct_sites=True)
    assert sorted(hit.path[0].url for hit in result.hits) == sorted(site.url for site in sites)


def test_the_page_budget_is_exact_and_counts_failures(serve, hunt):
    sites = [serve({"/": page("", *map(str, range(100)))}) for _ in range(4)]
    result = hunt("needle", sites, max_pages=157, per_host=8)
    assert (sum(len(site.paths) for site in sites), result.status.reason) == (157, "max-pages")


def test_the_time_limit_cuts_a_hanging_request_short(serve, hunt):
    result = hunt("needle", serve(many(3, wait=30)), time_limit="1s")
    assert (result.status.reason, result.hits) == ("time-limit", [])


def test_depth_counts_the_shortest_route_whatever_the_order(serve, hunt):
    site = serve(
        {
            "/": page("", "long", "short"),
            "/long": page("", "longer"),
            "/longer": page("", "join"),
            "/short": page("", "join"),
            "/join": page("", "within"),
            "/within": page("needle", "beyond"),
        }
    )
    result = hunt("needle", site, depth=3, strategy="dfs")
    assert [step.url for step in result.hits[0].path] == [site.url + path for path in ("", "short", "join", "within")]
    assert result.status.skipped == {"too-deep": 1}
    assert len(site.paths) == len(set(site.paths))


def test_include_exclude_and_directory_scope(serve, hunt):
    site = serve({"/docs/": page("", "a.html", "old/a.html", "b.php", "/blog/a.html")})
    result = hunt("x", site.url + "docs/", scope="dir", include="*.html", exclude="/old/")
    assert (site.paths, result.status.skipped) == (["/docs/", "/docs/a.html"], {"excluded": 2, "out-of-scope": 1})


def test_reserve_seeds_wait_until_the_frontier_is_dry(serve, hunt):
    first, second, third = serve(many(3, "hay")), serve(many(1)), serve(many(1))
    result = hunt("needle", first, reserve=[second.url, third.url], goal=1)
    assert result.hits[0].url == second.url + "0"
    assert first.log[-1].time < second.log[0].time and not third.log


def test_leaving_the_loop_stops_the_job(serve, client):
    site = serve(many(100, wait=0.05))
    for _ in client.hunt("needle", site.url, goal="all", delay=0):
        break
    assert client.jobs(1)[0].reason == "stopped"
    wait_for(lambda: not client.jobs(1)[0].leased)
    assert sum(client.jobs(1)[0].outcomes.values()) == 101


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"goal": 0}, "goal"),
        ({"per_host": 1000}, "per-host"),
        ({"delay": -1}, "delay"),
        ({"time_limit": "soon"}, "time-limit"),
        ({"strategy": "magic"}, "strategy"),
        ({"headers": {"X": "a\r\nY: b"}}, "header"),
        ({"proxy": "nonsense"}, "proxy"),
        ({"extract": {"price": "p[["}}, "selector for price"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(UsageError, match=cause):
        Hunt("x", "example.com", **options).plan()


def test_ctrl_c_in_a_with_block_pauses_the_job(serve, client):
    site = serve(many(20, wait=0.05))
    with pytest.raises(KeyboardInterrupt), client.hunt("needle", site.url, goal=20, delay=0) as run:
        for _ in run:
            raise KeyboardInterrupt
    assert run.status.state == "paused"
    assert len(list(client.attach(run.id))) == 20

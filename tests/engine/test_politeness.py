import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from crawler import Hunt
from tests.support.site import Reply, in_turn, page, redirect

TWO_LINKS = {"/": page("", "a", "b"), "/a": page("needle a"), "/b": page("needle b")}


def test_the_default_delay_covers_robots_redirects_and_retries(serve, hunt):
    site = serve({"/": redirect("/a"), "/a": in_turn(Reply(status=500), page("needle"))})
    assert hunt("needle", site, delay=None, per_host=8).found == ["/a"]
    assert len(site.gaps) == 3 and min(site.gaps) >= 1.1


def test_localhost_has_no_delay_unless_one_is_given():
    assert Hunt("x", "localhost").plan().limits.local_delay == 0
    assert Hunt("x", "localhost", delay=2).plan().limits.local_delay == 2000


def test_the_delay_holds_across_jobs_and_workers(serve, hunt):
    site = serve(TWO_LINKS)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: hunt("needle", site, delay=0.15, per_host=4), range(3)))
    assert [result.found for result in results] == [["/a", "/b"]] * 3
    assert min(site.gaps) >= 0.15
    assert len(site.log) - len(site.paths) == 1, "robots.txt is fetched once for all"


def test_a_longer_crawl_delay_wins_and_other_hosts_go_on_meanwhile(serve, hunt):
    slow, quick = serve(TWO_LINKS | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.7"}), serve(TWO_LINKS)
    hunt("needle", [slow, quick], per_host=8)
    assert min(slow.gaps) >= 0.7
    assert quick.log[-1].time < slow.log[-1].time


@pytest.mark.parametrize(
    ("status", "header", "wait"),
    [(429, lambda: "2", 2), (503, lambda: formatdate(time.time() + 3, usegmt=True), 2), (503, str, 1)],
    ids=["seconds", "date", "none"],
)
def test_the_whole_host_backs_off(serve, hunt, status, header, wait):
    turns = in_turn(True, False)
    site = serve(TWO_LINKS)
    site.routes["/a"] = lambda request: (
        Reply(status=status, headers={"Retry-After": header()}) if turns(0) else "needle"
    )
    assert hunt("needle", site, strategy="bfs").found == ["/a", "/b"]
    assert site.gaps[2] >= wait


@pytest.mark.parametrize(
    "robots",
    [
        "User-agent: *\nDisallow: /a",
        b"\xef\xbb\xbfUser-agent: *\r\nDisallow: /a\r\n",
        "User-agent: *\nDisallow: /\n\nUser-agent: webhunter\nDisallow: /a",
        "User-agent: *\nDisallow: /\nAllow: /$\nAllow: /b",
        "User-agent: *\nDisallow: /a\n" + "# padding\n" * 60_000 + "Disallow: /b\n",
        redirect("/elsewhere"),
    ],
    ids=["plain", "bom", "own-group", "longest-match", "past-the-size-limit", "redirect"],
)
def test_robots_txt_is_obeyed(serve, hunt, robots):
    site = serve(TWO_LINKS | {"/robots.txt": robots, "/elsewhere": "User-agent: *\nDisallow: /a"})
    result = hunt("needle", site)
    assert (result.found, result.status.skipped) == (["/b"], {"robots-disallowed": 1})
    assert "/a" not in site.paths and result.status.requests == 2


def test_a_robots_txt_on_another_host_waits_for_that_host(serve, hunt):
    other = serve(TWO_LINKS | {"/rules": "User-agent: *\nDisallow: /a"})
    site = serve(TWO_LINKS | {"/robots.txt": redirect(other.url + "rules")})
    hunt("needle", [site, other], delay=0.2)
    assert site.paths == ["/", "/b"]
    assert min(other.gaps) >= 0.2


@pytest.mark.parametrize("robots", [Reply("Disallow: /", status=403), Reply(status=404), redirect("/robots.txt")])
def test_an_unavailable_robots_txt_allows_everything(serve, hunt, robots):
    assert hunt("needle", serve(TWO_LINKS | {"/robots.txt": robots})).found == ["/a", "/b"]


def test_a_failing_robots_txt_disallows_until_it_can_be_read(serve, hunt):
    mending, broken = (
        serve(TWO_LINKS | {"/robots.txt": in_turn(Reply(status=500), then)}) for then in ("", Reply(status=500))
    )
    result = hunt("needle", [mending, broken])
    assert [asked.path for asked in mending.log[:3]] == ["/robots.txt", "/robots.txt", "/"]
    assert (broken.paths, result.status.skipped) == ([], {"robots-unreadable": 1})


def test_pages_can_ask_not_to_be_listed_or_followed(serve, hunt):
    def marked(name, content):
        return f'<meta name="{name}" content="{content}">' + page(f"needle {name} {content}", "hidden")

    site = serve(
        {
            "/": page("", "noindex", "nofollow", "header", "for-others") + '<a rel="ugc NOFOLLOW" href="hidden">x</a>',
            "/noindex": marked("ROBOTS", "none"),
            "/nofollow": marked("webhunter", "index, nofollow"),
            "/header": Reply(page("needle", "hidden"), headers={"X-Robots-Tag": "WebHunter: noindex, nofollow"}),
            "/for-others": Reply(page("needle too"), headers={"X-Robots-Tag": "otherbot: noindex"}),
        }
    )
    result = hunt("needle", site)
    assert (result.found, result.status.skipped) == (["/for-others", "/nofollow"], {"nofollow": 1})


def test_the_crawler_says_who_it_is(serve, hunt):
    site = serve({"/": page()})
    hunt("needle", site)
    assert site.log[-1].headers["User-Agent"].startswith("WebHunter/") and "From" not in site.log[-1].headers
    hunt("needle", site, contact="ann@example.org")
    assert site.log[-1].headers["From"] == "ann@example.org"


def test_a_crawl_delay_of_a_day_ends_the_job_and_blocks_no_other_port(serve, hunt):
    slow = serve(TWO_LINKS | {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"}, address="127.0.0.1")
    assert "Crawl-delay" in hunt("needle", slow).failure and not slow.paths
    busy = serve(TWO_LINKS | {"/a": Reply(status=503, headers={"Retry-After": 3600})}, address="127.0.0.1")
    status = hunt("needle", busy, strategy="bfs").status
    assert (status.reason, status.goal_reached) == ("host-unavailable", False)
    assert hunt("needle", serve(TWO_LINKS, address="127.0.0.1")).found == ["/a", "/b"]

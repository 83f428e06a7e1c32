"""What goes into an index, and what later runs do to it."""

import sqlite3
import threading
from contextlib import closing

import pytest

from crawler import Index, JobFailedError, Searcher, UsageError
from crawler.frontier.parcels import Parcel
from crawler.jobs.index.keeper import IndexKeeper
from tests.support.processes import WEBHUNTER, Process, wait_for
from tests.support.site import Reply, page, redirect, tagged


def test_noindex_canonical_links_and_duplicates(serve, indexed):
    site = serve(
        {
            "/": page(
                "home", "quiet", "copy", "same", "variant", "header", "lost", "ring1", "ring2", "closed", "a.txt"
            ),
            "/quiet": '<meta name="robots" content="noindex">word <a href="behind">on</a>',
            "/behind": page("word behind"),
            "/same": page("word twice"),
            "/copy": page("word twice"),
            "/variant": '<link rel="canonical" href="/real">word in a variant',
            "/header": Reply("word by header", headers={"Link": '</real>; rel="canonical"'}),
            "/real": page("word for real"),
            "/lost": '<link rel="canonical" href="/missing">word of its own',
            "/ring1": '<link rel="canonical" href="/ring2">word 1',
            "/ring2": '<link rel="canonical" href="/ring1">word 2',
            "/closed": '<meta name="robots" content="nofollow"><a href="unseen">on</a>',
            "/a.txt": Reply("a word in a text file", type="text/plain"),
        }
    )
    indexed.crawl(site)
    assert indexed.found("word") == ["/a.txt", "/behind", "/copy", "/lost", "/real", "/ring1", "/ring2"]
    assert indexed.search("word", limit=1).total == 7 and "/unseen" not in site.paths
    assert "/quiet" not in indexed.found("NOT zebra")


@pytest.mark.parametrize("reply", [Reply(""), Reply("", status=204), Reply("Checking your browser", status=202)])
def test_an_answer_without_the_page_keeps_its_text_and_links(serve, indexed, reply):
    site = serve({"/": page("course", "trees"), "/trees": page("trees")})
    indexed.crawl(site)
    site.routes["/"] = reply
    assert indexed.crawl(site).changes == {}
    assert indexed.found("course > trees") == ["/trees"]


def test_a_later_run_removes_what_is_gone_and_keeps_what_failed(serve, indexed):
    names = ["same", "edited", "deleted", "unlinked", "orphan", "failing", "barred", "moved", "login", "hidden"]
    routes = {f"/{name}": tagged(page(f"old {name}")) for name in names}
    routes |= {"/": page("home", *names), "/barred": page("old barred", "below"), "/below": page("old below")}
    site = serve(routes)
    assert set(indexed.crawl(site).changes.values()) == {"added"}
    with Searcher(indexed.db) as open_meanwhile:
        assert open_meanwhile.search("old").total == 11
        site.routes |= {
            "/": page("home", *(name for name in names if name not in ("unlinked", "orphan"))),
            "/edited": page("new edited"),
            "/deleted": Reply(status=410),
            "/unlinked": Reply(status=404),
            "/failing": Reply(status=400),
            "/barred": Reply(status=403),
            "/below": page("new below"),
            "/moved": redirect("/there", 301),
            "/there": page("new there"),
            "/login": redirect("/same"),
            "/hidden": Reply("old", headers={"X-Robots-Tag": "noindex"}),
        }
        second = indexed.crawl(site)
        assert open_meanwhile.search("old").total == 5
    assert second.outcomes["/same"] == "unchanged"
    assert second.changes == dict.fromkeys(["/deleted", "/unlinked", "/moved", "/hidden"], "removed") | {
        "/": "changed",
        "/edited": "changed",
        "/below": "changed",
        "/there": "added",
    }
    assert indexed.found("old") == ["/barred", "/failing", "/login", "/orphan", "/same"]
    assert indexed.found("home > new") == ["/below", "/edited", "/there"]
    assert indexed.crawl(site).changes == {}


def test_an_outage_or_another_site_removes_nothing(serve, indexed):
    site, other = serve({"/": page("word 1", "a"), "/a": page("word 2")}), serve({"/": page("word 3")})
    indexed.crawl(site)
    indexed.crawl(other)
    assert site.paths == ["/", "/a"]
    site.routes["/"], site.routes["/a"] = Reply(status=401), Reply(status=403)
    with pytest.raises(JobFailedError):
        indexed.crawl(site)
    assert indexed.search("word").total == 3


def test_a_run_goes_on_through_unchanged_pages_within_its_depth(serve, indexed):
    site = serve({f"/{number}": tagged(page(f"word {number}", f"/{number + 1}")) for number in range(6)})
    indexed.crawl(site.url + "0", max_pages=2)
    assert indexed.crawl(site.url + "0", depth=3).changes == {"/2": "added", "/3": "added"}
    assert list(indexed.crawl(site.url + "0", depth=1).outcomes) == ["/0", "/1"]
    assert indexed.crawl(site.url + "0").changes == {"/4": "added", "/5": "added"}


def test_an_endless_calendar_does_not_grow_from_run_to_run(serve, indexed):
    def month(request):
        year = int(request.path[1:5]) if "-" in request.path else 2027
        return Reply(page("no events", f"/{year + 1}-01"), wait=0.002)

    site = serve(month)
    assert indexed.crawl(site).status.skipped["trap"]
    sizes = [len(indexed.crawl(site).outcomes) for _ in range(3)]
    assert sizes[2] <= sizes[0] + 6 < 50


def test_a_deleted_page_is_removed_when_its_link_goes_under_a_depth_limit(serve, indexed):
    site = serve({"/": page("home", "a"), "/a": page("word")})
    indexed.crawl(site, depth=1)
    site.routes = {"/": page("home")}
    assert indexed.crawl(site, depth=1).changes == {"/": "changed", "/a": "removed"}


def test_awkward_pages_end_no_run(serve, indexed):
    routes = {
        "/nested": "word nested" + "<div>" * 3000,
        "/empty": "",
        "/binary": Reply(bytes(range(256)) * 40 + b" word"),
        "/pdf": Reply(b"%PDF-broken", type="application/pdf"),
        "/image": Reply(b"word", type="image/png"),
        "/large": "word " * 300_000,
        "/loop": redirect("/loop"),
        "/odd": Reply(
            '<link rel="canonical" href="http://["><link rel=up><b class=breadcrumb><a>word', headers={"Link": ";<,"}
        ),
        "/long": page("word " + "x" * 100_000),
    }
    run = indexed.crawl(serve(routes | {"/": page("home", *routes)}), max_size="1MB")
    assert run.status.goal_reached
    assert indexed.found("word") == ["/binary", "/long", "/nested", "/odd"]


def test_a_replayed_batch_changes_nothing(serve, indexed, monkeypatch):
    take = IndexKeeper.take

    def twice(keeper, parcels: list[Parcel]):
        take(keeper, parcels)
        keeper.desk.pending.results.clear()
        take(keeper, parcels)

    monkeypatch.setattr(IndexKeeper, "take", twice)
    assert indexed.crawl(serve({"/": page("word", "a"), "/a": page("word a")})).changes == {"/": "added", "/a": "added"}
    assert indexed.rows("SELECT uses FROM anchors") == [(1,)] and indexed.search("word").total == 2


def test_searches_work_during_a_run_and_after_a_kill(serve, indexed, client, cluster, tmp_path):
    held = threading.Event()
    routes = {f"/{number}/": page(f"word {number}", f"/{number + 1}/") for number in range(30)}
    site = serve(routes | {"/15/": lambda request: held.wait(20) and routes["/15/"]})
    command = [WEBHUNTER, "index", site.url + "0/", "--db", indexed.db, "--redis", cluster.url, "--delay", 0]
    process = Process(command, tmp_path / "log")
    try:
        wait_for(lambda: "/15/" in site.paths and indexed.found("13 > 14"))
        with pytest.raises(JobFailedError, match="another job is writing"):
            indexed.crawl(serve({"/": "other"}))
    finally:
        process.kill()
        held.set()
    assert indexed.rows("PRAGMA integrity_check") == [("ok",)] and indexed.search("word").total >= 15
    job = next(job for job in client.jobs() if job.title == site.url + "0/")
    assert len(list(client.attach(job.id))) == indexed.search("word").total == 30


def test_a_file_that_is_not_an_index_is_left_alone(tmp_path):
    (text := tmp_path / "notes.txt").write_text("my notes " * 100)
    with closing(sqlite3.connect(other := tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (a)")
    for path in (text, other, tmp_path):
        with pytest.raises(UsageError):
            Index("example.com", db=path).plan()
        with pytest.raises(UsageError):
            Searcher(path)

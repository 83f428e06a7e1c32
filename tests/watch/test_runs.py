"""Runs of a watch, one after another, on the real engine."""

import pytest

from crawler import JobFailedError, UsageError
from crawler.jobs.watch import history
from tests.support.site import Reply, page, redirect, tagged


def test_a_change_is_reported_once_and_the_history_is_found_by_its_seeds(serve, watch, tmp_path):
    site = serve({"/": page("Tea costs 3", "/other", title="Tea"), "/b": page("b")})
    first = watch([site, site.url + "b"])
    assert first.told == [] and "baseline of 2 pages" in first.status.notes[0]
    site.routes["/"] = page("Tea costs 4", "/other", title="Tea")
    [change] = watch([site.url + "b", site.origin]).changes
    assert (change.url, change.change, change.version) == (site.url, "changed", 2)
    assert change.diff == "Tea Tea costs [-3-] {+4+} link"
    assert watch([site, site.url + "b"]).told == []
    assert "/other" not in site.paths
    assert [(each.name, each.pages) for each in history.list_watches(tmp_path)] == [(change.watch, 2)]


def test_each_set_of_options_has_its_own_last_state(serve, watch):
    site = serve({"/": tagged("<h1>Tea</h1><p>3</p>")})
    assert watch(site, select="p").told == watch(site, select="h1").told == watch(site, ignore="p").told == []
    site.routes["/"] = tagged("<h1>Tea</h1><p>4</p>")
    assert watch(site, select="h1").told == []
    assert [each.diff for each in watch(site, select="p").changes] == ["[-3-] {+4+}"]


def test_failures_keep_the_good_state_and_are_reported_once(serve, watch, tmp_path):
    bad = {
        "/missing": Reply(status=404),
        "/denied": Reply(status=403),
        "/put-off": Reply("<p>Checking your browser</p>", status=202),
        "/empty": tagged(""),
        "/other": tagged("<h1>Back soon</h1>"),
        "/huge": "<p>" + "x" * 5000,
        "/loop": redirect("/loop"),
        "/pdf": Reply("no PDF", type="application/pdf"),
    }
    site = serve(dict.fromkeys(bad, tagged("<p>good</p>")))
    seeds, options = [site.origin + path for path in bad], {"select": "p", "max_size": 4000, "trouble_after": 2}
    watch(seeds, name="w", **options)
    site.routes = bad
    runs = [watch(seeds, name="w", **options) for _ in range(3)]
    assert [run.told for run in runs] == [[], sorted(("trouble", path) for path in bad), []]
    assert runs[0].status.state == "finished" and not runs[0].status.goal_reached
    assert {(each.state, each.failures) for each in history.list_pages("w", tmp_path)} == {("failing", 3)}
    site.routes = dict.fromkeys(bad, tagged("<p>good</p>")) | {"/empty": "<p>better</p>"}
    assert [each.diff for each in watch(seeds, name="w", **options).changes] == ["[-good-] {+better+}"]
    assert {each.state for each in history.list_pages("w", tmp_path)} == {"good"}


def test_a_truncated_page_is_no_change(serve, watch):
    def cut(request):
        request.begin(200, {"Content-Type": "text/html", "Content-Length": 999})
        request.wfile.write(b"<p>one")

    site = serve({"/": "<p>one two"})
    watch(site)
    site.routes["/"] = cut
    run = watch(site)
    assert run.told == [] and "truncated" in run.status.notes[1]


def test_a_section_reports_pages_added_and_removed_through_unchanged_hubs(serve, watch):
    def hub(*links):
        return tagged("<main>hub</main>" + "".join(f"<a href='{link}'></a>" for link in links))

    leaves = {f"/{name}": tagged(page(name)) for name in ("a", "deleted", "broken", "unlinked", "moved")}
    site = serve({"/": hub("/hub"), "/hub": hub(*leaves, "/late"), **leaves})
    assert watch(site, depth=3).told == []
    again = watch(site, depth=3)
    assert again.told == [] and again.status.visited == {"unchanged": 7, "not-found": 1}
    del site.routes["/deleted"], site.routes["/broken"]
    site.routes |= {"/hub": hub("/a", "/broken", "/moved", "/late", "/new"), "/new": hub("/newer")}
    site.routes |= {"/moved": redirect("/there", 301), "/there": "t", "/newer": "n", "/late": "l", "/a": "changed"}
    added = [("added", path) for path in ("/late", "/new", "/newer", "/there")]
    removed = [("removed", path) for path in ("/broken", "/deleted", "/moved")]
    assert watch(site, depth=3).told == [*added, ("changed", "/a"), *removed]
    del site.routes["/unlinked"]
    site.routes["/broken"] = "mended"
    assert watch(site, depth=3).told == [("added", "/broken"), ("removed", "/unlinked")]


def test_pages_that_were_not_reached_are_neither_removed_nor_added(serve, watch):
    routes = {"/": page("home", "/hub"), "/hub": page("hub", "/a"), "/a": page("a", "/b"), "/b": page("b")}
    routes = {path: tagged(body) for path, body in routes.items()}
    site = serve(routes)
    for options in ({}, {"depth": 2, "max_pages": 1}, {"depth": 2}, {"depth": 3}, {"depth": 3, "max_pages": 2}):
        assert watch(site, **options).told == []
    site.routes = {}
    assert watch(site, depth=3).told == []
    site.routes = routes | {"/b": "new text"}
    assert watch(site, depth=3).told == [("changed", "/b")]


def test_a_cache_busting_parameter_makes_no_new_page(serve, watch):
    site = serve({"/": page("home", "/a?v=1", "/item?id=1"), "/a?v=1": "a", "/item?id=1": "one"})
    watch(site, depth=1)
    site.routes = {"/": page("home", "/a?v=2", "/item?id=2"), "/a?v=2": "a", "/item?id=2": "two"}
    assert watch(site, depth=1).told == [("added", "/item?id=2"), ("removed", "/item?id=1")]
    site.routes |= {"/": page("home", "/a?v=3", "/item?id=2"), "/a?v=3": "b"}
    assert watch(site, depth=1).told == [("changed", "/a?v=3")]


def test_a_selector_need_not_match_a_sections_front_page(serve, watch):
    site = serve({"/": tagged(page("home", "/a")), "/a": tagged("<h1>3</h1>")})
    options = {"depth": 1, "select": "h1", "trouble_after": 1}
    assert watch(site, **options).told == []
    site.routes["/a"] = tagged("<h1>4</h1>")
    run = watch(site, **options)
    assert run.told == [("changed", "/a")] and run.status.visited["unchanged"] == 1


def test_a_seed_is_watched_wherever_it_leads(serve, watch):
    site = serve({"/latest": redirect("/1"), "/twin": redirect("/1"), "/1": tagged("one"), "/2": tagged("two")})
    seeds = [site.url + "latest", site.url + "twin"]
    assert watch(seeds, trouble_after=1).told == watch(seeds, trouble_after=1).told == []
    site.routes["/latest"] = "<meta http-equiv=refresh content='0; url=/2'>Redirecting"
    assert [(each.url, each.diff) for each in watch(seeds).changes] == [(seeds[0], "[-one-] {+two+}")]
    site.routes["/latest"] = redirect("/1")
    assert [(each.url, each.diff) for each in watch(seeds).changes] == [(seeds[0], "[-two-] {+one+}")]


def test_when_alerts_only_as_the_query_turns(serve, watch):
    site, told = serve(), []
    for body in ("sold out 1", "sold out 2", "in stock 3", "sold out 4"):
        site.routes["/"] = body
        told.append([each.detail for each in watch(site, when='"sold out"').changes])
    assert told == [[], [], ['no longer matches "sold out"'], ['now matches "sold out"']]


def test_any_order(serve, watch):
    site, told = serve(), []
    for items in ("abc", "cab", "bcad"):
        site.routes["/"] = "<ul>" + "".join(f"<li>{item}" for item in items)
        told.append([each.diff for each in watch(site, any_order=True).changes])
    assert told == [[], [], ["b c a {+d+}"]]


def test_history_is_bounded_and_any_two_versions_compare(serve, watch, tmp_path):
    site = serve()
    for price in range(1, 5):
        site.routes["/"] = f"costs {price}"
        watch(site, name="w", versions=3)
    assert [each.number for each in history.list_versions("w", site.url, tmp_path)] == [4, 3, 2]
    pieces = history.compare_versions("w", old=2, home=tmp_path).pieces
    assert [(each.mark, each.text) for each in pieces] == [("same", "costs "), ("removed", "2\n"), ("added", "4\n")]
    assert history.version_text("w", number=3, home=tmp_path) == "costs 3\n"
    with pytest.raises(UsageError, match="no version 1"):
        history.compare_versions("w", old=1, home=tmp_path)
    history.delete_watch("w", tmp_path)
    assert history.list_watches(tmp_path) == []


def test_a_selector_that_cannot_work_fails_the_job(serve, watch):
    with pytest.raises(JobFailedError, match="must find elements"):
        watch(serve({"/": "<p>a"}), ignore="p::text")

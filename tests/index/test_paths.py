"""Concept paths, in an index and live."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from crawler import Hunt, UsageError
from crawler.web.urls import target_of
from tests.support.processes import wait_for
from tests.support.site import Reply, page, redirect, tagged

CAMPUS = {
    "/": page("university", "/courses/", "/people/ada.html"),
    "/courses/": page("course list", "ds/", "biology/"),
    "/courses/ds/": page("data structures", ("week/", "Weeks"), "../", "/people/ada.html", title="CS 201"),
    "/courses/ds/week/": page("weeks", ("notes/", "Notes")),
    "/courses/ds/week/notes/": page("lecture notes", ("trees.html", "Third"), "/library/trees.html"),
    "/courses/ds/week/notes/trees.html": page("a long page of many words that names trees once", "./"),
    "/courses/biology/": page("botany", "notes/", "/people/ada.html"),
    "/courses/biology/notes/": page("lecture notes on plants", "trees.html"),
    "/courses/biology/notes/trees.html": page("oak trees"),
    "/people/ada.html": page("Ada teaches", "/courses/ds/", "/courses/biology/"),
    "/library/trees.html": page("trees trees", title="Trees"),
}
QUERY = '"data structures" > "lecture notes" > trees'
OWN_NOTES, LIBRARY = "/courses/ds/week/notes/trees.html", "/library/trees.html"


def test_a_path_finds_the_course_own_notes_and_ranks_pure_down_first(serve, indexed, hunt):
    indexed.crawl(site := serve(CAMPUS))
    assert indexed.ranked(QUERY) == [OWN_NOTES, LIBRARY]
    assert indexed.ranked(QUERY, no_side=True) == hunt(QUERY, site, no_side=True).found == [OWN_NOTES]
    assert indexed.ranked('"data structures" "lecture notes" trees') == []
    path = [(target_of(hop.url), hop.anchor, hop.link, hop.steps) for hop in indexed.search(QUERY)[0].path]
    assert path == [
        ("/courses/ds/", "", None, (1,)),
        ("/courses/ds/week/", "Weeks", "down", ()),
        ("/courses/ds/week/notes/", "Notes", "down", (2,)),
        (OWN_NOTES, "Third", "down", (3,)),
    ]
    live = hunt(QUERY, site)
    assert live.found == [OWN_NOTES, LIBRARY]
    assert [(target_of(step.url), step.anchor) for step in live.hits[0].path] == [hop[:2] for hop in path]

    assert indexed.found('"data structures" >3 oak') == []
    assert indexed.found('"data structures" >4 oak') == ["/courses/biology/notes/trees.html"]
    assert indexed.search("botany > zebra > trees").problem == "step 2, zebra, matches no page"
    unreachable = 'step 2, oak, matches no page that can be reached from "data structures"'
    assert indexed.search('"data structures" > oak').problem == unreachable
    assert unreachable in hunt('"data structures" > oak', site).status.notes[0]


@pytest.mark.parametrize(
    "marker",
    [
        '<head><link rel="up" href="{up}"></head>',
        '<a accesskey="u" href="{up}">Up</a>',
        '<ol class="breadcrumb"><li><a href="/">Home</a><li><a href="{up}">Up</a><li><a href="">Here</a></ol>',
    ],
)
def test_a_flat_site_has_the_hierarchy_that_it_declares(serve, indexed, hunt, marker):
    def under(up, text, *links):
        return marker.format(up=up) + f"<p>{text}" + "".join(f'<a href="{link}">link</a>' for link in (up, *links))

    site = serve(
        {
            "/": page("manual", "admin.html", "sql.html"),
            "/admin.html": under("/", "administration ", "backup.html", "roles.html"),
            "/backup.html": under("admin.html", "backup ", "dump.html"),
            "/dump.html": under("backup.html", "dump options ", "admin.html"),
            "/roles.html": under("admin.html", "role options "),
            "/sql.html": under("/", "language ", "select.html"),
            "/select.html": under("sql.html", "select options "),
        }
    )
    indexed.crawl(site)
    assert indexed.found("administration > options", no_side=True) == ["/dump.html", "/roles.html"]
    assert indexed.found("backup > options") == hunt("backup > options", site).found == ["/dump.html"]


def test_a_menu_on_every_page_connects_nothing(serve, indexed, hunt):
    menu = ("/", "/about.html", "/arts/", "/law/")
    routes = {"/": page("home", *menu), "/about.html": page("history", *menu)}
    for school in ("arts", "law"):
        routes[f"/{school}/"] = page(f"{school} school", "exam.html", "staff.html", *menu)
        routes[f"/{school}/exam.html"] = page(f"exam of {school}", *menu)
        routes[f"/{school}/staff.html"] = (
            page(f"staff {school[0]}", *menu) + '<nav><a href="/law/exam.html">x</a></nav>'
        )
    indexed.crawl(site := serve(routes))
    for goal in ("all", 5):
        assert indexed.found("arts > exam") == hunt("arts > exam", site, goal=goal).found == ["/arts/exam.html"]
    assert indexed.found("history > exam") == []
    assert indexed.found("home > exam") == indexed.found("history >2 exam") == ["/arts/exam.html", "/law/exam.html"]


def test_paths_pass_through_redirects_noindex_pages_and_twins(serve, indexed, hunt):
    site = serve(
        {
            "/": page("home", "/a", "/b/"),
            "/a": redirect("/a/", 301),
            "/a/": page("algebra", "hidden/"),
            "/a/hidden/": Reply(page("proof kept quiet", "notes/"), headers={"X-Robots-Tag": "noindex"}),
            "/a/hidden/notes/": page("notes", "1.html?print"),
            "/a/hidden/notes/1.html?print": '<link rel="canonical" href="1.html">proof for printing',
            "/a/hidden/notes/1.html": page("proof one"),
            "/b/": page("biology", "notes/"),
            "/b/notes/": page("notes", "1.html"),
            "/b/notes/1.html": page("proof two"),
        }
    )
    indexed.crawl(site)
    query = "home > algebra > notes > proof"
    assert indexed.found(query) == hunt(query, site).found == ["/a/hidden/notes/1.html"]
    assert indexed.found("biology > notes > proof") == ["/b/notes/1.html"]
    assert indexed.search("notes").total == 1


def wide_campus():
    routes = {"/": page("home", *(f"/d{number}/" for number in range(6)))}
    for number in range(6):
        routes[f"/d{number}/"] = page("physics" if number == 1 else f"school {number}", *(f"p{n}/" for n in range(20)))
        for leaf in range(20):
            routes[f"/d{number}/p{leaf}/"] = page(f"part {number} {leaf}", "end.html")
            routes[f"/d{number}/p{leaf}/end.html"] = page(f"end {number} {leaf}" + " exam" * (leaf == 15))
    return routes


def test_a_live_path_is_steered_by_the_step_that_it_has_reached(serve, hunt):
    found = hunt("physics > exam", serve(wide_campus()), goal=1, delay=0.005)
    assert found.found == ["/d1/p15/end.html"] and found.status.goal_reached
    assert found.hits[0].requests < 80  # Of 247 pages; breadth first needs 163.


def test_a_goal_that_is_met_only_at_the_end_is_reached(serve, hunt):
    site = serve({"/": page("home", "/a/"), "/a/": page("alpha", "/b/"), "/b/": page("beta")})
    found = hunt("alpha > beta", site, goal=1, extract={"text": "p"})
    assert found.status.goal_reached and [hit.fields for hit in found.hits] == [{"text": ["beta"]}]


def test_a_paused_path_hunt_goes_on_where_it_was(serve, client):
    site = serve(wide_campus())
    job = client.submit(Hunt("home > exam", site.url, goal="all", delay=0.003))
    wait_for(lambda: client.status(job).results)
    client.pause(job)
    assert len({hit.url for hit in client.attach(job)}) == client.status(job).results == 6


def test_a_recurring_path_hunt_knows_which_hits_are_new(serve, client):
    site = serve({"/": page("alpha", "1.html", "2.html"), "/1.html": tagged(page("beta one"))})
    schedule = client.schedule(Hunt("alpha > beta", site.url, goal="all", delay=0), cron="0 0 1 1 *")
    try:
        assert [hit.new for hit in client.attach(client.run_schedule(schedule.id))] == [True]
        site.routes["/2.html"] = page("beta two")
        hits = client.attach(client.run_schedule(schedule.id))
        assert {target_of(hit.url): hit.new for hit in hits} == {"/1.html": False, "/2.html": True}
    finally:
        client.remove_schedule(schedule.id)


def test_what_a_live_path_cannot_do_is_refused(tmp_path):
    with pytest.raises(UsageError, match="cannot be combined"):
        Hunt("a > b", "example.com", types=["pdf"])
    with pytest.raises(UsageError, match="must be web pages"):
        Hunt("a > b", tmp_path).plan()
    with pytest.raises(UsageError, match="not a regular expression"):
        Hunt("/(/ > b", "example.com")


TERMS = {
    "ant": lambda words: "ant" in words,
    "bee": lambda words: "bee" in words or "Bee" in words,
    "Bee": lambda words: "Bee" in words,
    "/c.w/": lambda words: "cow" in words,
    '"ant dog"': lambda words: "ant dog" in " ".join(words),
    "dog NOT Bee": lambda words: "dog" in words and "Bee" not in words,
}


class RandomSite:
    """Two hosts of random pages, and the rules for paths as the guide words them, walked by brute force."""

    def __init__(self, draw, serve):
        hosts = [serve(), serve()]
        folders = [host.url for host in hosts]
        for _ in range(9):
            folders.append(draw.choice(folders) + draw.choice(["a/", "ab/", "a-/"]))
        urls = sorted(
            {folder + name for folder in folders for name in ("", *draw.sample(["x.html", "y.html", "z"], 2))}
        )
        menu = draw.sample(urls, draw.randrange(3))
        self.words = {url: draw.sample(["ant", "bee", "Bee", "cow", "dog", ",", *"1234567"], 3) for url in urls}
        self.links, self.up = {}, {}
        for number, url in enumerate(urls):
            near = [other for other in urls if other.startswith(self.folder(url))]
            self.links[url] = {*draw.choices(near, k=3), *draw.choices(urls, k=draw.randrange(2)), *menu}
            if draw.random() < 0.3 and not url.endswith("/"):
                self.up[url] = draw.choice([other for other in near if self.folder(other) == self.folder(url)])
            head = f'<link rel="up" href="{self.up[url]}">' if url in self.up else ""
            links = "".join(f'<a href="{link}"></a>' for link in sorted(self.links[url]))
            hosts[url.startswith(hosts[1].url)].routes[target_of(url)] = (
                f"{head}<p>{' '.join(self.words[url])} n{number}{links}"
            )
        self.urls = urls

    @staticmethod
    def folder(url):
        return url[: url.rindex("/") + 1]

    def ancestors(self, url):
        line = [url]
        while line[-1] in self.up and self.up[line[-1]] not in line:
            line.append(self.up[line[-1]])
        return line[1:]

    def kind(self, source, target):
        here, there = self.folder(source), self.folder(target)
        if source in self.ancestors(target) or (source == here and there.startswith(here)):
            return "down"
        if target == here or (there != here and here.startswith(there)) or target in self.ancestors(source):
            return "back"
        site = [url for url in self.urls if url.split("/")[2] == source.split("/")[2]]
        having = sum(target in self.links[url] for url in site)
        if having >= 5 and 3 * having >= 2 * len(site):
            return "navigation"
        return "down" if there != here and there.startswith(here) else "side"

    def jump(self, start, within, side):
        """Each page that can be reached, with the side links on the way."""
        seen, todo = set(), [(start, 0, 0)]
        while todo:
            url, sides, links = state = todo.pop()
            if state not in seen:
                seen.add(state)
                for target in self.links[url] - {url}:
                    if within:
                        todo += [(target, 0, links + 1)] * (links < within)
                    elif (kind := self.kind(url, target)) == "down" or (kind == "side" and side and not sides):
                        todo.append((target, sides + (kind == "side"), 0))
        return {(url, sides) for url, sides, _ in seen}

    def answers(self, terms, jumps, side):
        """Each result, with the fewest side links of any route to it."""
        states = {(url, 0) for url in self.urls if TERMS[terms[0]](self.words[url])}
        for term, within in zip(terms[1:], jumps, strict=True):
            states = {(end, sides + more) for url, sides in states for end, more in self.jump(url, within, side)}
            states = {(url, sides) for url, sides in states if TERMS[term](self.words[url])}
        return dict(sorted(states, reverse=True))


@pytest.mark.parametrize("seed", range(6))
def test_search_and_hunt_equal_a_brute_force_walk_on_random_sites(serve, indexed, hunt, seed):
    draw = random.Random(seed)
    site = RandomSite(draw, serve)
    indexed.crawl(*site.urls)
    sizes = Counter()
    for turn in range(40):
        terms = draw.choices(list(TERMS), k=draw.randint(2, 4))
        jumps, side = [draw.choice([0, 0, 0, 1, 3]) for _ in terms[1:]], draw.random() < 0.7
        query = terms[0] + "".join(f" >{within or ''} {term}" for within, term in zip(jumps, terms[1:], strict=True))
        expected, results = site.answers(terms, jumps, side), indexed.search(query, no_side=not side)
        assert sorted(hit.url for hit in results) == sorted(expected), query
        assert (sides := [expected[hit.url] for hit in results]) == sorted(sides), query
        assert indexed.search(query, no_side=not side, offset=1, limit=2).hits == results.hits[1:3]
        for hit in results:
            assert [step for hop in hit.path for step in hop.steps] == list(range(1, len(terms) + 1))
            assert all(TERMS[terms[step - 1]](site.words[hop.url]) for hop in hit.path for step in hop.steps)
            assert all(b.link == site.kind(a.url, b.url) and b.url in site.links[a.url] for a, b in pairwise(hit.path))
        if turn < 2:
            live = hunt(query, site.urls, no_side=not side, per_host=8)
            assert sorted(hit.url for hit in live.hits) == sorted(expected), query
        sizes[bool(expected)] += 1
    assert sizes[True] >= 10
    assert indexed.rows("SELECT sum(length(targets)) / 4 FROM graph")[0][0] <= sum(map(len, site.links.values()))

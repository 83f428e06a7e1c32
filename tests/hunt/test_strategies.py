"""Each strategy's order of visits, as the server sees it."""

import pytest

from crawler.cli.hunt import STRATEGY_NAMES
from crawler.guidance.strategies import STRATEGIES, Candidate, astar, ida_star
from tests.support.site import Reply, page

QUERY = '"red fox"'


def tree(links, texts=None, anchors=None):
    """From each page's name to the names that it links to. The root is called `root`."""
    names = {*links, *(name for children in links.values() for name in children.split())}

    def markup(name):
        children = [(child, (anchors or {}).get(child, "more")) for child in links.get(name, "").split()]
        return page(f"{(texts or {}).get(name, '')} {name}", *children)

    return {"/" + name.replace("root", ""): markup(name) for name in names}


@pytest.fixture
def order(serve, hunt):
    def order(routes, strategy, **options):
        site = serve(routes)
        hunt(QUERY, site, strategy=strategy, **options)
        return " ".join(path[1:] for path in site.paths[1:])

    return order


DEEP = {"root": "a b", "a": "c d", "b": "e", "c": "f", "f": "g", "g": "h", "e": "i"}
SCENTED = tree({"root": "a b c", "b": "d e", "a": "f"}, anchors={"b": "red fox", "a": "red fox", "f": "red fox"})


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("bfs", "a b c d e f i g h"),
        ("uniform-cost", "a b c d e f i g h"),
        ("dfs", "a c f g h d b e i"),
        ("iterative-deepening", "a c f d b e i g h"),
    ],
)
def test_the_blind_strategies(order, strategy, expected):
    assert order(tree(DEEP), strategy) == expected


@pytest.mark.parametrize("strategy", ["astar", "best-first", "shark"])
def test_the_best_link_anywhere_goes_next(order, strategy):
    assert set(order(SCENTED, strategy).split()[:3]) == {"a", "b", "f"}


def test_hill_climbing_stays_with_the_newest_pages_children(order):
    routes = tree({"root": "a b c", "b": "d", "c": "e"}, anchors={"b": "red fox", "c": "red fox"})
    assert order(routes, "hill-climbing") in ("b d c e a", "c e b d a")


def test_a_beam_keeps_the_best_of_each_level(order):
    routes = tree({"root": "a b c", "a": "x", "b": "d e f"}, anchors={"b": "red fox", "f": "red fox"})
    assert order(routes, "beam", beam_width=1) == "b f"


def test_ida_star_goes_deep_within_a_bound_where_astar_goes_by_value(order):
    links = {"near": Candidate(1, 1, 0.2, 0), "deep": Candidate(3, 3, 0.9, 0), "poor": Candidate(5, 5, 6, 0)}
    assert sorted(links, key=lambda name: astar(links[name])) == ["near", "deep", "poor"]
    assert sorted(links, key=lambda name: ida_star(links[name])) == ["deep", "near", "poor"]
    assert order(tree({"root": "a b"}, anchors={"b": "red fox"}), "ida-star") == "b a"


def test_fish_feeds_near_matches_and_starves_after_a_run_of_misses(order):
    routes = tree({"root": "a b z", "a": "c", "c": "d", "d": "e", "b": "f"}, texts={"b": "red fox"})
    assert order(routes, "fish") == "a b f z c d"


def test_shark_hands_relevance_down(order):
    assert order(tree({"root": "a b z", "a": "c", "b": "f"}, texts={"b": "red fox"}), "shark") == "a b f z c"


def test_a_hint_steers_but_need_not_appear(order):
    routes = tree({"root": "a b c"}, anchors={"c": "woodland animals"})
    assert order(routes, "astar", hints=["woodland"]).startswith("c")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_strategy_fetches_a_page_twice(order, strategy):
    names = "a b c d e f"
    assert sorted(order(tree(dict.fromkeys(["root", *names.split()], names)), strategy).split()) == names.split()


def test_the_command_line_offers_every_strategy():
    assert set(STRATEGY_NAMES) == set(STRATEGIES)


def test_cost_includes_a_hosts_response_time(serve, hunt):
    slow = serve({"/robots.txt": Reply(wait=0.4), "/": Reply(page("", "a"), wait=0.4)})
    quick = serve({"/": page("", "a")})
    costs = {each.url: each.cost for each in hunt(QUERY, [slow, quick], strategy="uniform-cost").pages}
    assert costs[slow.url + "a"] >= 1.3 > costs[quick.url + "a"] >= 1


def test_a_host_outside_the_preferred_domains_costs_more(serve, hunt):
    site = serve(address="127.0.0.1")
    named = site.url.replace("127.0.0.1", "localhost")
    site.routes["/"] = page("", named + "x", "y")
    result = hunt(QUERY, site, strategy="uniform-cost", scope="web", allow_private=True, prefer_tlds=["0.1"])
    costs = {each.url: each.cost for each in result.pages}
    assert costs[named + "x"] > costs[site.url + "y"] + 10


def test_temperaments_set_breadth(serve, hunt):
    wide = tree({"root": " ".join(f"p{number}" for number in range(60))})
    pruned = {
        temperament: hunt(QUERY, serve(wide), temperament=temperament).status.skipped.get("pruned", 0)
        for temperament in ("casual", "moderate", "aggressive", "escalating")
    }
    assert pruned == {"casual": 50, "moderate": 10, "aggressive": 0, "escalating": 0}


def test_a_casual_hunt_makes_two_requests_at_a_time(serve, hunt):
    sites = [serve({"/": Reply(wait=0.3)}) for _ in range(6)]
    hunt(QUERY, sites, temperament="casual")
    starts = sorted(site.log[-1].time for site in sites)
    assert all(later - earlier >= 0.3 for earlier, later in zip(starts, starts[2:], strict=False))

import threading
from decimal import Decimal

import pytest

from crawler import Shop, UsageError
from crawler.jobs.shop.history import price_history
from tests.shop.nine import QUERY, TABLE, routes
from tests.shop.second_set import searched
from tests.support.processes import WEBHUNTER, wait_for
from tests.support.site import Reply, in_turn, page, redirect

GOOD = TABLE["WooCommerce"][0]
SEARCH = "/search?q=Aurora%20K2%20kettle"
PRODUCT = "<h1>Aurora K2 Kettle</h1><p>$50</p>"
RESULTS = '<div><a href="/p/1">Aurora K2 Kettle</a> $55</div>'


def cut_off(request):
    request.begin(200, {"Content-Length": 999})
    request.wfile.write(b"<h1>Aurora K2 Kettle</h1><p>$5")


def simple(**changes):
    pages = searched(RESULTS, PRODUCT)
    return {"/": pages["/"], SEARCH: RESULTS, "/p/1": PRODUCT} | changes


def test_shops_that_fail_are_listed_and_hold_nothing_up(serve, shop):
    released = threading.Event()
    hanging = serve(lambda request: released.wait(30) and None)
    failing = serve({"/": Reply(status=500)})
    resting = serve({"/robots.txt": Reply(status=429, headers={"Retry-After": "600"})})
    dead = serve(lambda request: None)
    offers = shop(QUERY, [hanging, failing, resting, dead, serve(routes(GOOD))], patience=0.5)
    released.set()
    assert [each.status for each in offers] == ["offer", *["failed"] * 4]
    reasons = {each.url: each.reason for each in offers}
    assert "--patience" in reasons[hanging.url] and reasons[failing.url] == "server error (HTTP 500)"
    assert failing.paths == ["/", "/"]


@pytest.mark.parametrize(
    ("changes", "price"),
    [
        ({SEARCH: in_turn(Reply(status=500), RESULTS)}, 50),
        ({"/p/1": Reply(status=403)}, 55),
        ({"/p/1": Reply(status=404)}, None),
        ({"/p/1": redirect("/p/2"), "/p/2": "<h1>Aurora K3 Kettle</h1><p>$9</p>"}, None),
        ({"/p/1": redirect("/p/1")}, 55),
        ({"/p/1": Reply(PRODUCT + "x" * 200_000)}, 55),
        ({"/p/1": cut_off}, 55),
        ({SEARCH: Reply(status=404), "/": simple()["/"] + page("", ("/c", "Kettles")), "/c": RESULTS}, 50),
        ({SEARCH: redirect("/"), "/": simple()["/"] + page("", ("/c", "Kettles")), "/c": RESULTS}, 50),
        ({"/robots.txt": "User-agent: *\nDisallow: /p/"}, 55),
    ],
)  # fmt: skip
def test_trouble_on_the_way(serve, shop, changes, price):
    [offer] = shop(QUERY, serve(simple(**changes)), max_size="100KB")
    assert offer.price == price
    assert offer.status == ("offer" if price else "not-found")


def test_a_shop_that_has_moved_and_one_that_points_elsewhere(serve, shop):
    moved, other = serve({"/": redirect(serve(simple()).url)}), serve(simple())
    pointing = serve({"/": f'<form action="{other.url}search"><input name="q"></form>{page("", other.url + "p/1")}'})
    offers = shop(QUERY, [moved, pointing], allow_private=True)
    assert [(each.store, each.price) for each in offers] == [(moved.url, 50), (pointing.url, None)]
    assert other.log == []


def test_shops_in_folders_of_one_site_are_kept_apart(serve, shop):
    site = serve({"/a/": page("", ("/b/kettle", QUERY)), "/b/": page("", ("kettle", QUERY)), "/b/kettle": PRODUCT})
    offers = shop(QUERY, [site.url + "a/", site.url + "b/"])
    assert [(each.store[-2:], each.price) for each in offers] == [("b/", 50), ("a/", None)]


def test_results_headed_by_the_query_are_not_the_product(serve, shop):
    results = f'<h1>{QUERY}</h1><p>In stock</p><div><b>Lid</b> $9 <a href="/lid">View</a></div>{RESULTS}'
    assert shop(QUERY, serve(simple(**{SEARCH: results})))[0].price == 50


def test_an_endless_shop_is_left_after_its_budget(serve, shop):
    site = serve(lambda request: page("", request.path.rstrip("/") + "x", request.path.rstrip("/") + "y"))
    [offer] = shop(QUERY, site, per_store=5)
    assert (offer.status, len(site.paths)) == ("not-found", 5)


def test_an_unknown_accessory_is_told_by_the_other_shops_prices(serve, shop):
    sites = [
        serve({"/": f"<h1>{name}</h1><p>${price}</p>"})
        for name, price in (("Dyson V15 Wand", 35), ("Dyson V15 Absolute", 590), ("Dyson V15", 600))
    ]
    offers = shop("Dyson V15", sites)
    assert [each.price for each in offers] == [590, 600, None]
    assert "looks like an accessory" in offers[-1].reason


@pytest.mark.parametrize("add_on", ["PS5 HD Camera", "PS5 Wireless Headset"])
def test_a_consoles_add_on_is_not_its_best_offer(serve, shop, add_on):
    def selling(*goods):
        cards = "".join(f'<li><a href="/{price}">{name}</a> ${price}</li>' for name, price in goods)
        pages = {f"/{price}": f"<h1>{name}</h1><p>${price}</p>" for name, price in goods}
        return serve({"/": f"<ul>{cards}</ul>", **pages})

    both, only_add_on = selling((add_on, 199), ("PS5 Console", 499)), selling((add_on, 55))
    offers = shop("PS5", [both, only_add_on, selling(("PS5", 480))])
    assert [each.price for each in offers] == [480, 499, None]


def test_a_listed_price_is_sold_out_if_the_products_page_says_so(serve, shop):
    listed = '<form action="/s"><input type="search" name="q"></form><li><a href="/p">Aurora K2 Kettle</a> $49</li>'
    gone = "<h1>Aurora K2 Kettle</h1><p>Currently unavailable</p>"
    [offer] = shop(QUERY, serve({"/": listed, "/s?q=Aurora%20K2%20kettle": listed, "/p": gone}))
    assert (offer.price, offer.availability) == (49, "out-of-stock")


def test_a_recipe(serve, shop, tmp_path):
    rows = "".join(
        f'<div class="r" data-to="/i/{n}"><i>{name}</i><u>{price}</u><em>4,50</em><q>Auf Lager</q></div>'
        for n, (name, price) in enumerate([("Aurora K2 Kettle Lid", "9,00"), ("Aurora K2 Kettle", "1.299,00")])
    )
    site = serve({"/x?w=Aurora%20K2%20kettle": rows})
    recipe = tmp_path / "shop.toml"
    recipe.write_text(
        f'store = "{site.url}"\nsearch = "/x?w={{query}}"\nitem = ".r"\nlink = "@data-to"\nname = "i"\nprice = "//u"\n'
        'shipping = "em"\navailability = "q"\ncurrency = "eur"',
        encoding="utf-8-sig",
        newline="\r\n",
    )
    [offer] = shop(QUERY, [], recipes=recipe)
    assert (offer.total, offer.currency, offer.availability) == (Decimal("1303.5"), "EUR", "in-stock")
    assert (offer.url, len(site.paths)) == (site.url + "i/1", 1)


def test_a_recipe_for_the_products_page(serve, shop, tmp_path):
    site = serve(simple(**{"/p/1": "<b>Aurora K2 Kettle</b><tt>12</tt>"}))
    (tmp_path / "r.toml").write_text(f'[[shop]]\nstore = "{site.url}"\nname = "b"\nprice = "tt"')
    [offer] = shop(QUERY, site, recipes=[tmp_path / "r.toml"])
    assert (offer.price, offer.currency, offer.source) == (12, None, "recipe")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('store = "a.example"\nprize = "b"', "unknown field prize"),
        ('store = "a.example"\nsearch = "/s"', "{query}"),
        ('store = "a.example"\nsearch = "https://b.example/?q={query}"', "own site"),
        ('store = "a.example"\nprice = "[["', "neither XPath nor CSS"),
        ('store = "a.example"\nversion = 2', "upgrade"),
        ("store = ", "bad recipe"),
    ],
)
def test_bad_recipes(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        Shop(QUERY, recipes=tmp_path / "r.toml")


@pytest.mark.parametrize(
    "options",
    [
        {"query": " ! "},
        {"gtin": "123"},
        {"below": "cheap"},
        {"below": "-5"},
        {"below": "5 GBP", "currency": "EUR"},
        {"rates": {"USD": 1}},
        {"rates": {"USD": "0"}, "currency": "EUR"},
        {"rates": {"USD": "1,234"}, "currency": "EUR"},
        {"country": "Germany"},
        {"seeds": []},
    ],
)
def test_bad_options(options):
    with pytest.raises(UsageError):
        Shop(**{"query": QUERY, "seeds": ["a.example"]} | options).plan()


def test_a_killed_keeper_is_replaced_and_nothing_is_asked_twice(serve, cluster, client, tmp_path):
    released = threading.Event()
    slow, quick = serve(simple(**{SEARCH: lambda request: released.wait(30) and RESULTS})), serve(routes(GOOD))
    client.home = tmp_path
    arguments = [WEBHUNTER, "shop", QUERY, slow.url, quick.url, "--delay", 0]
    command = cluster.spawn("shop", arguments, WEBHUNTER_HOME=str(tmp_path))
    [point] = wait_for(lambda: SEARCH in slow.paths and price_history(QUERY, home=tmp_path))
    command.kill()
    client.pause(point.job)
    released.set()
    assert sorted(offer.price for offer in client.attach(point.job)) == [Decimal("49.5"), 50]
    assert len(price_history(QUERY, home=tmp_path)) == 2
    assert slow.paths.count("/") == slow.paths.count("/p/1") == 1 and len(quick.paths) == 3

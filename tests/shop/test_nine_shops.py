import csv
import json
from decimal import Decimal

import pytest

from tests.shop.nine import QUERY, TABLE, routes, row
from tests.support.processes import run


@pytest.fixture
def sites(serve):
    return {name: serve(routes(shop)) for name, (shop, *_) in TABLE.items()}


def test_the_table_is_right_in_few_requests(sites, shop):
    offers = shop(QUERY, sorted(sites.values(), key=id))
    names = {site.url: name for name, site in sites.items()}
    assert [(names[each.store], row(each)) for each in offers] == [(name, each[2:]) for name, each in TABLE.items()]
    assert (offers[-1].status, offers[-1].url) == ("blocked", sites["blocking"].url)
    assert (offers[0].total, offers[2].total) == (None, Decimal(55))
    assert {each.source for each in offers} == {"page", "json-ld", "microdata", "rdfa", "opengraph", None}
    assert max(len(site.paths) for site in sites.values()) <= 4
    assert [asked.path for site in sites.values() for asked in site.log if asked.method == "POST"] == ["/find.php"]
    assert not [path for path in sites["Shopify, search closed"].paths if "search" in path]


def test_rates_rank_currencies_together(sites, shop):
    offers = shop(QUERY, list(sites.values()), currency="usd", rates={"EUR": 0.9})
    assert (offers[0].store, offers[0].converted) == (sites["PrestaShop"].url, Decimal("47.52"))
    assert [each.availability for each in offers[-2:]] == ["out-of-stock", None]


def test_a_missing_product_costs_few_requests_and_gives_no_offer(sites, shop):
    assert {each.status for each in shop("Aurora K9 kettle", list(sites.values()))} == {"not-found", "blocked"}
    assert max(len(sites[name].paths) for name, (_, searches, *_) in TABLE.items() if searches) <= 4


def test_the_command_line(sites, cluster, tmp_path):
    env = {"WEBHUNTER_REDIS_URL": cluster.url, "WEBHUNTER_HOME": str(tmp_path)}
    urls = [sites[name].url for name in ("blocking", "WooCommerce", "plain HTML")]
    shown = run("shop", QUERY, *urls, "--delay", 0, "--below", 55, "--report", tmp_path / "r.html", env=env)
    lines = shown.stdout.splitlines()
    assert shown.returncode == 0
    assert "unknown" in lines[1] and "51.25 + ?" in lines[1] and "56.45" in lines[2]
    assert "51.25 USD + shipping, below your limit" in shown.stdout
    assert "blocked: it refuses robots (HTTP 403)" in lines[-1] and urls[0] in lines[-1]
    assert "56.45 USD" in (tmp_path / "r.html").read_text()
    history = csv.DictReader(run("prices", QUERY.upper(), "--format", "csv", env=env).stdout.splitlines())
    assert sorted(each["price"] for each in history) == ["", "49.50", "51.25"]
    nothing = run("shop", QUERY, urls[0], "--delay", 0, "--format", "jsonl", env=env)
    assert (nothing.returncode, json.loads(nothing.stdout)["status"]) == (1, "blocked")

import json

import pytest

from crawler import Shop
from crawler.jobs.shop.history import forget_prices, price_history, tracked_products
from tests.support.processes import wait_for
from tests.support.site import Reply

QUERY = "Aurora K2"


def selling(price, *said):
    return f"<div><h1>Aurora K2</h1><p>${price}</p>" + "".join(f"<p>{each}</p>" for each in said)


@pytest.mark.parametrize(
    ("below", "runs"),
    [
        (None, [(selling(60), ""), (selling(60), ""), (selling(65), ""), (selling(62), "drop"), (selling(62), "")]),
        (None, [(selling(60), ""), (Reply(status=403), ""), (selling(55), "drop")]),
        (None, [(selling(60, "Shipping: $5"), ""), (selling(60), ""), (selling(60, "Free shipping"), "")]),
        (None, [(selling(60), ""), (selling(9, "Sold out"), ""), (selling(60, "In stock"), "restock")]),
        (None, [(selling(60), ""), *[(Reply(status=403), told) for told in ("", "", "lost", "")]]),
        (50, [(selling(45), "below"), (selling(45), ""), (selling(55), ""), (selling(49), "drop below")]),
        ("50 USD", [(selling(48, "Shipping: $5"), ""), (selling(40, "Sold out"), "")]),
        ("50 €", [(selling(45), "")]),
    ],
)
def test_each_change_alerts_once(serve, shop, below, runs):
    site = serve()
    for site.routes["/"], alerts in runs:
        assert " ".join(shop(QUERY, site, below=below)[0].alerts) == alerts


def test_a_schedule_notifies_and_keeps_history(serve, client, shop, tmp_path):
    messages = []
    hook = serve(lambda request: messages.append(json.loads(request.body)) or "")
    site = serve({"/": selling(60)})
    request = Shop(QUERY, [site.url], delay=0, notify=[hook.url.replace("http", "json")])
    schedule = client.schedule(request, cron="0 0 29 2 *")

    def run():
        job = client.run_schedule(schedule.id)
        wait_for(lambda: client.status(job).over)

    try:
        run()
        site.routes["/"] = selling(50)
        # A look by hand between two runs does not use up the drop.
        assert shop(QUERY, site)[0].price == 50
        run()
    finally:
        client.remove_schedule(schedule.id)
    [message] = wait_for(lambda: messages)
    assert "1 price alert" in message["title"]
    assert f"50.00 USD + shipping (down from 60.00 USD) {site.url}" in message["message"]
    assert [point.offer.price for point in price_history("aurora  k2", home=tmp_path)] == [60, 50, 50]
    assert [(each.query, each.runs) for each in tracked_products(tmp_path)] == [("aurora k2", 3)]
    assert (forget_prices(QUERY, tmp_path), tracked_products(tmp_path)) == (3, [])

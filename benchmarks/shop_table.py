"""Asks the nine shops of the tests at once, and the second set one by one: python -m benchmarks.shop_table"""

import tempfile
import time
from statistics import median

from crawler import Client, Shop
from tests.shop.nine import QUERY, TABLE, routes, row
from tests.shop.second_set import CASES
from tests.support.processes import Stack
from tests.support.site import Site

RUNS = 3


def ask(client, query, shops, latencies):
    """On new addresses, so that robots.txt is fetched too. The delay between requests is the default."""
    sites = [Site(routes(shop, wait)) for shop, wait in zip(shops, latencies, strict=True)]
    request, began = Shop(query, [site.url for site in sites]), time.monotonic()
    offers = request.ranked(client.run(request))
    seconds = time.monotonic() - began
    for site in sites:
        site.close()
    return offers, sites, seconds


def main():
    shops = [shop for shop, *_ in TABLE.values()]
    latencies = [0.1 + 0.05 * number for number in range(len(shops))]
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        stack.coordinator()
        stack.worker()
        with Client(stack.staffed().url, home=folder) as client:
            runs = [ask(client, QUERY, shops, latencies) for _ in range(RUNS)]
            alone = [ask(client, QUERY, [shop], [wait])[2] for shop, wait in zip(shops, latencies, strict=True)]
            offers, sites, _ = runs[0]
            print(f"{'shop':24}right  requests  with robots.txt  alone")
            for (name, entry), offer, site, seconds in zip(TABLE.items(), offers, sites, alone, strict=True):
                right = (offer.store, row(offer)) == (site.url, entry[2:])
                print(f"{name:24}{right!s:7}{len(site.paths):8}{len(site.log):17}{seconds:6.1f}s")
            together = median(seconds for *_, seconds in runs)
            print(f"all at once {together:.1f}s; slowest alone {max(alone):.1f}s; one after another {sum(alone):.1f}s")
            right = 0
            for case in CASES.values():
                [offer] = client.shop(case.query, [(site := Site(routes(case))).url], delay=0)
                right += (row(offer) if offer.price else (offer.status,)) == case.expected
                site.close()
            print(f"second set: {right} of {len(CASES)} right")


if __name__ == "__main__":
    main()

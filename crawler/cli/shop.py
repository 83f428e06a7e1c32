"""`webhunter shop` and `webhunter prices`."""

from typing import Any

import click

from crawler.cli.options import crawl_options, flag, format_option, pairs, repeated, report_option, request_arguments
from crawler.errors import UsageError

EXAMPLES = """\b
Examples:
  webhunter shop 'Aurora K2 kettle' shop-a.example shop-b.example
  webhunter shop 978-0-306-40615-7 --seeds bookshops.txt --currency EUR --rate GBP=1.17
  webhunter shop 'Aurora K2 kettle' --seeds shops.txt --every 6h --below 45 --notify ntfy://my-topic
"""
_HISTORY_COLUMNS = ("time", "store", "price", "shipping", "total", "currency", "availability", "status")


@click.command(epilog=EXAMPLES)
@click.argument("query", metavar="QUERY")
@click.argument("stores", nargs=-1, metavar="STORE...")
@click.option("--gtin", "--isbn", metavar="CODE", help="The product's GTIN, EAN, UPC or ISBN; it overrules the name")
@click.option("--sku", metavar="CODE", help="The product's SKU or the maker's part number")
@click.option("--currency", metavar="CODE", help="Rank offers in this currency")
@repeated("--rate", "rates", metavar="CODE=RATE", help="What one unit of a currency is worth in --currency")
@click.option("--country", metavar="CODE", help="Take the shipping rate to this country, such as DE")
@click.option("--below", metavar="AMOUNT", help="Alert when an offer falls below this")
@repeated("--recipe", "recipes", metavar="FILE.toml", help="A shop's search address and selectors")
@click.option("--per-store", type=int, metavar="N", help="Make at most N requests to a shop [default: 30]")
@click.option("--patience", metavar="DURATION", help="Wait this long for shops that stay silent [default: 10s]")
@report_option
@crawl_options
def shop(query: str, stores: tuple[str, ...], **options: Any) -> int:
    """Ask each STORE for one product, and list the offers, cheapest first.

    QUERY is the product's name, GTIN, ISBN or SKU. A STORE is a shop's address; - reads a list from standard input.
    Here --timeout is 20s unless given.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.shop.request import Shop

    launch = Launch.taken_from(options)
    options["rates"] = pairs(options["rates"], "=", "--rate takes CODE=RATE, such as USD=0.92")
    return launch.start(Shop(query, **request_arguments(stores, options, may_be_unseeded=bool(options["recipes"]))))


@click.command()
@click.argument("query", required=False, metavar="[QUERY]")
@click.option("--store", metavar="TEXT", help="Only the shops whose address contains this")
@flag("--forget", help="Delete the history of QUERY")
@format_option
def prices(query: str | None, store: str | None, forget: bool, output: str) -> None:
    """Show the price history of QUERY, or list the products that have one."""
    from dataclasses import asdict

    from crawler.cli.output import write_rows
    from crawler.jobs.shop.history import forget_prices, price_history, tracked_products
    from crawler.units import counted

    def local(row: dict[str, Any], *names: str) -> dict[str, Any]:
        return row | {name: row[name].astimezone().isoformat(" ", "seconds") for name in names}

    if query is None:
        if forget or store:
            raise UsageError("--forget and --store need a QUERY")
        products = (local(asdict(each), "first", "last") for each in tracked_products())
        write_rows(output, ("query", "stores", "runs", "first", "last"), products)
    elif not (points := price_history(query, store)):
        raise UsageError(f"there are no prices for {query!r}{' at that shop' * bool(store)}; see `webhunter prices`")
    elif forget and store:
        raise UsageError("--forget deletes a product's whole history, and takes no --store")
    elif forget:
        click.echo(f"Forgot {counted(forget_prices(query), 'answer')}", err=True)
    else:
        rows = (local({"time": each.time, "job": each.job} | asdict(each.offer), "time") for each in points)
        write_rows(output, _HISTORY_COLUMNS, rows)


COMMANDS: tuple[click.Command, ...] = (shop, prices)

"""`webhunter hunt`."""

from typing import Any

import click

from crawler.cli.options import crawl_options, flag, pairs, repeated, report_option, request_arguments
from crawler.errors import UsageError

STRATEGY_NAMES = (
    "astar",
    "bfs",
    "dfs",
    "iterative-deepening",
    "uniform-cost",
    "best-first",
    "hill-climbing",
    "beam",
    "ida-star",
    "fish",
    "shark",
)
EXAMPLES = """\b
Examples:
  webhunter hunt '"context manager"' docs.python.org --goal 5
  webhunter hunt 'vacuum (freeze OR wraparound) NOT release' postgresql.org --format jsonl
  webhunter hunt '"Ada Okafor"' example.edu --hint 'Computer Sciences' --hint faculty --goal 1
  webhunter hunt '/CVE-\\d{4}-\\d+/' --seeds sites.txt --goal all --every 6h --notify ntfy://my-topic
"""


@click.command(epilog=EXAMPLES)
@click.argument("query", required=False, metavar="QUERY")
@click.argument("seeds", nargs=-1, metavar="SEED...")
@click.option("--goal", metavar="N|all", help="Stop at this many hits [default: 10]")
@flag("--distinct-sites", help="Take one hit from each site, so that the goal counts sites")
@repeated("--hint", "hints", metavar="TEXT", help="Words that lead the way but need not be on the page")
@flag("--ignore-case", "-i", help="Ignore case in terms with capitals too")
@flag("--no-side", help="Let > follow only links that lead down")
@click.option(
    "--strategy",
    type=click.Choice(STRATEGY_NAMES, case_sensitive=False),
    metavar="NAME",
    help=f"{', '.join(STRATEGY_NAMES)} [default: astar]",
)
@click.option("--beam-width", type=int, metavar="N", help="Pages on each level of a beam search [default: 10]")
@click.option(
    "--temperament",
    type=click.Choice(["casual", "moderate", "aggressive", "escalating"], case_sensitive=False),
    metavar="NAME",
    help="casual, moderate, aggressive or escalating: links per page and requests at once",
)
@repeated("--prefer-tld", "prefer_tlds", metavar="TLD", help="Leave hosts outside this top-level domain for later")
@flag("--links-only", help="Ask no sitemap, feed, site search or search index")
@click.option("--searxng", metavar="URL", help="Get seeds from this SearXNG when none are given")
@click.option("--about", metavar="TEXT", help="Find pages by meaning; QUERY may then be left out")
@click.option("--closeness", type=float, metavar="0..1", help="How near in meaning a hit must be [default: 0.4]")
@click.option("--model", metavar="NAME", help="The sentence model for --about: a hub name or a folder")
@repeated("--type", "types", metavar="EXT,...", help="Find only files of these types, such as pdf,jpg")
@repeated("--extract", metavar="NAME=SELECTOR", help="Add what a CSS or XPath selector finds to each hit")
@click.option("--content", type=click.Choice(["text", "markdown"]), help="Add the page's content to each hit")
@report_option
@flag("--trace", help="Show each choice with its cost, heuristic and reasons")
@crawl_options
def hunt(query: str | None, seeds: tuple[str, ...], **options: Any) -> int:
    """Find the pages that match QUERY, starting from each SEED.

    QUERY has words (all must appear), "phrases", OR, NOT, (parentheses), prefix* and /regex/. A term with a capital
    letter is case-sensitive. In 'a > b', a page with b must lie under or beside one with a. A SEED is a URL, a bare
    domain or a folder; - reads a list from standard input.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.hunt.request import Hunt
    from crawler.settings import setting

    launch = Launch.taken_from(options)
    if query is None and not options["about"]:
        raise UsageError("a hunt needs a QUERY and a SEED; see `webhunter hunt --help`")
    seeded = seeds or options["seed_files"] or options["searxng"] or setting("searxng")
    if options["about"] and query and (not seeded or query.startswith(("http://", "https://"))):
        query, seeds = "", (query, *seeds)
    options["extract"] = pairs(options["extract"], "=", "--extract takes NAME=SELECTOR")
    return launch.start(Hunt(query or "", **request_arguments(seeds, options, may_be_unseeded=bool(seeded))))

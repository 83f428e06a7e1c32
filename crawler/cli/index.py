"""`webhunter index`, `search` and `graph`."""

import sys
from typing import Any, Literal

import click

from crawler.cli.exits import DONE, GOAL_MISSED
from crawler.cli.options import crawl_options, format_option, repeated, request_arguments

SEARCH_EXAMPLES = """\b
Examples:
  webhunter search 'vacuum (freeze OR wraparound)' --site postgresql.org
  webhunter search '"data structures" > "lecture notes" > trees'
  webhunter search 'asyncio >2 timeout' --limit 5 --page 2
  webhunter search deadline --near example.edu/courses/ --within 3
"""

db_option = click.option("--db", metavar="FILE", help="The index [default: indexes/default.sqlite in the data folder]")


@click.command()
@click.argument("seeds", nargs=-1, metavar="SEED...")
@db_option
@crawl_options
def index(seeds: tuple[str, ...], **options: Any) -> int:
    """Crawl each SEED into an index, for `webhunter search`.

    A later run asks only for what has changed, and removes the pages that are gone.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.index.request import Index

    launch = Launch.taken_from(options)
    return launch.start(Index(**request_arguments(seeds, options)))


@click.command(epilog=SEARCH_EXAMPLES)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@db_option
@click.option("--limit", type=int, default=10, metavar="N", help="Results on a page [default: 10]")
@click.option("--page", type=click.IntRange(1, 10**6), default=1, metavar="N", help="Which page of results to show")
@repeated("--site", metavar="HOST[/PATH]", help="Only results on this host or its subdomains")
@click.option("--near", metavar="URL", help="Only results that links lead to from this page")
@click.option("--within", type=int, metavar="N", help="How many links from --near [default: 2]")
@click.option("--no-side", is_flag=True, help="Let > follow only links that lead down")
@click.option("--ignore-case", "-i", is_flag=True, help="Ignore case in terms with capitals too")
@format_option
@click.option("--quiet", "-q", is_flag=True, help="Print no summary")
def search(words: tuple[str, ...], page: int, output: str, quiet: bool, **options: Any) -> int:
    """Search an index.

    QUERY is written as for a hunt. In 'a > b', a page that matches b must lie under or beside one that matches a. In
    'a >3 b', it must be within three links of any kind.
    """
    from crawler.cli.output import write
    from crawler.corpus import searcher
    from crawler.views.search import encoded, summary_of

    results = searcher.search(" ".join(words), offset=(page - 1) * options["limit"], **options)
    write(output, encoded(results, output))
    if not quiet:
        click.echo("\n".join(summary_of(results, page)), err=True)
    return DONE if results.total else GOAL_MISSED


@click.command()
@db_option
@click.option("--concepts", is_flag=True, help="Only the down and side links, which > follows")
@click.option(
    "--format",
    "output",
    type=click.Choice(["graphml", "dot"], case_sensitive=False),
    default="graphml",
    help="[default: graphml]",
)
def graph(db: str | None, concepts: bool, output: Literal["graphml", "dot"]) -> None:
    """Print an index's link graph as GraphML or DOT."""
    from crawler.corpus.searcher import Searcher

    with Searcher(db) as searcher:
        sys.stdout.buffer.writelines(map(str.encode, searcher.export(output, "concepts" if concepts else "links")))
    sys.stdout.buffer.flush()


COMMANDS = (index, search, graph)

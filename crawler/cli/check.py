"""`webhunter check`."""

from typing import Any

import click

from crawler.cli.options import crawl_options, flag, repeated, report_option, request_arguments

EXAMPLES = """\b
Examples:
  webhunter check example.org
  webhunter check localhost:8000 --no-external --format junit > links.xml
  webhunter check example.org --ignore linkedin.com --advice --report links.html
  webhunter check example.org --cron @weekly --notify ntfy://my-topic
"""


@click.command(epilog=EXAMPLES)
@click.argument("seeds", nargs=-1, metavar="SEED...")
@repeated("--ignore", metavar="PATTERN", help="Neither ask for nor report links that contain this; * is a wildcard")
@flag("--advice", help="Also list permanent redirects and likely soft 404s")
@report_option
@crawl_options
def check(seeds: tuple[str, ...], **options: Any) -> int:
    """Report a site's dead links, with the pages and lines that hold them.

    It covers pages, images, scripts, styles and #fragments. Links to other sites are checked once and not crawled.
    The exit status is 1 if a link is broken.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.check.request import Check

    launch = Launch.taken_from(options)
    return launch.start(Check(**request_arguments(seeds, options)))


COMMANDS = (check,)

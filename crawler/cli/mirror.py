"""`webhunter mirror`."""

from typing import Any

import click

from crawler.cli.options import crawl_options, flag, repeated, request_arguments

EXAMPLES = """\b
Examples:
  webhunter mirror https://docs.python.org/3/tutorial/ --out tutorial
  webhunter mirror example.org --out copy --no-images --skip-type zip,video --max-size 50MB
  webhunter mirror example.org --out copy --warc example.warc.gz --every 7d
"""


@click.command(epilog=EXAMPLES)
@click.argument("seeds", nargs=-1, metavar="SEED...")
@click.option("--out", "-o", metavar="DIR", required=True, help="The folder to save into; a second run updates it")
@flag("--no-images", help="Leave images on the web")
@repeated("--type", "types", metavar="TYPE,...", help="Of linked files save only these, such as pdf,image")
@repeated("--skip-type", "skip_types", metavar="TYPE,...", help="Save no files of these types, such as zip,video")
@click.option("--warc", metavar="FILE", help="Also add every response to this WARC archive (.warc or .warc.gz)")
@crawl_options
def mirror(seeds: tuple[str, ...], **options: Any) -> int:
    """Save a site for browsing offline.

    It takes the pages under each SEED's directory, and whatever they need in order to display, from any host. Here
    --scope defaults to dir and --max-size to 4GB.
    """
    from crawler.cli.launch import Launch
    from crawler.jobs.mirror.request import Mirror

    launch = Launch.taken_from(options)
    return launch.start(Mirror(**request_arguments(seeds, options)))


COMMANDS = (mirror,)

"""`webhunter demo`."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir

import click

from crawler.cli.options import format_option
from crawler.jobs import KINDS


@click.command()
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS), metavar="[KIND]...")
@format_option
@click.pass_context
def demo(context: click.Context, kinds: Sequence[str], output: str) -> None:
    """Try each kind of job on small bundled sites, with no network.

    A KIND is hunt, mirror, check, index, watch or shop; by default all are shown. Nothing is left behind.
    """
    import tempfile

    from crawler.client import Client
    from crawler.demo import serving

    # The user's settings are for real sites.
    for name in [name for name in os.environ if name.startswith("WEBHUNTER_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home, chdir(home), ExitStack() as running:
        os.environ |= {"WEBHUNTER_HOME": home, "no_proxy": "*"}
        # Holds the stack up from one command to the next.
        running.enter_context(Client()).connect(with_workers=True)
        for kind, caption, command in _tour(lambda answer: running.enter_context(serving(answer))):
            if kind in (kinds or KINDS):
                click.secho(f"\n# {caption}", dim=True, err=True)
                click.secho(f"$ webhunter {shlex.join(command)}", bold=True, err=True)
                context.find_root().command.main([*command, "--format", output], standalone_mode=False)


def _tour(serve: Callable[[Callable[[str], tuple[int, str]]], str]) -> Iterator[tuple[str, str, list[str]]]:
    from crawler.demo import shops, university

    pages = university.site()
    site = serve(lambda path: (200, pages[path]) if path in pages else (404, ""))
    trips = "/marine-biology/field-trips/"
    hunt = ["hunt", '"tide pools"', site, "--hint", "field trips", "--goal", "3"]
    yield "hunt", f"Find three pages in a made-up university of {len(pages)}", hunt
    yield "mirror", "Save one section for browsing offline", ["mirror", site + trips[1:], "--out", "copy"]
    yield "check", "Find its dead links", ["check", site]
    yield "index", "Index one department", ["index", site + "marine-biology/", "--scope", "dir"]
    yield (
        "index",
        "Search for a concept that spans pages",
        ["search", '"Marine Biology" > trips > torch'],
    )
    watch = ["watch", site + trips[1:], "--depth", "1"]
    yield "watch", "Record how the field trips stand", watch
    pages[trips + "night-walk/"] = pages[trips + "night-walk/"].replace("a red torch", "boots and a head lamp")
    yield "watch", "One page has been edited since", watch
    yield "shop", "Ask three shops for one product", ["shop", shops.QUERY, *map(serve, shops.SHOPS.values())]

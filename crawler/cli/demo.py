"""`webhunter demo`."""

import click

from crawler.cli.options import format_option


@click.command()
@format_option
def demo(output: str) -> int:
    """Hunt a small bundled site, with no network."""
    import os
    import tempfile

    from crawler.cli.launch import Launch
    from crawler.client import Client
    from crawler.demo import serving
    from crawler.jobs.hunt.request import Hunt

    os.environ["no_proxy"] = "*"
    with serving() as (address, pages), tempfile.TemporaryDirectory() as home:
        # The user's settings are for real sites.
        for name in [name for name in os.environ if name.startswith("WEBHUNTER_")]:
            del os.environ[name]
        os.environ["WEBHUNTER_HOME"] = home
        hunt = Hunt('"tide pools"', [address], goal=3, hints=["field trips"])
        click.echo(f"A made-up university of {pages} pages is at {address}\n", err=True)
        click.echo(f"$ webhunter hunt '{hunt.query}' {address} --hint '{hunt.hints[0]}' --goal {hunt.goal}\n", err=True)
        with Client() as client:
            return Launch(output=output).watch(client.run(hunt), hunt)

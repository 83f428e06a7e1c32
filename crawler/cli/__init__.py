"""The `webhunter` command. Modules here import the engine inside their functions, so that --help is instant."""

import os
import sys
from typing import NoReturn

import click

from crawler import __version__
from crawler.cli import check, demo, hunt, index, jobs, mirror, schedules, services, shop, watch
from crawler.cli.exits import BAD_USAGE, DONE, FAILURE, INTERRUPTED
from crawler.errors import UsageError, WebHunterError
from crawler.units import printable

EXAMPLES = """\b
Examples:
  webhunter demo
  webhunter hunt '"context manager"' docs.python.org --goal 5
  webhunter check example.org
  webhunter serve
"""


@click.group(epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="webhunter")
def webhunter() -> None:
    """grep for the live web: finds the pages that match a query, in few requests, politely."""


@webhunter.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    For bash, put this in ~/.bashrc: eval "$(webhunter completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(webhunter, {}, "webhunter", "_WEBHUNTER_COMPLETE", f"{shell}_source")


_KINDS = (hunt.hunt, *mirror.COMMANDS, *check.COMMANDS, *index.COMMANDS, *watch.COMMANDS, *shop.COMMANDS)
for command in (*_KINDS, jobs.jobs, schedules.schedules, demo.demo, *services.COMMANDS):
    webhunter.add_command(command)


def main() -> NoReturn:
    # No command needs OpenBLAS's threads, which spin as numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = webhunter.main(prog_name="webhunter", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = BAD_USAGE
    except click.UsageError as error:
        _fail(" ".join(error.format_message().split()), BAD_USAGE)
    except WebHunterError as error:
        _fail(str(error), BAD_USAGE if isinstance(error, UsageError) else FAILURE)
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except OSError as error:
        from crawler.cli.output import stop_writing

        stop_writing()
        _fail(f"{error.strerror}: {error.filename}" if error.filename else str(error), FAILURE)
    sys.exit(status or DONE)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"webhunter: {printable(message)}", err=True)
    sys.exit(status)

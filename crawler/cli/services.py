"""The long-running commands: coordinator, worker, keeper, flower, serve, and `up` for all of them on one machine."""

import os
import sys
from typing import Any, NoReturn

import click

from crawler.cli.options import Command, flag, redis_option, repeated
from crawler.errors import UsageError

CONSOLE_PORT = 8765
FLOWER_URL = "http://127.0.0.1:5555/"


def _monitor_options(command: Command) -> Command:
    host = click.option("--metrics-host", default="127.0.0.1", show_default=True, help="For /health and /metrics")
    port = click.option(
        "--metrics-port", type=click.IntRange(0, 65535), help="[default: 9310, or any if that is taken]"
    )
    return host(port(command))


def _worker_options(command: Command) -> Command:
    processes = click.option(
        "--processes", type=click.IntRange(1, 256), metavar="N", help="[default: one for each core]"
    )
    concurrency = click.option(
        "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Requests at once in a process [default: 64]"
    )
    return processes(concurrency(command))


@click.command()
@_monitor_options
@redis_option
def coordinator(metrics_host: str, metrics_port: int | None, redis: str | None) -> None:
    """Start shifts, take back leases, fire schedules. A second one stands by."""
    from crawler.runtime import services

    services.coordinate(services.reach(_required(redis)), metrics_host, metrics_port)


@click.command()
@_worker_options
@redis_option
def worker(processes: int | None, concurrency: int | None, redis: str | None) -> None:
    """Fetch and read pages for a cluster."""
    from crawler.runtime import services

    _become(*services.worker_command(services.reach(_required(redis)).url, processes, concurrency))


@click.command()
@redis_option
def keeper(redis: str | None) -> None:
    """Write the output of this machine's scheduled jobs, where no coordinator runs on it."""
    from crawler.runtime import services

    services.keep(services.reach(_required(redis)))


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs WEBHUNTER_FLOWER_LOGIN")
@click.option("--port", type=click.IntRange(1, 65535), default=5555, show_default=True)
@redis_option
def flower(host: str, port: int, redis: str | None) -> None:
    """Watch a cluster's workers and shifts in a browser."""
    from crawler.runtime import services

    command = services.flower_command(url := _required(redis), host, port)
    services.reach(url)
    _become(*command)


def _console_options(command: Command) -> Command:
    hosts = repeated(
        "--allow-host", "hosts", metavar="NAME", help="A name that the console is reached by, besides loopback"
    )
    private = flag("--allow-private", help="Let the console's users aim jobs and notifications at private addresses")
    return hosts(private(command))


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on")
@click.option("--port", type=click.IntRange(0, 65535), default=CONSOLE_PORT, show_default=True)
@click.option("--flower-url", metavar="URL", help=f"To link to [default with --redis: {FLOWER_URL}]")
@_console_options
@redis_option
def serve(
    host: str, port: int, flower_url: str | None, hosts: tuple[str, ...], allow_private: bool | None, redis: str | None
) -> None:
    """Serve the web console and its JSON API, and print a link that holds the token.

    Without --redis it runs the data folder's own stack, and fires its schedules.
    """
    import signal

    from crawler.client import Client
    from crawler.console import server
    from crawler.console.app import console
    from crawler.jobs.hunt.request import Hunt
    from crawler.runtime import logs, services
    from crawler.runtime.children import python_module
    from crawler.settings import setting

    logs.configure("console")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with server.listen(host, port) as listener, Client(redis) as client:
        token = (chosen := server.chosen_token()) or server.stored_token(client.home)
        if url := redis or setting("redis_url"):
            services.reach(url).close()
        connection = client.connect(with_workers=True)
        flower_url = flower_url or ("" if client.embedded else FLOWER_URL)
        app = console(client, token, [host, *hosts], allow_private or Hunt("*").allow_private, flower_url)
        # A token that the operator chose stays out of the logs.
        shown = "$WEBHUNTER_CONSOLE_TOKEN" if chosen else token
        click.echo(f"The console is at {_address(host, listener.getsockname()[1])}?token={shown}")
        scheduler = python_module("crawler", "coordinator", "--metrics-port=0"), {"WEBHUNTER_REDIS_URL": connection.url}
        with services.kept_running([scheduler] * client.embedded):
            server.run(app, listener)


@click.command()
@click.option("--console-host", default="127.0.0.1", show_default=True)
@click.option("--console-port", type=click.IntRange(0, 65535), default=CONSOLE_PORT, show_default=True)
@_console_options
@click.option(
    "--flower-host", default="127.0.0.1", show_default=True, help="Any but loopback needs WEBHUNTER_FLOWER_LOGIN"
)
@click.option("--flower-port", type=click.IntRange(1, 65535), default=5555, show_default=True)
@_monitor_options
@redis_option
def up(
    flower_host: str, flower_port: int, metrics_host: str, metrics_port: int | None, redis: str | None, **console: Any
) -> None:
    """Run Redis, a coordinator, workers, Flower and the console until stopped.

    Other commands with the same data folder join this stack, and schedules fire. With --redis, the rest is run
    against that Redis.
    """
    from crawler.client import Client
    from crawler.console import server
    from crawler.runtime import services
    from crawler.runtime.children import python_module

    services.flower_command("", flower_host, flower_port)
    server.listen(console["console_host"], console["console_port"]).close()
    server.chosen_token()
    arguments = [f"--host={console['console_host']}", f"--port={console['console_port']}"]
    arguments += [
        f"--flower-url={_address(flower_host, flower_port)}",
        *["--allow-private"] * bool(console["allow_private"]),
    ]
    arguments += [f"--allow-host={name}" for name in console["hosts"]]
    with Client(redis) as client:
        connection = client.connect(with_workers=True)
        commands = [
            services.flower_command(connection.url, flower_host, flower_port),
            (python_module("crawler", "serve", *arguments), {"WEBHUNTER_REDIS_URL": connection.url}),
            *[services.worker_command(connection.url, None, None)] * (not client.embedded),
        ]
        with services.kept_running(commands):
            services.coordinate(connection, metrics_host, metrics_port)


def _address(host: str, port: int) -> str:
    name = "127.0.0.1" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


def _required(redis: str | None) -> str:
    from crawler.settings import setting

    if url := redis or setting("redis_url"):
        return str(url)
    raise UsageError(
        "name the cluster with --redis URL or WEBHUNTER_REDIS_URL; on one machine, `webhunter up` runs it all"
    )


def _become(command: list[str], environment: dict[str, str]) -> NoReturn:
    """The URL moves to the environment, where `ps` does not show its password."""
    os.execve(command[0], command, os.environ | environment)


COMMANDS = (coordinator, worker, keeper, flower, serve, up)

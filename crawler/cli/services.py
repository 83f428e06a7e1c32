"""The long-running commands: coordinator, worker, flower, and `up` for all of them on one machine."""

import os
from typing import NoReturn

import click

from crawler.cli.options import Command, redis_option
from crawler.errors import UsageError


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


@click.command()
@click.option(
    "--flower-host", default="127.0.0.1", show_default=True, help="Any but loopback needs WEBHUNTER_FLOWER_LOGIN"
)
@click.option("--flower-port", type=click.IntRange(1, 65535), default=5555, show_default=True)
@_monitor_options
@redis_option
def up(flower_host: str, flower_port: int, metrics_host: str, metrics_port: int | None, redis: str | None) -> None:
    """Run Redis, a coordinator, workers and Flower until stopped.

    Other commands with the same data folder join this stack, and schedules fire. With --redis, the rest is run
    against that Redis.
    """
    from contextlib import ExitStack

    from crawler.client import Client
    from crawler.runtime import services

    services.flower_command("", flower_host, flower_port)
    with Client(redis) as client, ExitStack() as children:
        connection = client.connect(with_workers=True)
        commands = [services.flower_command(connection.url, flower_host, flower_port)]
        if not client.embedded:
            commands.append(services.worker_command(connection.url, None, None))
        children.enter_context(services.kept_running(commands))
        services.coordinate(connection, metrics_host, metrics_port)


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


COMMANDS = (coordinator, worker, keeper, flower, up)

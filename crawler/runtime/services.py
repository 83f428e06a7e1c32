"""Starting the long-running processes of a cluster."""

import errno
import signal
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import ip_address

from crawler.errors import ClusterError, UsageError
from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection
from crawler.runtime import logs
from crawler.runtime.children import Child, python_module
from crawler.settings import home, setting

METRICS_PORT = 9310
_REDIS_START_SECONDS = 5
_STOP_SECONDS = 70

Launchable = tuple[list[str], dict[str, str]]
"""A command, and what to add to its environment."""


def reach(url: str) -> Connection:
    """Allows for a Redis that was started at the same moment."""
    connection = Connection(url)
    deadline = time.monotonic() + _REDIS_START_SECONDS
    while not connection.answers() and time.monotonic() < deadline:
        time.sleep(0.1)
    connection.check_format()
    return connection


def coordinate(connection: Connection, metrics_host: str, metrics_port: int | None) -> None:
    """Runs a standing coordinator until SIGTERM or Ctrl-C."""
    from crawler.runtime import monitor
    from crawler.runtime.coordinator import Coordinator

    logs.configure("coordinator")
    coordinator = Coordinator(connection, home(), standing=True)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: coordinator.stopping.set())
    port = METRICS_PORT if metrics_port is None else metrics_port
    if metrics_port is None and _in_use(metrics_host, port):
        port = 0
    try:
        server = monitor.serve(coordinator, Cluster(connection), (metrics_host, port))
    except OSError as error:
        raise ClusterError(f"cannot serve metrics on {metrics_host}:{port}: {error.strerror}") from None
    logs.info("serving /health and /metrics", address=f"http://{metrics_host}:{server.server_port}")
    coordinator.run()


def keep(connection: Connection) -> None:
    """Runs the keepers of this data folder's jobs until SIGTERM or Ctrl-C."""
    from crawler.runtime.keepers import Keepers

    logs.configure("keeper")
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    logs.info("keeper started", home=home())
    Keepers(connection, home(), standing=True).serve(stopping)


def worker_command(url: str, processes: int | None, concurrency: int | None) -> Launchable:
    given = {"--processes": processes, "--concurrency": concurrency}
    arguments = [f"{name}={value}" for name, value in given.items() if value]
    return python_module("workers", *arguments), {"WEBHUNTER_REDIS_URL": url}


def flower_command(url: str, host: str, port: int) -> Launchable:
    login = str(setting("flower_login", ""))
    if login and not all(login.partition(":")):
        raise UsageError("WEBHUNTER_FLOWER_LOGIN must be written as USER:PASSWORD")
    if not login and not _is_loopback(host):
        raise UsageError(f"Flower on {host or 'every address'} needs a login: set WEBHUNTER_FLOWER_LOGIN=USER:PASSWORD")
    if _in_use(host, port):
        raise ClusterError(f"Flower's port {port} is in use; choose another")
    return python_module("workers.flower", host, str(port)), {"WEBHUNTER_REDIS_URL": url}


@contextmanager
def kept_running(commands: Sequence[Launchable]) -> Iterator[None]:
    children = [Child(*command) for command in commands]
    stopping = threading.Event()

    def revive() -> None:
        while not stopping.wait(2):
            for child in children:
                if not child.alive:
                    child.restart()

    reviver = threading.Thread(target=revive, daemon=True)
    reviver.start()
    try:
        yield
    finally:
        stopping.set()
        reviver.join()
        for child in children:
            child.stop(_STOP_SECONDS)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _in_use(host: str, port: int) -> bool:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise ClusterError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        return True
    return False

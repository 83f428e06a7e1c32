"""The process that owns the private stack: Redis, a coordinator and the workers, for as long as they are needed."""

import fcntl
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.errors import ClusterError, RedisUnavailableError
from crawler.runtime import logs
from crawler.runtime.children import Child, python_module
from crawler.runtime.embedded import START_SECONDS, StackFolder, try_lock
from crawler.runtime.redis_server import server_command

if TYPE_CHECKING:
    from crawler.frontier.cluster import Cluster
    from crawler.frontier.connection import Connection
    from crawler.runtime.coordinator import Coordinator

_MAX_SOCKET_PATH = 100
_POLL_SECONDS = 0.05
_CENSUS_SECONDS = 0.5
_DRAIN_SECONDS = 5
_COMPACT_ABOVE_BYTES = 2 << 20


class Supervisor:
    def __init__(self, folder: StackFolder, server_lock: int) -> None:
        self._folder = folder
        self._server_lock = server_lock
        self._workers: Child | None = None
        self._cleanup = ExitStack()
        self._told_to_stop = False

    def run(self, with_workers: bool) -> None:
        signal.signal(signal.SIGTERM, self._stop_soon)
        # The lock on the users is taken to stop, and is the last thing to go: a new command waits for it.
        with self._folder.lock_file("users") as self._users, self._cleanup:
            socket = self._socket_path()
            self._url = f"unix://{socket}"
            # Redis holds the lock too, so that no second server can open the folder while it is still writing.
            self._redis = Child(server_command(self._folder.data, socket), keep_open=[self._server_lock])
            self._cleanup.callback(self._redis.stop, 60)
            if with_workers:
                self._start_workers()

            # Imported only now: the children have their own imports to do meanwhile.
            from crawler.frontier.cluster import Cluster
            from crawler.frontier.connection import Connection

            connection = Connection(self._url)
            cluster = Cluster(connection)
            self._wait_for_redis(connection)
            cluster.forget_processes()
            cluster.pause_attached()
            self._folder.address.write_text(self._url)
            self._cleanup.callback(self._folder.address.unlink, missing_ok=True)
            self._serve(connection, cluster)

    def _serve(self, connection: "Connection", cluster: "Cluster") -> None:
        coordinator = self._start_coordinator(connection) if self._workers else None
        next_census = 0.0
        while not self._told_to_stop:
            unused = try_lock(self._users)
            if unused or time.monotonic() >= next_census:
                next_census = time.monotonic() + _CENSUS_SECONDS
                self._revive(connection)
                with suppress(RedisUnavailableError):
                    if unused:
                        cluster.pause_attached()
                census = cluster.census() if self._redis.alive else None
                if census and unused and not census.has_detached_work:
                    break
                fcntl.flock(self._users, fcntl.LOCK_UN)
                if census and (census.running or census.notifications or census.schedulers) and not coordinator:
                    self._start_workers()
                    coordinator = self._start_coordinator(connection)
            time.sleep(_CENSUS_SECONDS if unused else _POLL_SECONDS)
        with suppress(RedisUnavailableError):
            if self._workers:
                _wait(lambda: not cluster.census().leases, _DRAIN_SECONDS)
                self._workers.stop(0)
            if coordinator:
                coordinator.stop()
            # The last tick frees the frontier, and with it the logins, of a job that has only just ended.
            cluster.tick("embedded-last")
            _compact(connection)

    def _revive(self, connection: "Connection") -> None:
        if not self._redis.alive:
            logs.warning("Redis died; starting it again")
            self._redis.restart()
            self._wait_for_redis(connection)
        if self._workers and not self._workers.alive:
            logs.warning("the workers died; starting them again")
            self._workers.restart()

    def _start_workers(self) -> None:
        # The workers wait for the address file, which says that the last stack's leases have been cleared.
        command = python_module("workers", "--embedded", str(self._folder.address))
        self._workers = Child(command, {"WEBHUNTER_REDIS_URL": self._url})
        self._cleanup.callback(self._workers.stop, 0)

    def _start_coordinator(self, connection: "Connection") -> "Coordinator":
        from crawler.runtime.coordinator import Coordinator

        coordinator = Coordinator(connection, self._folder.home, standing=False)
        threading.Thread(target=coordinator.run, name="coordinator", daemon=True).start()
        return coordinator

    def _wait_for_redis(self, connection: "Connection") -> None:
        if not _wait(lambda: connection.answers() or not self._redis.alive, START_SECONDS) or not self._redis.alive:
            raise ClusterError("Redis would not run")
        connection.check_format()

    def _socket_path(self) -> Path:
        socket = self._folder.data / "socket"
        if len(bytes(socket)) <= _MAX_SOCKET_PATH and re.fullmatch(r"[\w/.-]+", str(socket), re.ASCII):
            return socket
        elsewhere = tempfile.mkdtemp(prefix="webhunter-", dir="/tmp")
        self._cleanup.callback(shutil.rmtree, elsewhere, ignore_errors=True)
        return Path(elsewhere, "socket")

    def _stop_soon(self, *_: object) -> None:
        self._told_to_stop = True


def _compact(connection: "Connection") -> None:
    """The next command replays the append-only file before its first request, so it is left short."""

    def persistence() -> Any:
        return connection.redis.info("persistence")

    with connection.translated():
        # Redis notices the end of a rewrite, and then the signal to stop, only at its next tick.
        connection.redis.config_set("hz", 200)
        state = persistence()
        if (
            not state["aof_rewrite_in_progress"]
            and state["aof_current_size"] - state["aof_base_size"] > _COMPACT_ABOVE_BYTES
        ):
            connection.redis.bgrewriteaof()
        _wait(lambda: not persistence()["aof_rewrite_in_progress"], 20)


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def main(home: str, server_lock: str, mode: str) -> int:
    logs.configure("stack")
    folder = StackFolder(Path(home))
    try:
        Supervisor(folder, int(server_lock)).run(with_workers=mode == "workers")
    except (ClusterError, OSError) as error:
        logs.warning(str(error))
        folder.failure.write_text(str(error))
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

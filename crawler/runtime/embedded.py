"""The private stack, from the side of a command that uses it.

Each such command holds a shared lock on `users.lock`. The supervisor holds `server.lock`, and stops the stack once it
can lock `users.lock` alone. The kernel drops the locks of a process that dies, so kill -9 leaves nothing behind.
"""

import fcntl
import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from crawler.errors import ClusterError
from crawler.runtime.children import python_module

START_SECONDS = 120
STOP_SECONDS = 30
_MAX_LOG_BYTES = 5 << 20


class StackFolder:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.data = home / "redis"
        self.log = home / "stack.log"
        self.address = self.data / "address"
        self.failure = self.data / "failure"

    def lock_file(self, name: str) -> BinaryIO:
        return (self.data / f"{name}.lock").open("ab")

    def url(self) -> str | None:
        with suppress(FileNotFoundError):
            return self.address.read_text() or None
        return None


def try_lock(file: BinaryIO, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Membership:
    """Starts the stack or joins it. Returns before it is up, so that the caller can get ready meanwhile."""

    def __init__(self, home: Path, with_workers: bool) -> None:
        self._folder = StackFolder(home)
        self._with_workers = with_workers
        self._supervisor: subprocess.Popen[bytes] | None = None
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.data.mkdir(mode=0o700, exist_ok=True)
            self._users = self._folder.lock_file("users")
        except OSError as error:
            raise ClusterError(f"cannot use the data folder {home}: {error.strerror}; set WEBHUNTER_HOME") from None
        fcntl.flock(self._users, fcntl.LOCK_SH)
        self._start_if_absent()

    def wait_until(self, answers: Callable[[str], bool]) -> str:
        """Returns the URL of the stack's Redis, once `answers` says so."""
        deadline = time.monotonic() + START_SECONDS
        while not ((url := self._folder.url()) and answers(url)):
            if time.monotonic() > deadline or (self._supervisor and self._supervisor.poll() is not None):
                cause = self._folder.failure.read_text() if self._folder.failure.exists() else "it gave no reason"
                raise ClusterError(f"the embedded stack did not start: {cause} (see {self._folder.log})")
            if not self._supervisor:
                self._start_if_absent()
            time.sleep(0.01)
        return url

    def leave(self, stack_stays: bool) -> None:
        """The last user waits for the stack to stop, unless it has detached work to do."""
        self._users.close()
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(FileNotFoundError), self._folder.lock_file("server") as server:
            while not stack_stays and time.monotonic() < deadline and not try_lock(server) and not self._has_users():
                time.sleep(0.01)
        if self._supervisor:
            threading.Thread(target=self._supervisor.wait, daemon=True).start()

    def _has_users(self) -> bool:
        with self._folder.lock_file("users") as users:
            # The supervisor's lock, taken to stop, refuses both kinds; the users' locks refuse only one.
            return not try_lock(users) and try_lock(users, fcntl.LOCK_SH) and not self._is_free(users)

    @staticmethod
    def _is_free(users: BinaryIO) -> bool:
        time.sleep(0.02)
        return try_lock(users)

    def _start_if_absent(self) -> None:
        folder = self._folder
        with folder.lock_file("server") as server:
            if not try_lock(server):
                return
            folder.address.unlink(missing_ok=True)
            folder.failure.unlink(missing_ok=True)
            if folder.log.exists() and folder.log.stat().st_size > _MAX_LOG_BYTES:
                folder.log.replace(folder.log.with_suffix(".old.log"))
            arguments = [str(folder.home), str(server.fileno()), "workers" if self._with_workers else "idle"]
            with open(os.open(folder.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as log:  # noqa: PTH123
                self._supervisor = subprocess.Popen(
                    python_module("crawler.runtime.supervisor", *arguments),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[server.fileno()],
                    cwd="/",
                    start_new_session=True,
                )

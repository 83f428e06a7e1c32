"""Child processes that cannot outlive their parent, even if it is killed with -9."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

# A subshell waits on a pipe that only the parent holds open, then signals the child's own process group.
_TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -TERM 0) >/dev/null 2>&1 & exec "$@" 3<&-'


def python_module(name: str, *arguments: str) -> list[str]:
    """-P keeps a `crawler` or `workers` folder in the current directory from being imported instead."""
    return [sys.executable, "-P", "-m", name, *arguments]


class Child:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str] | None = None, keep_open: Sequence[int] = ()
    ) -> None:
        self._command, self._keep_open = command, keep_open
        self._environment = {**os.environ, **(environment or {})}
        self._process = self._start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def restart(self) -> None:
        self.stop(0)
        self._process = self._start()

    def stop(self, patience: float) -> None:
        """Asks the child to end, and after `patience` seconds ends it and all that it started."""
        if patience:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        # The tether keeps the group, and so its id, alive until now.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", *self._command],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            pass_fds=self._keep_open,
            process_group=0,
        )

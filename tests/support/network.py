"""Several machines on one: network namespaces joined to a private hub, with no route to anywhere else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.processes import wait_for

HUB = "10.77.0.1"
_INSIDE = "INSIDE_TEST_NETWORK"
_UNSHARE = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]


def ip(*words, prefix=()):
    subprocess.run([*prefix, "ip", *map(str, words)], check=True)


def available():
    return all(map(shutil.which, ("unshare", "nsenter", "ip"))) and not subprocess.call([*_UNSHARE, "true"])


def enter_hub():
    """Runs this program again in a namespace of its own. The hub answers for all of 10.77.0.0/24."""
    if not os.environ.get(_INSIDE):
        os.execvpe("unshare", [*_UNSHARE, *sys.orig_argv], {**os.environ, _INSIDE: "1"})
    ip("link", "set", "lo", "up")
    ip("address", "add", f"{HUB}/24", "dev", "lo")


class Machine:
    def __init__(self, number):
        self._holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE)
        namespace = Path(f"/proc/{self._holder.pid}/ns/net")
        wait_for(lambda: namespace.readlink() != Path("/proc/self/ns/net").readlink())
        self.prefix, self._cable = ["nsenter", f"--net={namespace}"], f"cable{number}"
        ip("link", "add", self._cable, "type", "veth", "peer", "name", "eth0", "netns", self._holder.pid)
        ip("address", "add", f"10.77.{number}.1/24", "dev", self._cable)
        self.connect()
        ip("address", "add", f"10.77.{number}.2/24", "dev", "eth0", prefix=self.prefix)
        ip("link", "set", "eth0", "up", prefix=self.prefix)
        ip("route", "add", "10.77.0.0/24", "via", f"10.77.{number}.1", prefix=self.prefix)

    def connect(self):
        ip("link", "set", self._cable, "up")

    def cut_off(self):
        ip("link", "set", self._cable, "down")

    def close(self):
        ip("link", "delete", self._cable)
        self._holder.communicate()

"""Real Redis, coordinator and worker processes, started as an operator would start them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from crawler.frontier.cluster import Cluster
from crawler.frontier.connection import Connection

ROOT = Path(__file__).parents[2]
WEBHUNTER = str(Path(sys.executable).with_name("webhunter"))
PASSWORD = "s3cret-Redis-word"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return answer


def run(*arguments, env=None, input="", timeout=60):
    return subprocess.run(
        [WEBHUNTER, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        input=input,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def processes_with(variable):
    """The ids of the living processes that were started with this NAME=VALUE, and of Redis servers below VALUE."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            in_folder = str((folder / "cwd").readlink()).startswith(variable.partition("=")[2] + "/redis")
            if in_folder or variable.encode() in (folder / "environ").read_bytes().split(b"\0"):
                found.append(int(folder.name))
    return found


class Process:
    def __init__(self, command, log, env=None):
        self.command, self.log, self.env = [str(word) for word in command], Path(log), {**os.environ, **(env or {})}
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.env, process_group=0
            )

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def kill(self):
        if self.popen.returncode is None:
            self.signal(signal.SIGKILL)
            self.popen.wait()

    def terminate(self):
        self.popen.terminate()
        return self.popen.wait(30)

    @property
    def output(self):
        return self.log.read_text()


class Stack:
    """Redis comes from deploy/, so the tests run what is shipped."""

    def __init__(self, folder, address="127.0.0.1"):
        self.folder, self.processes = Path(folder), []
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@{address}:{self.port}/0"
        settings = {"REDIS_PASSWORD": PASSWORD, "REDIS_PORT": str(self.port), "REDIS_DIR": str(self.folder / "redis")}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.redis = self.spawn("redis", [ROOT / "deploy/redis"], REDIS_BIND=address, PATH=path, **settings)
        self.connection = Connection(self.url)
        self.cluster = Cluster(self.connection)
        wait_for(self.connection.answers)

    def spawn(self, name, command, **env):
        log = self.folder / f"{name}-{len(self.processes)}.log"
        self.processes.append(Process(command, log, {"WEBHUNTER_REDIS_URL": self.url, **env}))
        return self.processes[-1]

    def coordinator(self, port=0):
        return self.spawn("coordinator", [WEBHUNTER, "coordinator", "--metrics-port", port])

    def worker(self, processes=1, concurrency=16, prefix=(), **env):
        command = [*prefix, WEBHUNTER, "worker", "--processes", processes, "--concurrency", concurrency]
        return self.spawn("worker", command, **env)

    def staffed(self, workers=1):
        wait_for(lambda: (census := self.cluster.census()).coordinators and census.workers >= workers)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()
        for process in reversed(self.processes):
            process.kill()
        shutil.rmtree(self.folder / "redis", ignore_errors=True)

"""Runs a Celery worker for each core, and replaces any that dies. The imports are done once, before the forks."""

import argparse
import ctypes
import gc
import os
import platform
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from multiprocessing import get_context, parent_process
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from crawler.errors import WebHunterError
from crawler.frontier.connection import Connection
from crawler.runtime import logs
from crawler.settings import setting
from workers.app import run_worker

DEFAULT_CONCURRENCY = 64
_OPEN_FILES = 10_240
_RESTART_SECONDS = 0.5
_M_ARENA_MAX = -8
_PRELOADED = (
    "celery.apps.worker",
    "celery.concurrency.thread",
    "celery.worker.consumer",
    "celery.worker.components",
    "kombu.transport.redis",
    "crawler.jobs.hunt.reader",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m workers")
    parser.add_argument("--processes", type=int, default=_cores())
    parser.add_argument("--concurrency", type=int, default=DEFAULT_CONCURRENCY)
    parser.add_argument("--embedded", type=Path, help="serve a private stack, once this file exists")
    options = parser.parse_args()
    logs.configure("worker")
    # Each process keeps connections to hundreds of hosts, which the usual soft limit of 1,024 files does not allow.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard if hard > 0 else _OPEN_FILES)), hard))
    _share_one_heap()
    for module in _PRELOADED:
        import_module(module)
    while options.embedded and not options.embedded.exists():
        time.sleep(0.01)
    redis_url = setting("redis_url", "")
    try:
        connection = Connection(redis_url)
        connection.check_format()
        connection.close()
    except WebHunterError as error:
        logs.warning(str(error))
        return 3
    # Nothing imported so far will be garbage, so the collector need never walk it again.
    gc.freeze()
    gc.set_threshold(20_000)
    # Only the owner of a private stack can submit to it, so only there may a job read this machine's files.
    _keep_running(options.processes, partial(run_worker, redis_url, options.concurrency, bool(options.embedded)))
    return 0


def _share_one_heap() -> None:
    """glibc spreads threads over many heaps, which fragment, so a worker would grow for as long as it crawls."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _keep_running(count: int, work: Callable[[], None]) -> None:
    stopping = False
    processes: list[BaseProcess] = []

    def start() -> BaseProcess:
        process = get_context("fork").Process(target=_child, args=(work,))
        process.start()
        return process

    def stop(*_: object) -> None:
        nonlocal stopping
        stopping = True
        for process in processes:
            process.terminate()

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    while len(processes) < count and not stopping:
        processes.append(start())
    while processes:
        ended = wait([process.sentinel for process in processes])
        for process in [process for process in processes if process.sentinel in ended]:
            process.join()
            processes.remove(process)
            if not stopping:
                time.sleep(_RESTART_SECONDS)
            if not stopping:
                logs.warning("a worker process died; starting another", exit_code=process.exitcode)
                processes.append(start())


def _child(work: Callable[[], None]) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
    work()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


if __name__ == "__main__":
    sys.exit(main())

"""One worker process: a Celery worker whose threads run shifts."""

import os
import socket
import warnings

from celery import Task, signals

from crawler.frontier.connection import Connection
from crawler.runtime import logs
from crawler.runtime.broker import SHIFT_TASK, celery_app
from crawler.runtime.presence import Presence
from crawler.runtime.shift import Worker


def run_worker(redis_url: str, concurrency: int, reads_files: bool) -> None:
    name = f"worker-{os.getpid()}@{socket.gethostname()}"
    connection = Connection(redis_url)
    presence = Presence(connection, name, concurrency)
    worker = Worker(connection, presence, reads_files)
    app = celery_app(redis_url)

    @app.task(name=SHIFT_TASK, bind=True)
    def shift(task: "Task[..., object]", job: str) -> dict[str, object]:
        pages = worker.work_shift(job, str(task.request.id))
        if pages:
            logs.info("shift ended", job=job, pages=pages)
        return {"job": job, "pages": pages}

    def on_ready(**_: object) -> None:
        presence.start()
        logs.info("worker ready", name=name, slots=concurrency)

    # The warning is about pickled tasks, and shifts travel as JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # Celery announces a shutdown in prose on standard output; the log is on standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(lambda **_: presence.stopping.set(), weak=False)
    # Threads, because gevent stalls for seconds on prefetch 1. Mingle and gossip only slow the start.
    app.Worker(
        hostname=name, pool_cls="threads", concurrency=concurrency, without_mingle=True, without_gossip=True, quiet=True
    ).start()
    logs.info("worker stopped", name=name)

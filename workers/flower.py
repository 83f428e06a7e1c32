"""Runs Flower for a cluster: `python -m workers.flower HOST PORT`."""

import signal
import sys

from flower import urls
from flower.app import Flower
from flower.views.monitor import Metrics
from tornado.options import options
from tornado.web import authenticated

from crawler.runtime import logs
from crawler.runtime.broker import celery_app
from crawler.settings import setting


class _GuardedMetrics(Metrics):  # type: ignore[misc]
    """Flower's own /metrics asks for no login."""

    get = authenticated(Metrics.get)


def main(host: str, port: str) -> None:
    logs.configure("flower")
    options.address, options.port = host, int(port)
    options.tasks_columns = "name,uuid,state,kwargs,result,started,runtime,worker"
    options.purge_offline_workers = 600
    if login := setting("flower_login"):
        options.basic_auth = [login]
        urls.handlers.insert(0, ("/metrics", _GuardedMetrics))
    flower = Flower(capp=celery_app(setting("redis_url")), options=options, **urls.settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    flower.start_http_server()
    logs.info("Flower started", address=f"http://{host}:{port}")
    try:
        flower.start()
    finally:
        flower.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

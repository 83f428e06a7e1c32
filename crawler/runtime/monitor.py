"""The coordinator's HTTP side: /health and Prometheus's /metrics."""

import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from crawler.errors import ClusterError
from crawler.frontier.cluster import LATENCY_BUCKETS, Cluster
from crawler.runtime.coordinator import Coordinator

_STALLED_SECONDS = 15


class _ClusterMetrics(Collector):
    """The counts live in Redis, so every coordinator reports the same and a restart resets nothing."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def collect(self) -> Iterator[Metric]:
        census = self._cluster.census()
        counters = census.counters
        for name, meaning, value in (
            ("frontier_urls", "URLs queued or awaiting a retry in running jobs", census.queued),
            ("leases", "URLs in the hands of workers", census.leases),
            ("ready_hosts", "Hosts that may be fetched from now, summed over jobs", census.ready_hosts),
            ("running_jobs", "Jobs that are running", census.running),
            ("workers", "Worker processes", census.workers),
            ("worker_slots", "Shifts that the workers can run at once", census.slots),
            ("coordinators", "Coordinators, leading or standing by", census.coordinators),
        ):
            yield GaugeMetricFamily(f"webhunter_{name}", meaning, value)

        by_outcome = {name[8:]: count for name, count in counters.items() if name.startswith("outcome:")}
        outcomes = CounterMetricFamily("webhunter_outcomes", "URLs finished, by outcome", labels=["outcome"])
        for outcome, count in sorted(by_outcome.items()):
            outcomes.add_metric([outcome], count)
        yield outcomes
        yield CounterMetricFamily("webhunter_pages", "URLs finished", sum(by_outcome.values()))
        yield CounterMetricFamily("webhunter_lapsed_leases", "Leases taken back", counters.get("leases-lapsed", 0))

        bounds = [str(2**bucket / 1000) for bucket in range(LATENCY_BUCKETS - 1)] + ["+Inf"]
        counts = accumulate(counters.get(f"latency:{bucket}", 0) for bucket in range(LATENCY_BUCKETS))
        yield HistogramMetricFamily(
            "webhunter_fetch_seconds",
            "From the start of a request to the end of its response",
            buckets=list(zip(bounds, counts, strict=True)),
            sum_value=counters.get("latency-microseconds", 0) / 1e6,
        )


def serve(coordinator: Coordinator, cluster: Cluster, address: tuple[str, int]) -> ThreadingHTTPServer:
    registry = CollectorRegistry()
    registry.register(_ClusterMetrics(cluster))

    def answer(path: str) -> tuple[int, str, bytes]:
        try:
            if path == "/metrics":
                return 200, CONTENT_TYPE_LATEST, generate_latest(registry)
            if path != "/health":
                return 404, "text/plain", b"Try /health or /metrics\n"
            cluster.check_writable()
            stalled = time.monotonic() - coordinator.last_tick > _STALLED_SECONDS
            health = {
                "status": "stalled" if stalled else "ok",
                "leader": coordinator.leading,
                "workers": cluster.census().workers,
            }
        except ClusterError as error:
            health = {"status": "unavailable", "cause": str(error)}
        return 200 if health["status"] == "ok" else 503, "application/json", json.dumps(health).encode()

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, content_type, body = answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """A scrape every few seconds is not news."""

    server = ThreadingHTTPServer(address, Handler)
    threading.Thread(target=server.serve_forever, args=(5,), name="monitor", daemon=True).start()
    return server

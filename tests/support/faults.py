"""Runs a job of every kind on sites whose pages are known while breaking the cluster in a seeded order.

python -m tests.support.faults [--faults 200] [--seed 1]
"""

import argparse
import json
import os
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from crawler import Client, ClusterError
from tests.support import network
from tests.support.processes import Stack, wait_for
from tests.support.site import Site
from tests.support.tasks import every_kind

DELAY = 0.3
WORKERS = 3
# Some outages end within the ten seconds of a lease, and some outlast it.
OUTAGE_SECONDS = (0.5, 2, 6, 12)
PAGES_PER_HOST_PER_FAULT = 4


class Saboteur:
    """Each fault lasts a while and then mends itself. Faults overlap, but never two on one process."""

    def __init__(self, stack, machines, chance):
        self._chance, self._mending = chance, {}
        self.done = Counter()
        coordinator = stack.coordinator()
        self._faults = [
            ("kill-coordinator", coordinator, coordinator.kill, coordinator.start),
            ("kill-redis", stack.redis, stack.redis.kill, stack.redis.start),
        ]
        for machine in machines:
            worker = stack.worker(concurrency=6, prefix=machine.prefix if machine else ())
            freeze, thaw = (lambda w=worker, n=number: w.signal(n) for number in (signal.SIGSTOP, signal.SIGCONT))
            self._faults += [
                ("kill-worker", worker, worker.kill, worker.start),
                ("freeze-worker", worker, freeze, thaw),
            ]
            if machine:
                self._faults.append(("cut-network", worker, machine.cut_off, machine.connect))

    def strike(self):
        free = [
            fault for fault in self._faults if not (fault[1] in self._mending and self._mending[fault[1]].is_alive())
        ]
        # Every kind comes up equally often.
        fewest = min(self.done[fault[0]] for fault in self._faults)
        choices = [fault for fault in free if self.done[fault[0]] == fewest]
        if choices:
            name, victim, harm, mend = self._chance.choice(choices)
            harm()
            seconds = self._chance.choice(
                OUTAGE_SECONDS if "worker" in name or "network" in name else OUTAGE_SECONDS[:2]
            )
            self._mending[victim] = threading.Timer(seconds, mend)
            self._mending[victim].start()
            self.done[name] += 1

    def finish(self):
        for timer in self._mending.values():
            timer.join()


def trial(faults, seed, partitions):
    chance, size = random.Random(seed), max(30, PAGES_PER_HOST_PER_FAULT * faults)
    with ExitStack() as cleanup:
        folder = os.environ["WEBHUNTER_HOME"] = cleanup.enter_context(tempfile.TemporaryDirectory())
        machines = [network.Machine(number + 1) if partitions else None for number in range(WORKERS)]
        for machine in filter(None, machines):
            cleanup.callback(machine.close)
        sites = []

        def serve(routes):
            sites.append(Site(routes, f"10.77.0.{10 + len(sites)}" if partitions else None))
            cleanup.callback(sites[-1].close)
            return sites[-1].url

        stack = cleanup.enter_context(Stack(folder, network.HUB if partitions else "127.0.0.1"))
        saboteur = Saboteur(stack, machines, chance)
        client = cleanup.enter_context(Client(stack.staffed(WORKERS).url))
        # The keepers run in the coordinator, and so are killed with it.
        wait_for(client.has_keeper)
        tasks = {client.submit(task.crawl): task for task in every_kind(serve, size, Path(folder), delay=DELAY)}

        def over():
            with suppress(ClusterError):
                return all(client.status(job).over for job in tasks)

        deadline = time.monotonic() + 60 + 8 * faults
        while not over() and time.monotonic() < deadline:
            time.sleep(chance.uniform(0.3, 1.5))
            if saboteur.done.total() < faults:
                saboteur.strike()
        saboteur.finish()
        stack.staffed()

        def verdict(job, task):
            recorded = Counter(record.url for record in client.pages(job) if record.outcome == "fetched")
            return {
                "ended": client.status(job).reason,
                "each_page_once": set(recorded.values()) == {1} and task.pages in (None, set(recorded)),
                "each_result_once": sorted(task.observed(list(client.results(job)))) == sorted(task.expected),
            }

        return {
            "faults": dict(saboteur.done),
            "pages": sum(client.status(job).pages for job in tasks),
            "requests": sum(len(site.paths) for site in sites),
            "lapsed_leases": stack.cluster.census().counters.get("leases-lapsed", 0),
            "jobs": {task.crawl.kind: verdict(job, task) for job, task in tasks.items()},
            "delay": DELAY,
            "closest_requests": round(min(gap for site in sites for gap in site.gaps), 4),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if partitions := network.available():
        network.enter_hub()
    print(json.dumps(trial(options.faults, options.seed, partitions)))

"""Crawls a site whose pages are known while breaking the cluster in a seeded order, and prints a verdict as JSON.

python -m tests.support.faults [--faults 200] [--seed 1]
"""

import argparse
import json
import random
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress

from crawler import Client, ClusterError, Hunt
from tests.support import network
from tests.support.processes import Stack
from tests.support.site import Reply, Site, page

DELAY = 0.3
HOSTS = 6
WORKERS = 3
# Some outages end within the ten seconds of a lease, and some outlast it.
OUTAGE_SECONDS = (0.5, 2, 6, 12)
PAGES_PER_HOST_PER_FAULT = 4


def tree(size):
    def route(request):
        number = request.path.strip("/") or "0"
        if not number.isdecimal() or int(number) >= size:
            return Reply(status=404)
        children = [f"/{child}" for child in range(3 * int(number) + 1, min(3 * int(number) + 4, size))]
        words = f"{'needle' if int(number) % 5 == 0 else 'hay'} {request.headers['Host']} {number}"
        return Reply(page(words, "/", *children), wait=0.1)

    return route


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
            worker = stack.worker(concurrency=4, prefix=machine.prefix if machine else ())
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
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        machines = [network.Machine(number + 1) if partitions else None for number in range(WORKERS)]
        sites = [Site(tree(size), f"10.77.0.{10 + number}" if partitions else None) for number in range(HOSTS)]
        for thing in filter(None, machines + sites):
            cleanup.callback(thing.close)
        stack = cleanup.enter_context(Stack(folder, network.HUB if partitions else "127.0.0.1"))
        saboteur = Saboteur(stack, machines, chance)
        client = cleanup.enter_context(Client(stack.staffed(WORKERS).url))
        job = client.submit(Hunt("needle", [site.url for site in sites], goal="all", delay=DELAY, links_only=True))

        def over():
            with suppress(ClusterError):
                return client.status(job).over

        deadline = time.monotonic() + 60 + 8 * faults
        while not over() and time.monotonic() < deadline:
            time.sleep(chance.uniform(0.3, 1.5))
            if saboteur.done.total() < faults:
                saboteur.strike()
        saboteur.finish()
        stack.staffed()

        known = {f"{site.url}{number or ''}": number % 5 == 0 for site in sites for number in range(size)}
        recorded = Counter(record.url for record in client.pages(job) if record.outcome == "fetched")
        hits = Counter(hit.url for hit in client.results(job))
        return {
            "faults": dict(saboteur.done),
            "pages": len(known),
            "requests": sum(len(site.paths) for site in sites),
            "lapsed_leases": stack.cluster.census().counters.get("leases-lapsed", 0),
            "ended": client.status(job).reason,
            "outcomes": client.status(job).outcomes,
            "each_page_once": recorded == Counter(list(known)),
            "each_hit_once": hits == Counter(url for url, matches in known.items() if matches),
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

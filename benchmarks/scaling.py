"""Workers on 1, 2, 4 and 8 machines (network namespaces), each with 8 slots, on hosts with 200 ms of latency.

python -m benchmarks.scaling
"""

import tempfile
from contextlib import ExitStack, closing

from benchmarks import slow_web
from crawler import Client
from tests.support import network
from tests.support.processes import Stack

WARM_UP, SECONDS = 3, 12
HOSTS = [f"10.77.0.{number}" for number in range(10, 210)]


def rate_with(count):
    with ExitStack() as cleanup, slow_web.serving(0.2) as log:
        stack = cleanup.enter_context(Stack(cleanup.enter_context(tempfile.TemporaryDirectory()), network.HUB))
        stack.coordinator()
        for number in range(1, count + 1):
            stack.worker(concurrency=8, prefix=cleanup.enter_context(closing(network.Machine(number))).prefix)
        client = cleanup.enter_context(Client(stack.staffed(count).url))
        seeds = [f"http://{host}:{slow_web.PORT}/" for host in HOSTS]
        list(client.hunt("zzzqq", seeds, delay=0, time_limit=WARM_UP + SECONDS + 1, links_only=True))
    return slow_web.steady_rate(log, HOSTS, WARM_UP, SECONDS)


if __name__ == "__main__":
    network.enter_hub()
    print("| Machines | Requests/s | Of linear |\n|--:|--:|--:|")
    rates = {}
    for count in (1, 2, 4, 8):
        rates[count] = rate_with(count)
        print(f"| {count} | {rates[count]:.1f} | {rates[count] / rates[1] / count:.1%} |", flush=True)

"""500 hosts with 100 ms of latency and a 1 s delay: politeness allows 500 / 1.1 = 454.5 requests a second.

python -m benchmarks.many_hosts
"""

import tempfile

from benchmarks import slow_web
from crawler import Client
from tests.support import network

WARM_UP, SECONDS = 5, 22
HOSTS = [f"127.1.{number // 250}.{1 + number % 250}" for number in range(500)]
EXTRA = [f"127.2.0.{number}" for number in range(1, 51)]


def crawl(name, extra_hosts=(), **web):
    with slow_web.serving(0.1, **web) as log, tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        seeds = [f"http://{host}:{slow_web.PORT}/" for host in (*extra_hosts, *HOSTS)]
        run = client.hunt("zzzqq", seeds, delay=1, time_limit=WARM_UP + SECONDS + 1, links_only=True)
        list(run)
    rate = slow_web.steady_rate(log, HOSTS, WARM_UP, SECONDS)
    queued = run.status.outcomes["unvisited"]
    print(
        f"| {name} | {rate:.0f} | {rate * 1.1 / len(HOSTS):.1%} | {slow_web.closest_gap(log):.3f} s | {queued:,} |",
        flush=True,
    )


if __name__ == "__main__":
    network.enter_hub()
    print("| Case | Requests/s on the 500 | Of what is allowed | Closest two requests | Queued at the end |")
    print("|---|--:|--:|--:|--:|")
    crawl("500 hosts")
    crawl("and 50 hosts that hang", EXTRA, hanging=EXTRA)
    # One link a page keeps the others' frontier at 500 URLs, so the large host holds over 99%.
    crawl("and one host with 99% of the frontier", EXTRA[:1], fan_out=dict.fromkeys(HOSTS, 1) | {EXTRA[0]: 3000})

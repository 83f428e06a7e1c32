"""Requests to reach each hunt's goal, on the real engine, counted in the server's log.

python -m benchmarks.requests_to_goal [STRATEGY...]      `seeders` is the default strategy with its seeders on
"""

import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from benchmarks import realweb
from crawler import Client
from crawler.guidance.strategies import STRATEGIES

CAP = 2000
HUNTS = [json.loads(line) for line in (Path(__file__).parent / "data/hunts.jsonl").read_text().splitlines()]
GROUPS = ("all", *realweb.ROOTS, "needle", "topic", "buried")


def row(name, counts):
    """`counts` has a figure for each of HUNTS."""
    means = (
        geometric_mean(
            count for hunt, count in zip(HUNTS, counts, strict=True) if group in ("all", hunt["site"], hunt["kind"])
        )
        for group in GROUPS
    )
    return f"| {name} | " + " | ".join(f"{mean:.1f}" for mean in means) + f" | {counts.count(CAP)} |"


def measure(client, web, strategy):
    options = {} if strategy == "seeders" else {"strategy": strategy, "links_only": True}

    def hunt_through(site):
        counts = {}
        for number, hunt in enumerate(HUNTS):
            if hunt["site"] == site:
                run = client.hunt(
                    f'"{hunt["phrase"]}"', web.seeds[site], goal=hunt["goal"], delay=0, max_pages=CAP, **options
                )
                reached = len(list(run)) == hunt["goal"]
                requests = len(web.requests(site))
                counts[number] = requests if reached else CAP
        return counts

    with ThreadPoolExecutor(len(web.seeds)) as pool:
        counts = {number: count for of_site in pool.map(hunt_through, web.seeds) for number, count in of_site.items()}
    return [counts[number] for number in range(len(HUNTS))]


if __name__ == "__main__":
    print(f"| Strategy | {' | '.join(GROUPS)} | missed |\n|---|{'--:|' * (len(GROUPS) + 1)}")
    for rival in HUNTS[0]["rivals"]:
        print(row(f"rival: {rival}", [hunt["rivals"][rival] for hunt in HUNTS]))
    with realweb.serving() as web, tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        for strategy in sys.argv[1:] or ["seeders", *STRATEGIES]:
            print(row(strategy, measure(client, web, strategy)), flush=True)

"""A whole crawl of the four real sites, beside the rivals, in turns. Rates come from the server's log.

python -m benchmarks.throughput [--rounds 5] [NAME...]

The rivals are installed into .venv-rivals on first use.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks import realweb
from tests.support.processes import ROOT, WEBHUNTER, Stack

RIVALS = Path(__file__).parent / "rivals"
RIVAL_PYTHON = ROOT / ".venv-rivals/bin/python"


def install_rivals():
    if not RIVAL_PYTHON.exists():
        uv = Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "-q", "-p", sys.executable, RIVAL_PYTHON.parents[1]], check=True)
        pins = RIVALS / "requirements.txt"
        subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "-p", RIVAL_PYTHON, "-r", pins], check=True)


def commands(seeds, redis_url):
    hunt = [WEBHUNTER, "hunt", "zzzqq", *seeds, "--delay", "0", "--per-host", "8", "--quiet"]
    api = f"from crawler import hunt; list(hunt('zzzqq', {seeds}, delay=0, per_host=8, strategy='bfs'))"
    return {
        "scrapy-redis": [[RIVAL_PYTHON, RIVALS / "with_scrapy.py", redis_url, *seeds]] * 2,
        "bfs": [[*hunt, "--strategy", "bfs"]],
        "default": [hunt],
        "bfs-python-api": [[sys.executable, "-c", api]],
        "scrapy": [[RIVAL_PYTHON, RIVALS / "with_scrapy.py", "-", *seeds]],
        "crawlee": [[RIVAL_PYTHON, RIVALS / "with_crawlee.py", *seeds]],
    }


def one_crawl(web, name):
    """Requests a second from the first request to the last, the requests, and the whole command's seconds."""
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        # The rival's Redis is spared the append-only file that Web Hunter's own writes.
        stack.connection.redis.config_set("appendonly", "no")
        started, env = time.monotonic(), os.environ | {"WEBHUNTER_HOME": f"{folder}/home"}
        chosen = commands(list(web.seeds.values()), stack.url)[name]
        for process in [subprocess.Popen(["timeout", "120", *command], env=env, cwd=folder) for command in chosen]:
            process.wait()
        seconds = time.monotonic() - started
    times = [request.time for site in web.seeds for request in web.requests(site)]
    return len(times) / (max(times) - min(times)), len(times), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(commands([], "")))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    install_rivals()
    with realweb.serving() as web:
        rounds = [[one_crawl(web, name) for name in options.names] for _ in range(options.rounds)]
    print(f"| Crawler | Requests/s (range) | Against {options.names[0]} | Requests | Whole command |")
    print("|---|--:|--:|--:|--:|")
    baseline = median(each[0][0] for each in rounds)
    for name, crawls in zip(options.names, zip(*rounds, strict=True), strict=True):
        rates, requests, seconds = zip(*crawls, strict=True)
        spread = f"{median(rates):,.0f} ({min(rates):,.0f}–{max(rates):,.0f})"
        ratio = median(rates) / baseline
        print(f"| {name} | {spread} | {ratio:.2f}× | {median(requests):,.0f} | {median(seconds):.1f} s |")

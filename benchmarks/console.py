"""The console with 1,000 jobs stored and one of 100,000 pages: answer times, and what watching a crawl live costs it.

python -m benchmarks.console
"""

import re
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import requests

from benchmarks import slow_web
from crawler import Client, Hunt
from tests.support import network
from tests.support.browser import chromium
from tests.support.processes import WEBHUNTER, Process, wait_for

JOBS, PAGES, ASKED, TURNS, TURN_SECONDS = 1000, 100_000, 100, 8, 5
FRAME_GAPS = """seconds => new Promise(done => {
    const times = [];
    const frame = now => times.push(now) && now - times[0] < 1000 * seconds
        ? requestAnimationFrame(frame) : done(times.slice(1).map((time, index) => time - times[index]));
    requestAnimationFrame(frame);
})"""


def rate(client, job, meanwhile):
    before = client.status(job)
    meanwhile(TURN_SECONDS)
    after = client.status(job)
    return (after.requests - before.requests) / (after.seconds - before.seconds)


def live_view(client, job, link):
    """In turns, so that a drift in the crawl's speed falls on both alike."""
    alone, watched = [], []
    with chromium() as browser:
        tab = browser.new_page()
        for _ in range(TURNS):
            tab.goto("about:blank")
            time.sleep(1)
            alone.append(rate(client, job, time.sleep))
            tab.goto(f"{link}#/jobs/{job}")
            tab.wait_for_selector("canvas")
            time.sleep(1)
            watched.append(rate(client, job, time.sleep))
        gaps = tab.evaluate(FRAME_GAPS, TURN_SECONDS)
    print(f"Crawl alone: {median(alone):.0f} requests/s; watched in Chromium on the same cores: {median(watched):.0f}")
    print(
        f"Frames: median {median(gaps):.0f} ms, 95% within {quantiles(gaps, n=20)[-1]:.0f} ms, worst {max(gaps):.0f} ms"
    )


def answer_times(origin, token, job):
    paths = ["", "api/overview", "api/jobs", "api/jobs?offset=950", "api/schedules"]
    paths += [f"api/jobs/{job}{part}" for part in ("", "/results", "/pages?after=99000", "/waiting", "/hosts")]
    print("| Path | p50 | p95 |\n|---|--:|--:|")
    with requests.Session() as session:
        for path in paths:
            times = []
            for _ in range(ASKED):
                started = time.monotonic()
                session.get(f"{origin}/{path}", headers={"Authorization": f"Bearer {token}"}).raise_for_status()
                times.append(1000 * (time.monotonic() - started))
            print(f"| /{path.replace(job, 'JOB')} | {median(times):.0f} ms | {quantiles(times, n=20)[-1]:.0f} ms |")


if __name__ == "__main__":
    network.enter_hub()
    seeds = [f"http://127.1.0.{number}:{slow_web.PORT}/" for number in range(1, 5)]
    with tempfile.TemporaryDirectory() as home, slow_web.serving(0), Client(home=home) as client:
        console = Process([WEBHUNTER, "serve"], Path(home, "log"), {"WEBHUNTER_HOME": home})
        try:
            printed = wait_for(lambda: re.search(r"(http://\S+)/\?token=(\S+)\n", console.output))
            for _ in range(JOBS):
                client.submit(Hunt("crawler", seeds[0], goal=1, delay=0, links_only=True))
            wait_for(lambda: not client.census().running, 300)
            options = {"goal": "all", "delay": 0, "per_host": 8, "links_only": True, "time_limit": "15m"}
            job = client.submit(Hunt("politely", seeds, **options))
            live_view(client, job, printed[0].strip())
            wait_for(lambda: client.status(job).pages >= PAGES, 600)
            print(f"While the crawl goes on at full speed, past {client.status(job).pages:,} pages:")
            answer_times(printed[1], printed[2], job)
        finally:
            for status in client.jobs(1):
                client.delete(status.id)
            console.terminate()

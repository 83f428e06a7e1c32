"""The workers' memory over 200,000 pages, and the CPU that an idle `webhunter up` uses.

python -m benchmarks.endurance
"""

import os
import re
import tempfile
import time
from pathlib import Path

from benchmarks import slow_web
from crawler import Client
from tests.support import network
from tests.support.processes import WEBHUNTER, Process, processes_with, wait_for

PAGES = 200_000
IDLE_SECONDS = 30


def cpu_seconds(pids):
    return (
        sum(int(task.read_text().split()[0]) for pid in pids for task in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        / 1e9
    )


def resident_megabytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


if __name__ == "__main__":
    network.enter_hub()
    with tempfile.TemporaryDirectory() as home, slow_web.serving(0):
        up = Process([WEBHUNTER, "up"], Path(home, "log"), {"WEBHUNTER_HOME": home})
        try:
            wait_for(lambda: "Flower started" in up.output)
            time.sleep(5)
            pids = processes_with(f"WEBHUNTER_HOME={home}")
            before = cpu_seconds(pids)
            time.sleep(IDLE_SECONDS)
            print(f"Idle, with Flower: {(cpu_seconds(pids) - before) / IDLE_SECONDS:.2%} of a core", flush=True)

            workers = [int(pid) for pid in re.findall(r'"worker-(\d+)@', Path(home, "stack.log").read_text())]
            seeds = [f"http://127.1.0.{number}:{slow_web.PORT}/" for number in range(1, 5)]
            os.environ["WEBHUNTER_HOME"], marks = home, list(range(PAGES // 8, PAGES + 1, PAGES // 8))
            with (
                Client() as client,
                client.hunt(
                    "zzzqq", seeds, delay=0, per_host=8, max_pages=PAGES, time_limit=900, links_only=True
                ) as run,
            ):
                for update in run.updates():
                    if marks and update.status.requests >= marks[0]:
                        sizes = ", ".join(f"{resident_megabytes(pid):.0f}" for pid in workers)
                        print(
                            f"{marks.pop(0):,} pages, {update.status.seconds:.0f} s: workers hold {sizes} MB",
                            flush=True,
                        )
        finally:
            up.terminate()

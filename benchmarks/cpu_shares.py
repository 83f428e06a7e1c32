"""Where the CPU goes in a whole crawl of the four real sites.

python -m benchmarks.cpu_shares [STRATEGY...]

One thread works the shifts against a real Redis, with a CPU clock round each stage.
"""

import sys
import tempfile
import time
from collections import Counter

from benchmarks import realweb
from crawler import Hunt
from crawler.frontier.jobs import JobStore
from crawler.frontier.work import Frontier
from crawler.jobs.hunt.reader import HuntReader
from crawler.jobs.hunt.steering import Steering
from crawler.runtime.presence import Presence
from crawler.runtime.shift import Worker
from crawler.runtime.visitor import Visitor
from tests.support.processes import Stack

STAGES = {
    "fetch": [(Visitor, "_fetch")],
    "parse": [(HuntReader, "read")],
    "match": [(HuntReader, "_judge")],
    "scoring": [(Steering, "steer")],
    "Redis client": [(Frontier, "commit"), (Frontier, "recall"), (Frontier, "waiting")],
    "other": [(Worker, "work_shift")],
}
spent, running = Counter(), []


def clocked(stage, function):
    """A stage is not charged for the stages inside it."""

    def call(*args, **kwargs):
        started = time.thread_time()
        running.append(stage)
        try:
            return function(*args, **kwargs)
        finally:
            running.pop()
            spent[stage] += (seconds := time.thread_time() - started)
            spent[running[-1] if running else None] -= seconds

    return call


if __name__ == "__main__":
    for stage, methods in STAGES.items():
        for owner, name in methods:
            setattr(owner, name, clocked(stage, getattr(owner, name)))
    columns = [*STAGES, "Redis server"]
    print(f"| Strategy | {' | '.join(columns)} | CPU a request |\n|---|{'--:|' * (len(columns) + 1)}")
    for strategy in sys.argv[1:] or ["bfs", "astar"]:
        with realweb.serving() as web, tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
            spent.clear()
            jobs, worker = (
                JobStore(stack.connection),
                Worker(stack.connection, Presence(stack.connection, "w", 1), False),
            )
            job = jobs.submit(
                Hunt("zzzqq", list(web.seeds.values()), delay=0, strategy=strategy).plan(), attached=False
            )
            while not jobs.status(job).over:
                worker.work_shift(job, "shift")
            server = stack.connection.redis.info("cpu")
            spent["Redis server"] = server["used_cpu_sys"] + server["used_cpu_user"]
            total = sum(spent[column] for column in columns)
            shares = " | ".join(f"{spent[column] / total:.0%}" for column in columns)
            print(f"| {strategy} | {shares} | {1000 * total / jobs.status(job).requests:.2f} ms |", flush=True)

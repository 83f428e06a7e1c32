"""What a round over unchanged pages costs. Statuses come from the server's log.

python -m benchmarks.watch_round
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks import realweb
from tests.support.processes import run


def one_round(web, arguments, home):
    started = time.monotonic()
    done = run("watch", *arguments, "--delay", 0, "--per-host", 8, env={"WEBHUNTER_HOME": home}, timeout=300)
    seconds = time.monotonic() - started
    assert done.returncode == 0 and not done.stdout, done.stdout[:2000] + done.stderr
    return Counter(request.status for site in web.seeds for request in web.requests(site)), seconds


if __name__ == "__main__":
    print("| Watch | Round | 200 | 304 | Other | Whole command | History |\n|---|---|--:|--:|--:|--:|--:|")
    with realweb.serving() as web:
        names = sorted(path.name for path in realweb.ROOTS["postgresql"].glob("*.html"))[:1000]
        watches = {
            f"{len(names):,} seeds": [f"{web.origins['postgresql']}/{name}" for name in names],
            "PostgreSQL manual, `--depth 10`": [web.seeds["postgresql"], "--depth", 10],
        }
        for label, arguments in watches.items():
            with tempfile.TemporaryDirectory() as home:
                for name in ("first", "second"):
                    statuses, seconds = one_round(web, arguments, home)
                    size = sum(path.stat().st_size for path in Path(home, "watches").iterdir()) / 1e6
                    counts = f"{statuses.pop(200, 0):,} | {statuses.pop(304, 0):,} | {statuses.total():,}"
                    print(f"| {label} | {name} | {counts} | {seconds:.1f} s | {size:.1f} MB |")

"""Mirroring beside wget and HTTrack, in turns: the whole command's time, and how many of the site's files it got.

apt-get install wget httrack
python -m benchmarks.mirror_speed [--rounds 3] [NAME...]
"""

import argparse
import os
import subprocess
import tempfile
import time
from statistics import median

from benchmarks import realweb
from tests.support.processes import WEBHUNTER

LATENCY = 0.05
COMMANDS = {
    "wget": "wget -q --no-proxy -r -l inf -k -p",
    "webhunter": f"{WEBHUNTER} mirror --out . --no-external --delay 0 --per-host 8 --quiet",
    # Its own limits on rate are lifted, it has the same 8 connections, and it stays on the seeds' addresses.
    "httrack": "httrack -q -O . -a -%e0 -c8 -%c0 -A0 --disable-security-limits",
}


def one_mirror(web, name, seeds):
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as home:
        started, env = time.monotonic(), {"PATH": os.environ["PATH"], "WEBHUNTER_HOME": home}
        subprocess.run(["timeout", "300", *COMMANDS[name].split(), *seeds], cwd=out, env=env, capture_output=True)
        seconds = time.monotonic() - started
    return seconds, {(site, each.path) for site in web.seeds for each in web.requests(site) if each.status == 200}


def compare(web, case, seeds, names, rounds):
    runs = [[one_mirror(web, name, seeds) for name in names] for _ in range(rounds)]
    every_file = set().union(*(files for _, files in runs[0]))
    baseline = median(each[0][0] for each in runs)
    for name, own in zip(names, zip(*runs, strict=True), strict=True):
        seconds, files = median(seconds for seconds, _ in own), own[0][1]
        print(
            f"| {case} | {name} | {seconds:.1f} s | {baseline / seconds:.2f}× | {len(files):,} of {len(every_file):,} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(COMMANDS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(
        f"| Case | Tool | Time | Speed against {options.names[0]} | Files, of all that any got |\n|---|---|--:|--:|--:|"
    )
    with realweb.serving() as web:
        compare(web, "Four sites", web.seeds.values(), options.names, options.rounds)
        with realweb.with_latency(web.seeds["python"], LATENCY) as seed:
            compare(web, "Python's, 50 ms", [seed], options.names, 1)

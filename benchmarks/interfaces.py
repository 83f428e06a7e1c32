"""Every kind of job through the command line, the Python API and the JSON API, on a small site and a large one.

apt-get install zsh-doc rust-doc
python -m benchmarks.interfaces [small|large]

The command line starts and stops its own stack. The other two use one that is already up, as their users do.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

from benchmarks import realweb
from crawler import Client, search
from crawler.jobs import part_of
from tests.support.processes import WEBHUNTER, Process, wait_for

SITES = {"small": Path("/usr/share/doc/zsh-common/html"), "large": Path("/usr/share/doc/rust-doc/html")}
PACE = {"delay": 0, "per_host": 8, "no_external": True}
QUERY = '"environment variable"'
JOBS = {
    "hunt": {"query": QUERY, "goal": "all"},
    "mirror": {"out": "copy"},
    "check": {},
    "index": {},
    "watch": {"depth": 100},
    "shop": {"query": "Aurora kettle"},
}


def by_command(home, kind, seed, options):
    words = [options["query"]] if "query" in options else []
    for name, value in options.items():
        words += [] if name == "query" else [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
    command = [WEBHUNTER, kind, *words, seed, "--format", "jsonl"]
    told = subprocess.run(
        command, cwd=home, env=os.environ | {"WEBHUNTER_HOME": home}, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    return re.findall(rb"([\d,]+) requests?, [^,]+\(job", told.stderr)[-1].decode()


def by_python(client, kind, seed, options):
    places = {"out": client.home / "copy"} if kind == "mirror" else {}
    for _ in client.run(part_of(kind, "request")(seeds=[seed], **options | places)):
        pass


def by_json(api, kind, seed, options):
    job, cursor = api("POST", "jobs", {"kind": kind, "options": {"seeds": [seed], **options}})["id"], "0"
    wait_for(lambda: api("GET", f"jobs/{job}")["ended"] or time.sleep(0.15), 900)
    while (after := api("GET", f"jobs/{job}/results?limit=1000&cursor={cursor}")["cursor"]) != cursor:
        cursor = after


def timed(act, *arguments):
    started = time.monotonic()
    answer = act(*arguments)
    return f"{time.monotonic() - started:.2f} s", answer


def measure(size, seed, homes):
    console = Process(
        [WEBHUNTER, "serve", "--port", 0, "--allow-private"], Path(homes[2], "log"), {"WEBHUNTER_HOME": homes[2]}
    )
    try:
        printed = wait_for(lambda: re.search(r"(http://\S+)/\?token=(\S+)\n", console.output))

        def api(method, path, body=None):
            answer = requests.request(
                method, f"{printed[1]}/api/{path}", json=body, headers={"Authorization": f"Bearer {printed[2]}"}
            )
            answer.raise_for_status()
            return answer.json()

        with Client(home=homes[1]) as client:
            client.connect(with_workers=True)
            time.sleep(2)
            for kind, options in JOBS.items():
                command, count = timed(by_command, homes[0], kind, seed, options | PACE)
                others = (
                    timed(way, through, kind, seed, options | PACE)[0]
                    for way, through in ((by_python, client), (by_json, api))
                )
                print(f"| {size} | {kind} | {count} | {command} | {' | '.join(others)} |", flush=True)
        database = f"{homes[0]}/indexes/default.sqlite"
        searches = (
            lambda: subprocess.run([WEBHUNTER, "search", QUERY, "--db", database], capture_output=True, check=True),
            lambda: search(QUERY, database),
            lambda: api("GET", f"indexes/default/search?query={QUERY}"),
        )
        print(f"| {size} | search | | {' | '.join(timed(each)[0] for each in searches)} |", flush=True)
    finally:
        console.terminate()


if __name__ == "__main__":
    print("| Site | Job | Requests | Command line | Python API | JSON API |\n|---|---|--:|--:|--:|--:|")
    for size in sys.argv[1:] or SITES:
        with realweb.serving({size: SITES[size]}) as web, tempfile.TemporaryDirectory() as folder:
            measure(size, web.seeds[size], [tempfile.mkdtemp(dir=folder) for _ in range(3)])

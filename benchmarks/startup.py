"""How soon the command answers, and how soon an embedded hunt sends its first request.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from tests.support.processes import WEBHUNTER
from tests.support.site import Site, page

ROUNDS = 9

if __name__ == "__main__":
    site = Site({"/": page("needle")}, address="127.0.0.1")
    commands = {
        "--help": [WEBHUNTER, "--help"],
        "hunt --help": [WEBHUNTER, "hunt", "--help"],
        "jobs list": [WEBHUNTER, "jobs", "list"],
        "hunt": [WEBHUNTER, "hunt", "needle", site.url, "--goal", "1"],
        "Python hunt()": [
            sys.executable,
            "-c",
            f"from crawler import hunt; list(hunt('needle', '{site.url}', goal=1))",
        ],
    }
    print("| Command | First request | Finished |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as home:
        for name, command in commands.items():
            first, whole = [], []
            for _ in range(ROUNDS):
                site.log.clear()
                started = time.monotonic()
                subprocess.run(command, env=os.environ | {"WEBHUNTER_HOME": home}, capture_output=True, check=True)
                whole.append(time.monotonic() - started)
                first += [asked.time - started for asked in site.log[:1]]
            print(f"| `{name}` | {f'{median(first):.2f} s' if first else ''} | {median(whole):.2f} s |")

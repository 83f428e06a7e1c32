"""Whether `--goal all` finds every matching page, and requests no URL twice.

python -m benchmarks.completeness [HUNTS_PER_SITE]

The reference lists in data/hunts.jsonl join all text nodes. Every difference is printed with its text, to be read.
"""

import random
import re
import sys
import tempfile
from collections import Counter

import lxml.html

from benchmarks import realweb
from benchmarks.requests_to_goal import HUNTS
from crawler import Client


def surroundings(file, phrase):
    """The phrase's words in the page, with ¦ between text nodes."""
    if file.suffix != ".html" or not file.is_file():
        return "(not an HTML file)"
    text = " ".join("¦".join(lxml.html.fromstring(file.read_bytes()).itertext()).split())
    found = re.search(".{0,25}" + "[ ¦]+".join(phrase.split()) + ".{0,25}", text, re.IGNORECASE)
    return found[0] if found else ""


if __name__ == "__main__":
    totals = Counter()
    with realweb.serving() as web, tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        for site, seed in web.seeds.items():
            hunts = [hunt for hunt in HUNTS if hunt["site"] == site]
            for hunt in random.Random(0).sample(hunts, int(sys.argv[1]) if sys.argv[1:] else len(hunts)):
                hits = client.hunt(f'"{hunt["phrase"]}"', seed, goal="all", delay=0, per_host=8)
                found, expected = {hit.url.removeprefix(web.origins[site]) for hit in hits}, set(hunt["matches"])
                paths = [request.path for request in web.requests(site)]
                totals.update(hunts=1, expected=len(expected), agreed=len(found & expected))
                totals.update(requests=len(paths), repeated=len(paths) - len(set(paths)))
                for path in sorted(found ^ expected):
                    totals[side := "extra" if path in found else "missing"] += 1
                    print(side, site, path, repr(surroundings(realweb.ROOTS[site] / path[1:], hunt["phrase"])))
    print(dict(totals))

"""A check of the four real sites against a scan of their files on disk, and its cost against a plain crawl's.

python -m benchmarks.check_sites

The scan shares no code with Web Hunter: it uses the standard library's parser and URLs, and a pattern for CSS.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from html.parser import HTMLParser
from statistics import median
from urllib.parse import unquote, urljoin, urlsplit

from benchmarks import realweb
from tests.support.processes import WEBHUNTER

ROUNDS = 3
_CSS_ADDRESS = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))|@import\s+["']([^"']*)""")


def css_addresses(text):
    return ["".join(found).partition("#")[0] for found in _CSS_ADDRESS.findall(re.sub(r"(?s)/\*.*?\*/", "", text))]


class Scan(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.hrefs = set(), []
        self.feed(text)

    def handle_starttag(self, tag, pairs):
        values = {name: value or "" for name, value in reversed(pairs)}
        self.ids |= {values.get("id"), values.get("name") if tag == "a" else None}
        self.hrefs += [values[name] for name in ("href", "src", "data") if name in values]
        self.hrefs += css_addresses(values.get("style", ""))

    def handle_data(self, text):
        self.hrefs += css_addresses(text) if self.cdata_elem == "style" else []


def broken_on_disk(root, seed):
    origin, scans, links, waiting = seed.rpartition("/")[0], {}, set(), [seed]
    while waiting:
        if (url := waiting.pop()) in scans:
            continue
        path = root / unquote(urlsplit(url).path).lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        readable = path.is_file() and path.suffix in (".html", ".css")
        text = path.read_text(errors="replace") if readable else ""
        scans[url] = Scan(text) if readable and path.suffix == ".html" else path.is_file()
        for href in scans[url].hrefs if isinstance(scans[url], Scan) else css_addresses(text):
            # Browsers read a backslash as a slash.
            target, _, fragment = urljoin(url, href.strip().replace("\\", "/")).partition("#")
            if target.startswith(origin + "/"):
                links.add((target, fragment))
                waiting.append(target)

    def is_missing(fragment, scan):
        return isinstance(scan, Scan) and fragment not in ("", "top") and not {fragment, unquote(fragment)} & scan.ids

    dead = {url for url, scan in scans.items() if not scan}
    return set(
        map(unquote, dead | {f"{url}#{fragment}" for url, fragment in links if is_missing(fragment, scans[url])})
    )


def timed(*arguments):
    with tempfile.TemporaryDirectory() as home:
        started, options = time.monotonic(), ["--no-external", "--delay", "0", "--per-host", "8", "--format", "jsonl"]
        done = subprocess.run(
            [WEBHUNTER, *arguments, *options], env=os.environ | {"WEBHUNTER_HOME": home}, capture_output=True
        )
        return time.monotonic() - started, done.stdout


if __name__ == "__main__":
    with realweb.serving() as web:
        seeds = list(web.seeds.values())
        rounds = [(timed("check", *seeds), timed("hunt", "zzzqq", *seeds, "--strategy", "bfs")) for _ in range(ROUNDS)]
    found = {unquote(json.loads(line)["url"]) for line in rounds[0][0][1].splitlines()}
    print("| Site | Broken, by the check | By the scan | Only the check | Only the scan |\n|---|--:|--:|--:|--:|")
    for site, seed in web.seeds.items():
        ours = {url for url in found if url.startswith(web.origins[site])}
        theirs = broken_on_disk(realweb.ROOTS[site], seed)
        print(f"| {site} | {len(ours)} | {len(theirs)} | {sorted(ours - theirs) or 0} | {sorted(theirs - ours) or 0} |")
    check, crawl = (median(each[column][0] for each in rounds) for column in (0, 1))
    print(f"Check {check:.1f} s, plain crawl {crawl:.1f} s: {check / crawl:.2f} times")

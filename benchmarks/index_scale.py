"""Indexing and searching at size: Rust's documentation, and a generated site ten times as large.

apt-get install nginx-light rust-doc
python -m benchmarks.index_scale [rust-doc] [generated] [--keep FOLDER]

With --keep, the site and the indexes stay in that folder, and a later run only searches them.
Rates are pages over the whole command's time. The plain crawl is a breadth-first hunt for a word that no page has.
Queries are drawn from the pages at random, so words come as often as they do in the text, `the` included.
"""

import argparse
import os
import random
import re
import sqlite3
import subprocess
import tempfile
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from benchmarks import realweb
from crawler import Searcher
from tests.support.processes import WEBHUNTER

RUST_DOC = Path("/usr/share/doc/rust-doc/html")
SHAPE = (32, 100, 99)
VOCABULARY = 100_000
WORDS_ON_A_PAGE = 200
QUERIES = 400


def generate(root):
    """Three levels of folders. Each page has Zipf-distributed text, a menu, a link up and three links to anywhere."""
    draw = np.random.default_rng(1)
    words = np.array(
        ["".join(draw.choice(list("abcdefghiklmnoprstuvy"), draw.integers(3, 10))) for _ in range(VOCABULARY)]
    )
    odds = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    menu = "".join(f'<a href="/{number}/">{words[500 + number]}</a> ' for number in range(8))

    def write(path, below):
        text = words[np.searchsorted(odds, draw.random(WORDS_ON_A_PAGE + 3 + len(below)) * odds[-1])].tolist()
        anywhere = ["/{}/{}/{}.html".format(*draw.integers(SHAPE)) for _ in range(3)]
        links = " ".join(f'<a href="{href}">{text.pop()}</a>' for href in [*below, *anywhere])
        title = " ".join(text[:4])
        path.parent.mkdir(parents=True, exist_ok=True)
        body = f'<div>{menu}</div><h1>{title}</h1><p>{" ".join(text[4:])}<p>{links} <a href="./">up</a>'
        path.write_text(f"<title>{title}</title>{body}")

    write(root / "index.html", [f"{top}/" for top in range(SHAPE[0])])
    for top in range(SHAPE[0]):
        write(root / f"{top}/index.html", [f"{middle}/" for middle in range(SHAPE[1])])
        for middle in range(SHAPE[1]):
            write(root / f"{top}/{middle}/index.html", [f"{leaf}.html" for leaf in range(SHAPE[2])])
            for leaf in range(SHAPE[2]):
                write(root / f"{top}/{middle}/{leaf}.html", [])


def crawl(web, site, command, seeds):
    """Pages a second, and the megabytes that the command, which holds the keeper, had at each quarter and at most."""
    with tempfile.TemporaryDirectory() as home:
        options = ["--seeds", seeds, "--delay", "0", "--per-host", "8", "--quiet", "--time-limit", "1h"]
        started, sizes = time.monotonic(), []
        env = os.environ | {"WEBHUNTER_HOME": home}
        with subprocess.Popen([WEBHUNTER, *command, *options], env=env, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(TypeError):
                    sizes.append(
                        int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) >> 10
                    )
                time.sleep(0.2)
        seconds = time.monotonic() - started
        assert process.returncode in (0, 1), f"{command[0]} failed"
    pages = sum(request.status == 200 for request in web.requests(site))
    return pages / seconds, [max(quarter) for quarter in np.array_split(sizes, 4)]


def build(site, folder, db):
    root = RUST_DOC if site == "rust-doc" else folder / site
    if site == "generated" and not root.exists():
        generate(root)
    with realweb.serving({site: root}) as web:
        # Many of Rust's pages are stubs at former addresses, to which nothing links.
        paths = [path.relative_to(root) for path in root.rglob("*.html")] if site == "rust-doc" else []
        (seeds := folder / "seeds.txt").write_text(
            "\n".join([web.seeds[site], *(f"{web.origins[site]}/{path}" for path in paths)])
        )
        rate, memory = crawl(web, site, ["index", "--db", db], seeds)
        print(f"  index: {rate:,.0f} pages/s; peak MB in each quarter: {', '.join(map(str, memory))}", flush=True)
        plain, _ = crawl(web, site, ["hunt", "zzzqq", "--strategy", "bfs"], seeds)
        print(f"  plain crawl: {plain:,.0f} pages/s; indexing runs at {rate / plain:.2f} of it", flush=True)


def drawn_queries(db):
    """By kind. A path's first two words are from the index pages of two folders above the page with the third."""
    draw = random.Random(1)
    with closing(sqlite3.connect(db)) as database:
        pages = dict(database.execute("SELECT url, id FROM urls JOIN pages USING (id) WHERE digest ORDER BY url"))

        def words(url):
            (packed,) = database.execute("SELECT text FROM texts WHERE id = ?", [pages[url]]).fetchone()
            return [word for word in zlib.decompress(packed).decode().lower().split() if word.isalpha()] or ["the"]

        def above(url, levels):
            folder = url.rsplit("/", levels)[0]
            return next((each for each in (f"{folder}/index.html", f"{folder}/") if each in pages), url)

        kinds = {"1 to 3 words": [], "two-word phrase": [], "three-step path": []}
        for url in draw.sample(list(pages), QUERIES):
            text = words(url)
            start = draw.randrange(len(text))
            kinds["1 to 3 words"].append(" ".join(draw.choices(text, k=draw.randint(1, 3))))
            kinds["two-word phrase"].append('"{}"'.format(" ".join(text[start : start + 2])))
            kinds["three-step path"].append(
                " > ".join(draw.choice(words(each)) for each in (above(url, 2), above(url, 1), url))
            )
    return kinds


def milliseconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def graph_growth(db):
    """The bytes of the classed graph and its arrays, over those of the bare links at 4 bytes each."""
    query = """SELECT (SELECT total(length(counts) + length(targets)) FROM graph)
        + (SELECT total(length(data)) FROM arrays), (SELECT total(length(targets)) FROM links)"""
    with closing(sqlite3.connect(db)) as database:
        classed, bare = database.execute(query).fetchone()
    return classed / bare


def measure(db):
    with Searcher(db) as searcher:
        info = searcher.info()
        print(f"  {info.pages:,} distinct pages, {info.links:,} links, {info.bytes / 1e6:,.0f} MB")
        print(f"  the concept graph takes {graph_growth(db):.2f} times the room of the link graph")
        for kind, queries in drawn_queries(db).items():
            times = [milliseconds(searcher.search, query) for query in queries]
            commands = [
                milliseconds(subprocess.run, [WEBHUNTER, "search", query, "--db", db], capture_output=True)
                for query in queries[:20]
            ]
            print(
                f"  {kind}: median {median(times):.1f} ms, p95 {quantiles(times, n=20)[-1]:.1f} ms;"
                f" the command: median {median(commands):.0f} ms, slowest of 20 {max(commands):.0f} ms",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=["rust-doc", "generated"])
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)  # nginx reads it as another user.
        for site in options.sites:
            print(site, flush=True)
            if not (db := folder / f"{site}.sqlite").exists():
                build(site, folder, db)
            measure(db)

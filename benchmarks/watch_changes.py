"""Missed changes and false alerts on real pages that a script edits, with urlwatch beside Web Hunter.

python -m benchmarks.watch_changes [--pages 240] [--rounds 3] [--seed 1]

urlwatch is installed into .venv-urlwatch on first use.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import realweb
from benchmarks.watch_edits import SEEN, UNSEEN, WORD, places
from tests.support.processes import ROOT, run

URLWATCH = ROOT / ".venv-urlwatch/bin/urlwatch"
FILTERS = {
    "urlwatch, no filter": [],
    "urlwatch, `html2text`": ["html2text"],
    "urlwatch, `html2text: bs4`": [{"html2text": "bs4"}],
    "urlwatch, filters written for these edits": [
        {"css": {"selector": "body", "exclude": "script, style, [hidden], [style*='display: none']"}},
        {"html2text": "bs4"},
        {"re.sub": r"\s+"},
    ],
}


def install_urlwatch():
    if not URLWATCH.exists():
        uv, pins = Path(sys.executable).with_name("uv"), Path(__file__).parent / "rivals/urlwatch.txt"
        subprocess.run([uv, "venv", "-q", "--clear", "-p", sys.executable, URLWATCH.parents[1]], check=True)
        subprocess.run([uv, "pip", "install", "-q", "-p", URLWATCH.with_name("python"), "-r", pins], check=True)


def real_pages(count, chance):
    """As many from each site, by chance, of those that have a paragraph to edit."""
    pages = {}
    for position, (site, root) in enumerate(realweb.ROOTS.items(), 1):
        files = sorted(root.rglob("*.html"))
        chance.shuffle(files)
        while len(pages) < count * position // len(realweb.ROOTS):
            markup = files.pop().read_bytes().decode("latin-1")
            if places(markup, WORD):
                pages[f"{site}-{len(pages)}.html"] = markup
    return pages


def edited(markup, chance):
    """Half of the pages get an edit that shows. Every page gets one that does not."""
    names = []
    for edits in [SEEN, UNSEEN][chance.randrange(2) :]:
        for name in chance.sample(list(edits), len(edits)):
            if (after := edits[name](markup, chance)) is not None:
                markup = after
                names.append(name)
                break
    return names[0], markup


def with_webhunter(urls, folder):
    options = ("--delay", 0, "--per-host", 8, "--format", "jsonl")
    done = run("watch", *urls, *options, env={"WEBHUNTER_HOME": str(folder)}, timeout=300)
    assert done.returncode == 0 and "Not compared" not in done.stderr, done.stderr
    return {json.loads(line)["url"] for line in done.stdout.splitlines()}


def with_urlwatch(urls, folder, filters):
    folder.mkdir(exist_ok=True)
    (folder / "urls.yaml").write_text("\n---\n".join(json.dumps({"url": url, "filter": filters}) for url in urls))
    files = [f"--{name}={folder}/{name}.{end}" for name, end in (("urls", "yaml"), ("config", "yaml"), ("cache", "db"))]
    env = os.environ | {"HOME": str(folder), "no_proxy": "*"}
    done = subprocess.run([URLWATCH, *files], env=env, capture_output=True, text=True, timeout=600, check=True)
    assert not re.search(r"^ERROR: http", done.stdout, re.MULTILINE), done.stdout[:2000]
    return set(re.findall(r"^CHANGED: (\S+)", done.stdout, re.MULTILINE))


def measure(count, rounds, seed):
    chance = random.Random(seed)
    pages, made, wrong = real_pages(count, chance), Counter(), defaultdict(Counter)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (root := folder / "site").mkdir()
        with realweb.serving({"copy": root}) as web:
            urls = {page: f"{web.origins['copy']}/{page}" for page in pages}
            for number in range(rounds + 1):
                edits = {}
                for page in pages:
                    if number:
                        edits[urls[page]], pages[page] = edited(pages[page], chance)
                    (root / page).write_bytes(pages[page].encode("latin-1"))
                    os.utime(root / page, (time.time() - 3600 * (rounds + 1 - number),) * 2)
                made.update(edits.values())
                alerts = {"Web Hunter, defaults": with_webhunter(urls.values(), folder / "home")}
                for position, (tool, filters) in enumerate(FILTERS.items()):
                    alerts[tool] = with_urlwatch(urls.values(), folder / f"urlwatch-{position}", filters)
                for tool, alerted in alerts.items():
                    assert number or not alerted, f"{tool} raised an alert on its first run"
                    wrong[tool].update(edit for url, edit in edits.items() if (url in alerted) != (edit in SEEN))
    return made, wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=240)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    install_urlwatch()
    made, wrong = measure(options.pages, options.rounds, options.seed)
    seen, unseen = (sum(made[name] for name in edits) for edits in (SEEN, UNSEEN))
    print(f"| Tool | Missed, of {seen} | False alerts, of {unseen} |\n|---|--:|--:|")
    for tool, errors in wrong.items():
        print(f"| {tool} | {sum(errors[name] for name in SEEN)} | {sum(errors[name] for name in UNSEEN)} |")
    for tool, errors in wrong.items():
        print(
            f"\n{tool}: " + (", ".join(f"{name} {n}/{made[name]}" for name, n in errors.most_common()) or "no errors")
        )

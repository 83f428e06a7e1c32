"""Measures a network: requests against shark-search's, and CPU time."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.training.hunts import KINDS, Hunt, hunts_on
from benchmarks.training.replay import Replay
from benchmarks.training.sites import ORIGIN, Site, is_html
from benchmarks.training.snapshot import cached
from crawler.guidance.estimate.network import Network

HUNTS_OF_EACH_KIND = 12


class Result(NamedTuple):
    site: str
    kind: str
    requests: int
    shark: int


def against_shark(site: Site, network: Network) -> list[Result]:
    phrases = [hunt for hunt in hunts_on(site) if hunt.form == "phrase"]
    hunts = [hunt for kind in KINDS for hunt in [each for each in phrases if each.kind == kind][:HUNTS_OF_EACH_KIND]]
    # Shark is spared the links that are not HTML, which can only cost it requests.
    shark = cached(f"shark-{site.name}", lambda: [len(Replay(site, hunt, "shark", is_html).run()) for hunt in hunts])
    return [
        Result(site.name, hunt.kind, len(Replay(site, hunt, network=network).run()), rival)
        for hunt, rival in zip(hunts, shark, strict=True)
    ]


def from_file(file: Path, site: Site) -> list[Result]:
    """Each line is a hunt in JSON: site, kind, phrase, goal, the paths that match, and the requests of `rivals`."""
    results = []
    for task in map(json.loads, file.read_text().splitlines()):
        if task["site"] == site.name:
            matches = frozenset(ORIGIN + path for path in task["matches"])
            hunt = Hunt(site.name, task["kind"], "phrase", f'"{task["phrase"]}"', task["goal"], matches)
            results.append(Result(site.name, hunt.kind, len(Replay(site, hunt).run()), task["rivals"]["shark"]))
    return results


def table(results: Sequence[Result]) -> str:
    """Geometric means, in Markdown."""
    rows: dict[str, list[Result]] = defaultdict(list)
    for label in (lambda result: result.site, lambda result: result.kind, lambda result: "all"):
        for result in results:
            rows[label(result)].append(result)
    lines = ["| | Hunts | Requests | Shark | Ratio |", "|---|---|---|---|---|"]
    for name, group in rows.items():
        ours, shark = geometric_mean(each.requests for each in group), geometric_mean(each.shark for each in group)
        lines.append(f"| {name} | {len(group)} | {ours:.1f} | {shark:.1f} | {shark / ours:.2f} |")
    return "\n".join(lines)


def ranking_cost(sites: Iterable[Site], query: str) -> float:
    """The CPU seconds that a page spends in Navigator.rank when whole sites are crawled and nothing matches."""
    seconds = []
    for site in sites:
        replay = Replay(site, Hunt(site.name, "crawl", "phrase", query, 1, frozenset()))

        def timed(scene, links, memory, rank=replay.navigator.rank):
            # The engine's matcher has made this by the time the links are ranked.
            _ = scene.page.joined
            start = time.process_time()
            ranking = rank(scene, links, memory)
            seconds.append(time.process_time() - start)
            return ranking

        replay.navigator.rank = timed
        replay.run(limit=1 << 30)
    return sum(seconds) / len(seconds)

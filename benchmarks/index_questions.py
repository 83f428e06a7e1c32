"""How often the right page is in the top 5 for a path query, and for the same words in one plain query.

python -m benchmarks.index_questions [--hunts]

The questions in data/path_questions.jsonl are model-labelled, and were written before any was searched for.
With --hunts, each is also hunted live, counting the requests until an answer has been fetched and given as a hit.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import realweb
from crawler import Client, Searcher
from crawler.guidance.query import stages
from crawler.web.urls import path_of

QUESTIONS = [
    json.loads(line) for line in (Path(__file__).parent / "data/path_questions.jsonl").read_text().splitlines()
]


def same_words(path):
    return " ".join(stage.text for stage in stages(path))


def rank(searcher, query, question, origin):
    found = [path_of(hit.url) for hit in searcher.search(query, site=origin, limit=1000)]
    return next((place for place, path in enumerate(found, 1) if path in question["answers"]), None)


def searches(searcher, web):
    print("| Query | First | Top 5 | Found at all |\n|---|--:|--:|--:|")
    for name, written in (("Path", str), ("Same words, plain", same_words)):
        ranks = [rank(searcher, written(each["path"]), each, web.origins[each["site"]]) for each in QUESTIONS]
        counts = (sum(place is not None and place <= top for place in ranks) for top in (1, 5, 1000))
        print(f"| {name} |", *(f"{count} of {len(ranks)} |" for count in counts))


def requests_to_answer(client, question, web, strategy):
    options = {"goal": 1000, "strategy": strategy, "delay": 0.004}
    with client.hunt(question["path"], web.seeds[question["site"]], **options) as run:
        return next((hit.requests for hit in run if path_of(hit.url) in question["answers"]), None)


def hunts(client, web):
    print("\n| Live hunt | Answered | Median requests | Geometric mean |\n|---|--:|--:|--:|")
    for strategy in ("astar", "bfs"):
        counts = list(filter(None, (requests_to_answer(client, each, web, strategy) for each in QUESTIONS)))
        print(f"| {strategy} | {len(counts)} | {median(counts):.0f} | {geometric_mean(counts):.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hunts", action="store_true")
    options = parser.parse_args()
    with realweb.serving() as web, tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        list(client.index(list(web.seeds.values()), delay=0, per_host=8))
        with Searcher(home=home) as searcher:
            searches(searcher, web)
        if options.hunts:
            hunts(client, web)

"""`--about` beside keyword hunts, on paraphrased questions. The questions, keywords and answers are model-labelled.

python -m benchmarks.meaning
"""

import json
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import realweb
from crawler import Client

BUDGET = 60
QUESTIONS = [json.loads(line) for line in (Path(__file__).parent / "data/questions.jsonl").read_text().splitlines()]
WAYS = {
    "`--about` the question": lambda asked: {"about": asked["question"]},
    "all the keywords": lambda asked: {"query": asked["keywords"]},
    "any of the keywords": lambda asked: {"query": " OR ".join(asked["keywords"].split())},
}

if __name__ == "__main__":
    print("| Hunt | An answer is first | In the top 5 | Among the hits | Hits | Requests | Seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with realweb.serving() as web, tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        for name, way in WAYS.items():
            ranks, statuses = [], []
            for asked in QUESTIONS:
                run = client.hunt(seeds=web.seeds[asked["site"]], delay=0, max_pages=BUDGET, **way(asked))
                paths = [
                    hit.url.removeprefix(web.origins[asked["site"]]) for hit in sorted(run, key=lambda hit: -hit.score)
                ]
                ranks += [rank for rank, path in enumerate(paths, 1) if path in asked["answers"]][:1]
                statuses.append(run.status)
            found = " | ".join(f"{sum(rank <= top for rank in ranks)} of {len(QUESTIONS)}" for top in (1, 5, 10))
            means = (
                mean(getattr(status, field) for status in statuses) for field in ("results", "requests", "seconds")
            )
            print(f"| {name} | {found} | {' | '.join(f'{each:.1f}' for each in means)} |", flush=True)

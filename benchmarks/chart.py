"""Draws the README's chart from the table of requests to goal in docs/benchmarks.md.

python -m benchmarks.chart
"""

import re

from tests.support.processes import ROOT

BARS = {
    "rival: bfs": "Breadth-first",
    "rival: url_keywords": "URL keywords",
    "rival: anchor_overlap": "Anchor overlap",
    "rival: shark": "Shark-search",
    "astar": "Web Hunter, links only",
    "seeders": "Web Hunter",
}
LEFT, WIDTH, ROW = 180, 400, 30

if __name__ == "__main__":
    table = (ROOT / "docs/benchmarks.md").read_text().partition("## Requests to goal")[2]
    values = {row: float(re.search(rf"^\| {row} \| ([\d.]+)", table, re.MULTILINE)[1]) for row in BARS}
    shapes = []
    for number, (row, label) in enumerate(BARS.items()):
        top, length = 44 + ROW * number, WIDTH * values[row] / max(values.values())
        colour = "#9aa3ad" if row.startswith("rival") else "#0a8f68"
        shapes += [
            f'<text x="{LEFT - 10}" y="{top + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="20" rx="3" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8:.0f}" y="{top + 15}">{values[row]:.0f}</text>',
        ]
    (ROOT / "docs/requests-to-goal.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{54 + ROW * len(BARS)}" fill="#24292f" '
        'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" rx="6" fill="#fff"/>\n'
        '<text x="16" y="26" font-weight="bold">Requests to reach the goal (fewer is better)</text>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )

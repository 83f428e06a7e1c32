"""A hunt as one self-contained HTML page: its hits, hits against requests, and the search tree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from crawler.frontier.records import JobStatus, PageRecord
from crawler.jobs.hunt.request import Hit
from crawler.jobs.reports import render_report

MAX_HITS = 1000
MAX_OTHER_PAGES = 5000
_MAX_INDENT = 24
_CHART_WIDTH, _CHART_HEIGHT = 640, 180


def render(status: JobStatus, hits: Sequence[Hit], pages: Iterable[PageRecord]) -> str:
    listed = hits[:MAX_HITS]
    on_a_path = {step.url for hit in listed for step in hit.path}
    shown = [page for page in pages if page.number <= MAX_OTHER_PAGES or page.url in on_a_path]
    return render_report(
        status,
        hits=listed,
        hit_pages={hit.number for hit in hits},
        on_a_path=on_a_path,
        tree=list(_in_tree_order(shown)),
        steps=_chart_steps(hits, status.requests),
        width=_CHART_WIDTH,
        height=_CHART_HEIGHT,
    )


def _in_tree_order(pages: Sequence[PageRecord]) -> Iterator[tuple[int, PageRecord]]:
    numbers = {page.number for page in pages}
    children: dict[int, list[PageRecord]] = defaultdict(list)
    for page in reversed(pages):
        children[page.parent if page.parent in numbers else 0].append(page)
    stack = [(0, page) for page in children[0]]
    while stack:
        indent, page = stack.pop()
        yield min(indent, _MAX_INDENT), page
        stack += [(indent + 1, child) for child in children[page.number]]


def _chart_steps(hits: Sequence[Hit], requests: int) -> str:
    """An SVG path that rises by one step at each hit."""
    across, up = _CHART_WIDTH / max(requests, *(hit.requests for hit in hits), 1, 1), _CHART_HEIGHT / max(len(hits), 1)
    rises = (f"H{hit.requests * across:.1f}V{_CHART_HEIGHT - count * up:.1f}" for count, hit in enumerate(hits, 1))
    return f"M0 {_CHART_HEIGHT}{''.join(rises)}H{_CHART_WIDTH}"

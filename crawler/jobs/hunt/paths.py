"""A worker's part in a hunt for a path: which steps a page answers, and which of its links may lead on.

Only the keeper sees the whole graph, so only it says what is a hit. What is reckoned here, from one page and the best
route known to it, merely orders the frontier.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from crawler.corpus.atlas import folder_of, is_index_page
from crawler.guidance.matching import Matcher
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.index.outline import Outline, outline_of
from crawler.jobs.visit import Visit
from crawler.web.links import Link
from crawler.web.outcomes import Outcome
from crawler.web.page import Page
from crawler.web.robots import Directives

# A link's credit, in tenths. The frontier keeps the highest that a link has been given, so when its turn comes the
# credit also tells how far the best route to it has got.
_FOR_A_STEP = 30
_FOR_A_SIDE_LINK_LEFT = 5


class Sighting(msgspec.Struct, array_like=True):
    outline: Outline
    scores: list[float | None]
    """For each step; None if the page does not match it."""
    hit: dict[str, Any] | None


class PathScout:
    def __init__(self, hunt: Hunt) -> None:
        self._stages, self._side = hunt.stages(), not hunt.no_side
        self._matchers = [Matcher(stage.text, hunt.ignore_case) for stage in self._stages[:-1]]

    def report(
        self, visit: Visit, page: Page, links: Sequence[Link], asked: Directives, hit: dict[str, Any] | None
    ) -> Sighting:
        """`hit` is what the page gives if it matches the last step."""
        scores = [None if asked.noindex else _score(visit, page, matcher) for matcher in self._matchers]
        outline = outline_of(visit, page, () if asked.nofollow else links, asked.noindex)
        visit.send(sighting := Sighting(outline, [*scores, hit["score"] if hit else None], hit))
        return sighting

    def credits(self, url: str, sighting: Sighting, credit: float, links: Sequence[Link]) -> dict[str, float]:
        """For the open links of the page at `url`, which was reached with `credit`."""
        reached, rest = divmod(round(10 * credit), _FOR_A_STEP)
        side_left = rest > 0
        while reached < len(self._stages) - 1 and sighting.scores[reached] is not None:
            reached += 1
        if reached and sighting.scores[reached - 1] is not None:
            side_left = self._side
        onward = self._onward(url, sighting.outline, links, reached, side_left)
        return {link.url: (_FOR_A_STEP * kept + _FOR_A_SIDE_LINK_LEFT * spare) / 10 for link, kept, spare in onward}

    def _onward(
        self, url: str, outline: Outline, links: Sequence[Link], reached: int, side_left: bool
    ) -> Iterator[tuple[Link, int, bool]]:
        """Each link, with the steps that a route keeps along it, and whether it may still take a side link."""
        here, heads_folder = folder_of(url), is_index_page(url) or bool(outline.up)
        for link in links:
            there = folder_of(link.url)
            back = link.url == outline.up or (is_index_page(link.url) if there == here else here.startswith(there))
            down = not back and (heads_folder if there == here else there.startswith(here))
            if not reached or self._stages[reached].within or down:
                yield link, reached, side_left
            else:
                yield link, reached if side_left and not back else 0, False


def _score(visit: Visit, page: Page, matcher: Matcher) -> float | None:
    try:
        match = matcher.match(page)
    except TimeoutError:
        visit.record.outcome = Outcome.REGEX_TIMED_OUT
        return None
    return match.score if match else None

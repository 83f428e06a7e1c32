"""A running hunt's waiting links, from outside a worker: why each stands where it does, and a new order for them."""

from collections.abc import Sequence
from itertools import groupby

from crawler.frontier.helm import QueuedLink
from crawler.frontier.records import Report
from crawler.guidance.scene import Scene
from crawler.jobs.hunt.request import Hunt
from crawler.jobs.hunt.steering import Steering
from crawler.web.links import Link
from crawler.web.page import Page


class Review:
    def __init__(self, hunt: Hunt) -> None:
        self._steering = Steering(hunt, hunt.guide(), ())

    def reasons(self, link: QueuedLink, lessons: bytes) -> tuple[str, ...]:
        return self._steering.reasons(bytes.fromhex(link.note), lessons)[1] if link.note else ()

    def reorder(self, waiting: Sequence[QueuedLink], lessons: bytes) -> Report:
        """Each link is seen afresh by its anchor and address alone, as a sitemap would show it."""
        report = Report("")
        movable = sorted((link for link in waiting if not link.pinned), key=_route)
        for (depth, cost, carry), group in groupby(movable, _route):
            queued = list(group)
            links = [Link(link.url, anchor=link.anchor) for link in queued]
            scene = Scene(Page.from_text(links[0].url, ""), links, False, 0, depth - 1, cost, carry, (), b"")
            ranking = self._steering.rank_again(scene, [bytes.fromhex(link.note) for link in queued], lessons)
            for position, (link, priority) in enumerate(zip(queued, ranking.priorities, strict=True)):
                if priority is not None:
                    report.revise(
                        link.host, link.fingerprint, priority, ranking.notes[position] if ranking.notes else b""
                    )
        return report


def _route(link: QueuedLink) -> tuple[int, float, float]:
    return link.depth, link.cost, link.carry

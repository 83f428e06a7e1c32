"""What a link scorer is told about the page in hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from crawler.web.links import Link
from crawler.web.page import Page


@dataclass(frozen=True, slots=True)
class Scene:
    page: Page
    links: Sequence[Link]
    """Every link on the page, fetched or not, in scope or not."""
    matched: bool
    number: int
    """How many pages the job finished before this one."""
    depth: int
    cost: float
    """Of the path from the seed to here, and one more hop."""
    carry: float
    """What the strategy handed down from the parent page."""
    anchors: Sequence[str]
    """The anchor texts of the last few links on the path, oldest first."""
    evidence: bytes
    """What was pooled about this page before it was fetched; empty if nothing was."""

"""Presets for how wide a hunt goes. None of them touches the delay or the connections to a host."""

from typing import Literal, NamedTuple

Temperament = Literal["casual", "moderate", "aggressive", "escalating"]
DRY_PAGES_PER_STEP = 20


class Effort(NamedTuple):
    breadth: int | None
    """How many of each page's best links are followed."""
    parallel: int
    """How many requests may be under way at once, over all hosts."""


_EFFORTS = {"casual": Effort(10, 2), "moderate": Effort(50, 8), "aggressive": Effort(None, 256)}


def effort(temperament: Temperament, dry_for: int = 0) -> Effort:
    if temperament != "escalating":
        return _EFFORTS[temperament]
    steps = list(_EFFORTS.values())
    return steps[min(dry_for // DRY_PAGES_PER_STEP, len(steps) - 1)]

"""The kinds of job. Each is a package: a `request` for its callers, a `reader` for workers, and perhaps a `keeper`."""

import threading
from importlib import import_module
from typing import Any, Literal

KINDS = ("hunt", "mirror", "check", "index", "watch", "shop")
# Two threads that import parts of one package at once, as with rapidfuzz, can each be handed the other's half.
_importing = threading.RLock()


def part_of(kind: str, part: Literal["request", "reader", "keeper"]) -> Any:
    """The class that plays this part for a kind of job."""
    with _importing:
        return getattr(import_module(f"crawler.jobs.{kind}.{part}"), part.upper())

"""The kinds of job. Each is a package: a `request` for its callers, a `reader` for workers, and perhaps a `keeper`."""

from importlib import import_module
from typing import Any, Literal

KINDS = ("hunt", "mirror", "check", "index", "watch", "shop")


def part_of(kind: str, part: Literal["request", "reader", "keeper"]) -> Any:
    """The class that plays this part for a kind of job."""
    return getattr(import_module(f"crawler.jobs.{kind}.{part}"), part.upper())

"""Work that is redone as a crawl grows, and must not grow to crowd it out."""

import time
from collections.abc import Callable


class Pacer:
    def __init__(self, share: float) -> None:
        """`share` is the part of the time that the work may take."""
        self._share, self._due = share, 0.0

    def run(self, work: Callable[[], object]) -> None:
        """Does the work, unless it was done too lately."""
        if (began := time.monotonic()) >= self._due:
            work()
            self._due = began + (time.monotonic() - began) / self._share

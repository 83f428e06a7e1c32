"""What an address in a page or a style sheet is there for."""

from collections.abc import Callable
from enum import IntEnum


class Use(IntEnum):
    LINK = 0
    NOFOLLOW = 1
    """A link that its page does not vouch for, or a <link> of a kind that is not known."""
    ASSET = 2
    """Needed to display the page: a style sheet, a script, a font, a frame, a video."""
    IMAGE = 3
    SERVICE = 4
    """Not a document to fetch: a form's action, a preconnect hint, a pingback address."""

    @property
    def is_needed(self) -> bool:
        return self in (Use.ASSET, Use.IMAGE)


Replace = Callable[[str, Use, int], str]
"""Is given an address as written, its use, and the lines before it in its text. Returns what to write instead."""

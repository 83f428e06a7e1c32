"""What a worker sends for each page or style sheet."""

from msgspec import Struct


class Places(Struct, array_like=True):
    """What a page offers to the links that lead to it."""

    ids: set[str]
    is_html: bool
    has_scripts: bool
    refreshes: bool
    says_not_found: bool


class Reading(Struct, array_like=True):
    places: Places
    links: dict[str, set[str]]
    """The fragments wanted of each URL. Empty for a page that is checked but not crawled."""
    malformed: set[str]
    content_type: str
    body: bytes
    """Packed. Lines and anchor texts are worked out from it, only for the links that have a problem."""
    starts: dict[str, list[int]] = {}
    """Where the tags that refer to each URL start. Under "" are the base and those with a malformed address."""

"""What a worker tells the keeper of one page."""

import msgspec


class Reading(msgspec.Struct, omit_defaults=True):
    title: str = ""
    text: bytes = b""
    """Compressed, as it is stored."""
    digest: str = ""
    shape: str = ""
    """Under `any_order`, a digest that moving blocks about leaves the same."""
    matches: bool = False
    problem: str = ""
    """Why the page has no text to compare."""
    validators: str = ""
    links: list[str] | None = None
    """Those that may be followed; None if only the seeds are watched."""

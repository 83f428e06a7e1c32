"""What a worker sends for each file."""

from msgspec import Struct

from crawler.web.references import Edit
from crawler.web.uses import Use

# What pages need goes before further pages. What that needs in turn counts down from here, to a limit.
NEEDED = -1
MAX_NESTING = 16


class Rendering(Struct, array_like=True):
    """How a page's or a sheet's addresses were rewritten."""

    own_file: str
    links: list[tuple[str, Use]]
    files: list[str]
    """For each link, the file that it now leads to; empty for the live address."""


class Download(Struct, omit_defaults=True):
    content_type: str = ""
    media_type: str = ""
    validators: str = ""
    body: bytes = b""
    """Packed, for a page or a sheet. For a long file, what follows its chunks."""
    attempt: str = ""
    passed_on: int = 0
    rendering: Rendering | None = None
    """Made on the guess that every link gets its natural name. The keeper does it again where that was wrong."""
    edits: list[Edit] = []
    headers: list[tuple[str, str]] = []
    """For the archive."""

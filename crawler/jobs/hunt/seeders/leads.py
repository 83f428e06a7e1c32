"""What a seeder gives back."""

from enum import StrEnum
from typing import NamedTuple
from urllib.parse import urlencode


class Source(StrEnum):
    """The roles of the URLs that are read for leads. None of them can be a hit."""

    SPHINX = "sphinx-index"
    SPHINX_FOLDERS = "sphinx-folders-index"
    MKDOCS = "mkdocs-index"
    OPENSEARCH = "opensearch"
    SEARCH = "site-search"
    SITEMAP = "sitemap"
    FEED = "feed"
    LLMS = "llms.txt"
    SEARXNG = "searxng"


# How much a source's word lowers a link's heuristic, which is a logarithm of requests.
NAMED_IN_TITLE = 9.0
HOLDS_THE_WORDS = 4.0
LIKELY = 2.5


class Lead(NamedTuple):
    url: str
    anchor: str = ""
    credit: float = 0.0
    source: Source | None = None
    """Set when the URL is itself to be read for leads."""


def searxng_url(address: str, words: str, page: int) -> str:
    query = urlencode({"q": words, "format": "json", "pageno": page})
    return f"{address.rstrip('/').removesuffix('/search')}/search?{query}"

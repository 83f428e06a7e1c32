"""Hunting files by type. A file without text is judged by its name and the text of the link to it."""

import mimetypes
import re
from collections.abc import Sequence
from urllib.parse import unquote

from crawler.guidance.matching import Matcher
from crawler.jobs.hunt.seeders.leads import LIKELY, NAMED_IN_TITLE
from crawler.web.documents import may_have_text
from crawler.web.links import Link
from crawler.web.page import Page
from crawler.web.urls import extension_of, path_of, resolve


def file_name(url: str) -> str:
    return unquote(path_of(url).rpartition("/")[2])


def label(url: str, anchor: str) -> str:
    return f"{anchor} {re.sub(r'[-_.+]', ' ', file_name(url))}".strip()


class FileTypes:
    def __init__(self, extensions: Sequence[str], matcher: Matcher) -> None:
        self._matcher = matcher
        self._media_types = {media for name in extensions if (media := mimetypes.guess_type(f"x.{name}")[0])}
        self._media_types.discard("application/octet-stream")
        # jpg stands for jpeg too, but txt does not stand for everything that is served as plain text.
        synonyms = (mimetypes.guess_all_extensions(media) for media in self._media_types - {"text/plain"})
        self._extensions = {*extensions, *(dotted[1:] for known in synonyms for dotted in known)}

    def names(self, url: str) -> bool:
        return extension_of(url) in self._extensions

    def covers(self, url: str, media_type: str) -> bool:
        """A page at a file's address is an error page or a viewer, not the file."""
        by_name = self.names(url) and media_type != "text/html"
        return by_name or (media_type in self._media_types and (media_type != "text/plain" or not extension_of(url)))

    def embedded_in(self, page: Page) -> list[Link]:
        elements = page.root.iter("img", "source", "video", "audio", "embed", "object")
        sources = ((element, element.get("src") or element.get("data")) for element in elements)
        resolved = ((element, resolve(page.base, source)) for element, source in sources if source)
        return [Link(url, [element]) for element, url in resolved if url and self.names(url)]

    def could_match(self, link: Link) -> bool:
        return may_have_text(link.url) or not self.names(link.url) or self._label_matches(link)

    def appraise(self, links: Sequence[Link]) -> dict[str, float]:
        files = (link for link in links if self.names(link.url))
        return {link.url: NAMED_IN_TITLE if self._label_matches(link) else LIKELY for link in files}

    def _label_matches(self, link: Link) -> bool:
        return self._matcher.match_text(label(link.url, link.anchor)) is not None

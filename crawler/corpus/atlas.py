"""The pages of a crawl and the links between them, as they were read. Each URL has a number that never changes."""

import json
import re
import sqlite3
import zlib
from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from crawler.web.urls import canonical, directory_of

if TYPE_CHECKING:
    from crawler.jobs.index.outline import Outline

_INDEX_NAME = re.compile(r"(?:(?:index|default)(?:\.[a-z]{2}(?:-[a-z]+)?)?(?:\.[a-z0-9]{2,5})?)?", re.IGNORECASE)
_REMEMBERED_URLS = 100_000


def is_index_page(url: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(url, len(directory_of(url))))


def folder_of(url: str) -> str:
    return directory_of(url).partition("://")[2]


class Atlas:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._numbers: dict[str, int] = {}

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.database.execute(query, parameters).fetchone()
        return row and row[0]

    def state(self, name: str, default: Any = 0) -> Any:
        return self.value("SELECT value FROM state WHERE name = ?", name) or default

    def set_state(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO state VALUES (?, ?)", (name, value))

    def size(self) -> int:
        """One more than the highest number. No URL has the number 0."""
        return int(self.value("SELECT max(id) FROM urls") or 0) + 1

    def find(self, url: str) -> int:
        return int(self.value("SELECT id FROM urls WHERE url = ?", canonical(url)) or 0)

    def url(self, page: int) -> str:
        return str(self.value("SELECT coalesce(spelling, url) FROM urls WHERE id = ?", page))

    def urls(self, pages: Iterable[int]) -> list[str]:
        query = "SELECT coalesce(spelling, url) FROM json_each(?) AS listed JOIN urls ON urls.id = listed.value"
        return [url for (url,) in self.database.execute(query, [json.dumps(list(pages))])]

    def title(self, page: int) -> str:
        return str(self.value("SELECT title FROM pages WHERE id = ?", page) or "")

    def digest(self, page: int) -> int:
        """Of its text; 0 if it has none that may be shown."""
        return int(self.value("SELECT digest FROM pages WHERE id = ?", page) or 0)

    def targets(self, page: int) -> list[int]:
        return list(map(abs, array("i", self.value("SELECT targets FROM links WHERE id = ?", page) or b"")))

    def links(self, page: int) -> list[tuple[int, str]]:
        """Each target with its anchor text."""
        targets, anchors = self.stored_links(page)
        texts = zlib.decompress(anchors).decode().split("\n") if targets else []
        return list(zip(map(abs, array("i", targets)), texts, strict=True))

    def stored_links(self, page: int) -> tuple[bytes, bytes]:
        return self.database.execute("SELECT targets, anchors FROM links WHERE id = ?", [page]).fetchone() or (b"", b"")

    def number(self, url: str, found_on: int | None = None) -> int:
        """Gives the URL one if it has none."""
        if not (number := self._numbers.get(url)):
            if len(self._numbers) > _REMEMBERED_URLS:
                self._numbers = {}
            if not (number := self.find(url)):
                row = (key := canonical(url), None if key == url else url, found_on)
                number = self.database.execute("INSERT INTO urls VALUES (NULL, ?, ?, ?)", row).lastrowid or 0
            self._numbers[url] = number
        return number

    def put(self, page: int, url: str, outline: "Outline") -> Sequence[int]:
        """Returns the numbers of its links."""
        known, key = self._numbers.get, canonical(url)
        targets = [known(link) or self.number(link, page) for link in outline.links]
        # A link that stands only in the page's menus is stored negated.
        signed = array("i", targets)
        for position in outline.in_menus:
            signed[position] *= -1
        up, same_as = (self.number(each, page) if each else 0 for each in (outline.up, outline.canonical))
        folder = self.value("SELECT id FROM folders WHERE path = ?", folder_of(key))
        folder = folder or self.database.execute("INSERT INTO folders VALUES (NULL, ?)", [folder_of(key)]).lastrowid
        self.drop(page)
        self.database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (page, folder, is_index_page(key), outline.is_html, up, same_as, outline.digest, outline.title),
        )
        anchors = zlib.compress("\n".join(outline.anchors).encode(), 1)
        self.database.execute("INSERT INTO links VALUES (?, ?, ?)", (page, signed.tobytes(), anchors))
        return targets

    def redirect(self, page: int, target: str) -> None:
        self.drop(page)
        self.database.execute("INSERT INTO redirects VALUES (?, ?)", (page, self.number(target, page)))

    def drop(self, page: int) -> None:
        for table in ("pages", "links", "redirects"):
            self.database.execute(f"DELETE FROM {table} WHERE id = ?", [page])

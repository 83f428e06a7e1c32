"""Changes to an index. A transaction holds a batch of them, then `end_batch`, which brings the tables into step."""

import sqlite3
import time
import zlib
from collections import Counter

import msgspec
import numpy as np

from crawler.corpus.atlas import Atlas
from crawler.corpus.charting import chart
from crawler.corpus.scoring import postings, with_text
from crawler.corpus.spelling import LONGEST_WORD
from crawler.corpus.tokens import prepared
from crawler.jobs.index.outline import number_for
from crawler.jobs.index.reader import Entry

# Ranking this many pages takes FTS5 a few milliseconds. The scores of commoner words are worked out in advance.
COMMON_FROM = 2000
_ANCHORS_OF_A_PAGE = 16


class Writer(Atlas):
    def __init__(self, database: sqlite3.Connection) -> None:
        super().__init__(database)
        database.execute("PRAGMA cache_size = -32000")
        database.execute("PRAGMA wal_autocheckpoint = 8000")
        database.execute("PRAGMA journal_size_limit = 64000000")
        self._anchor_uses: Counter[tuple[int, str]] = Counter()
        self._unwritten: dict[int, Entry] = {}
        self._removed = 0
        self._changed = False

    def add(self, page: int, url: str, entry: Entry) -> None:
        version = number_for(msgspec.msgpack.encode((entry.outline, entry.headings)))
        if version != self.value("SELECT version FROM visits WHERE id = ?", page):
            self._replace(page, url, entry)
        self.database.execute(
            "REPLACE INTO visits VALUES (?, ?, ?, ?)", (page, entry.validators, version, entry.in_rut)
        )

    def remove(self, page: int) -> None:
        self._unwritten.pop(page, None)
        self._anchor_uses.subtract(link for link in self.links(page) if link[0] != page)
        if packed := self.value("SELECT text FROM texts WHERE id = ?", page):
            words = prepared(zlib.decompress(packed).decode())
            self.database.execute("INSERT INTO body (body, rowid, text) VALUES ('delete', ?, ?)", (page, words))
            self.database.execute("DELETE FROM labels WHERE rowid = ?", [page])
            self.database.execute("DELETE FROM texts WHERE id = ?", [page])
            self._removed += 1
        before = self.database.total_changes
        self.drop(page)
        self.database.execute("DELETE FROM visits WHERE id = ?", [page])
        self._changed |= self.database.total_changes != before

    def move(self, page: int, target: str) -> None:
        if self.value("SELECT target FROM redirects WHERE id = ?", page) != self.number(target, page):
            self.remove(page)
            self.redirect(page, target)
            self._changed = True

    def end_batch(self) -> None:
        self.database.executemany(
            "INSERT INTO anchors VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
            sorted((target, text, uses) for (target, text), uses in self._anchor_uses.items() if text and uses),
        )
        # In order, since FTS5 writes out what it holds whenever a row's number is lower than the last.
        for page, entry in sorted(self._unwritten.items()):
            self.database.execute("INSERT INTO texts VALUES (?, ?)", (page, entry.packed_text))
            self.database.execute("INSERT INTO body (rowid, text) VALUES (?, ?)", (page, entry.words))
            labels = (page, prepared(entry.outline.title), entry.headings, self._anchors_to(page))
            self.database.execute("INSERT INTO labels (rowid, title, headings, anchors) VALUES (?, ?, ?, ?)", labels)
        self.database.executemany("DELETE FROM relabel WHERE id = ?", zip(self._unwritten))
        if self._changed:
            self.set_state("pages", self.state("pages") + len(self._unwritten) - self._removed)
            self.set_state("unpolished", True)
            self.database.execute("DELETE FROM common_words")
            self.database.execute("DELETE FROM arrays WHERE name = 'with_text'")
        self.set_state("revision", self.state("revision") + 1)
        self._anchor_uses, self._unwritten, self._removed, self._changed = Counter(), {}, 0, False

    def polish(self) -> None:
        """At the end of a run: the graph, late anchor text, the vocabulary and the scores of common words."""
        if self.state("unpolished"):
            chart(self)
            self._relabel()
            self._count_words()
            self.database.execute(
                "REPLACE INTO arrays VALUES ('with_text', ?)", [np.packbits(with_text(self)).tobytes()]
            )
            self.set_state("unpolished", False)
        self.set_state("updated", time.time())

    def _replace(self, page: int, url: str, entry: Entry) -> None:
        self.remove(page)
        targets = self.put(page, url, entry.outline)
        self._anchor_uses.update(link for link in zip(targets, entry.outline.anchors, strict=True) if link[0] != page)
        self._changed = True
        if entry.outline.digest:
            self._unwritten[page] = entry

    def _anchors_to(self, page: int) -> str:
        query = (
            "SELECT group_concat(text, ' ') FROM (SELECT text FROM anchors WHERE target = ? ORDER BY uses DESC LIMIT ?)"
        )
        return prepared(self.value(query, page, _ANCHORS_OF_A_PAGE) or "")

    def _relabel(self) -> None:
        for (page,) in self.database.execute("SELECT id FROM relabel"):
            query = "UPDATE labels SET anchors = ?1 WHERE rowid = ?2 AND anchors != ?1"
            self.database.execute(query, (self._anchors_to(page), page))
        self.database.execute("DELETE FROM relabel")

    def _count_words(self) -> None:
        execute = self.database.execute
        execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, body, row)")
        execute("DELETE FROM words")
        execute(
            "INSERT INTO words SELECT length(term), term, doc FROM vocabulary WHERE length(term) <= ?", [LONGEST_WORD]
        )
        for (word,) in execute("SELECT word FROM words WHERE pages >= ?", [COMMON_FROM]):
            pages, scores = postings(self, f'"{word}"').packed()
            execute("REPLACE INTO common_words VALUES (?, ?, ?)", (word, pages, scores))

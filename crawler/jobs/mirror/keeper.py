"""Writes a mirror's files, and at the end mends the links whose targets were not saved where they were expected."""

import filecmp
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Literal

import msgspec

from crawler.frontier.parcels import Chunk, Ending, Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.keeping import Desk, Keeper
from crawler.jobs.mirror.manifest import FORMAT, Names, manifest_path
from crawler.jobs.mirror.names import natural_name
from crawler.jobs.mirror.parcel import NEEDED, Download, Rendering
from crawler.jobs.mirror.rendering import render
from crawler.jobs.mirror.request import Mirror, SavedFile
from crawler.jobs.mirror.selection import Selection
from crawler.packing import unpacked
from crawler.stores import writing
from crawler.web.outcomes import Outcome
from crawler.web.references import Document, edited
from crawler.web.traps import is_endless_path
from crawler.web.urls import canonical
from crawler.web.uses import Use

Change = Literal["added", "updated", "unchanged"]
FileOf = Callable[[str], str]
_decode_download = msgspec.msgpack.Decoder(Download).decode
_decode_rendering = msgspec.msgpack.Decoder(Rendering).decode


class MirrorKeeper(Keeper[Mirror]):
    def __init__(self, mirror: Mirror, desk: Desk) -> None:
        super().__init__(mirror, desk)
        self._out = Path(mirror.out)
        self._drafts = manifest_path(self._out).parent
        self._selection = Selection(mirror)
        with ExitStack() as opened:
            self._database = opened.enter_context(writing(manifest_path(self._out), FORMAT))
            self._names = Names(self._out, self._database)
            self._archive = None
            if mirror.warc:
                from crawler.jobs.mirror.archive import Archive

                self._archive = opened.enter_context(closing(Archive(Path(mirror.warc), self._database, desk.job)))
            self._opened = opened.pop_all()

    def validators(self) -> Iterable[tuple[str, str]]:
        # An archive needs every body.
        rows = () if self._archive else self._database.execute("SELECT key, file, size, validators FROM files")
        return ((key, validators) for key, file, size, validators in rows if validators and self._size(file) == size)

    def take_chunk(self, chunk: Chunk) -> None:
        self._add_to_draft(self._draft(chunk.attempt), chunk.offset, chunk.data)

    def take(self, parcels: Sequence[Parcel]) -> None:
        arrived = [(page, canonical(page.url), _decode_download(data) if data else None) for page, data in parcels]
        # Names are recorded before their files exist, so that after a crash the files are known to be the mirror's.
        with self._database:
            for page, key, download in arrived:
                if download and page.outcome == Outcome.FETCHED:
                    self._names.reserve(key, natural_name(page.url, download.media_type))
            if self._archive:
                self._archive.mark(writing=True)
        with self._database:
            for page, key, download in arrived:
                if page.outcome == Outcome.REDIRECTED:
                    self._note_redirect(page, key, download)
                elif download and page.outcome == Outcome.FETCHED:
                    self._save(page, key, download)
                elif key in self._names.saved:
                    self._keep_old_copy(page, key)
            if self._archive:
                self._archive.mark(writing=False)

    def finish(self, reason: str) -> Ending:
        file_of = cache(lambda url: self._names.file_of(canonical(url)))
        with self._database:
            stale = [key for key, rendering in self._renderings() if not self._holds(key, rendering, file_of)]
            own = [key for key in stale if self._names.is_in_place(self._names.files[key]) and self._names.claim(key)]
        with self._database:
            for key in own:
                self._render_again(key, file_of)
        for draft in self._drafts.glob(f"draft-{self.desk.job}*"):
            draft.unlink()
        changes = Counter(dict(self._database.execute(_CHANGES, [self.desk.job])))
        notes = ["Files: " + ", ".join(f"{count:,} {change}" for change, count in changes.items())] if changes else []
        starts = (file for seed in self.crawl.seeds[:3] if (file := file_of(seed)))
        return Ending([*notes, *(f"Open {self._out / file}" for file in starts)])

    def close(self) -> None:
        self._opened.close()

    def _note_redirect(self, page: PageRecord, key: str, download: Download | None) -> None:
        if (target := canonical(page.target)) != key:
            self._names.redirects[key] = target
            self._database.execute("REPLACE INTO redirects VALUES (?, ?)", (key, target))
        if self._archive and download:
            self._archive.add(page, download.headers, BytesIO(), 0)

    def _save(self, page: PageRecord, key: str, download: Download) -> None:
        file, known = self._names.files[key], key in self._names.saved
        if download.rendering:
            differs = self._save_document(page, key, download, download.rendering)
        else:
            differs = self._save_other(page, key, download)
            for table in ("sources", "renderings"):
                self._database.execute(f"DELETE FROM {table} WHERE key = ?", [key])
        self._names.saved.add(key)
        self._forget_redirect(key)
        self._database.execute(
            "UPDATE files SET size = ?, validators = ? WHERE key = ?", (self._size(file), download.validators, key)
        )
        self._report(page, key, "added" if not known else "updated" if differs else "unchanged")

    def _save_document(self, page: PageRecord, key: str, download: Download, rendering: Rendering) -> bool:
        body, file = unpacked(download.body), self._names.files[key]
        if self._archive:
            self._archive.add(page, download.headers, BytesIO(body), len(body))
        before = self._database.execute("SELECT body FROM sources WHERE key = ?", [key]).fetchone()
        source = (key, page.url, download.content_type, download.body)
        self._database.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", source)
        self._database.execute("REPLACE INTO renderings VALUES (?, ?)", (key, msgspec.msgpack.encode(rendering)))
        self._write(file, edited(body, download.edits if rendering.own_file else []))
        return bool(before != (download.body,))

    def _save_other(self, page: PageRecord, key: str, download: Download) -> bool:
        draft, path = self._draft(download.attempt), self._out / self._names.files[key]
        if download.passed_on and not _starts_whole(draft, download.passed_on):
            # A replay, after the file was put in place.
            draft.unlink(missing_ok=True)
            differs = True
        else:
            self._add_to_draft(draft, download.passed_on, download.body)
            differs = not (path.is_file() and filecmp.cmp(draft, path, shallow=False))
            draft.replace(path)
        if self._archive:
            with path.open("rb") as body:
                self._archive.add(page, download.headers, body, download.passed_on + len(download.body))
        return differs

    def _keep_old_copy(self, page: PageRecord, key: str) -> None:
        """The page is unchanged, or could not be had. Either way its old links lead on."""
        if page.outcome == Outcome.UNCHANGED:
            self._forget_redirect(key)
            self._report(page, key, "unchanged")
        row = self._database.execute("SELECT rendering FROM renderings WHERE key = ?", [key]).fetchone()
        for url, use in _decode_rendering(row[0]).links if row else ():
            if not self.desk.has_followed(page, url, use.is_needed) and self._leads_on(url, use):
                priority = NEEDED if use.is_needed else page.depth + 1
                self.desk.follow(page, [url], priority, beside=use.is_needed, carry=int(use.is_needed))

    def _leads_on(self, url: str, use: Use) -> bool:
        refusal = self.desk.scope.prohibition(url) if use.is_needed else self.desk.scope.refusal(url)
        return not refusal and self._selection.wants_link(url, use) and not is_endless_path(url)

    def _forget_redirect(self, key: str) -> None:
        if self._names.redirects.pop(key, None):
            self._database.execute("DELETE FROM redirects WHERE key = ?", [key])

    def _report(self, page: PageRecord, key: str, change: Change) -> None:
        # A replay finds its own file in place, and must still say what the first pass said.
        (change,) = self._database.execute(
            "UPDATE files SET change = iif(job IS ?1, change, ?2), job = ?1 WHERE key = ?3 RETURNING change",
            (self.desk.job, change, key),
        ).fetchone()
        self.desk.found(SavedFile(page.url, f"{self._out}/{self._names.files[key]}", change), key)

    def _renderings(self) -> Iterator[tuple[str, Rendering]]:
        rows = self._database.execute("SELECT key, rendering FROM renderings")
        return ((key, _decode_rendering(rendering)) for key, rendering in rows)

    def _holds(self, key: str, rendering: Rendering, file_of: FileOf) -> bool:
        files = ["" if use is Use.SERVICE else file_of(url) for url, use in rendering.links]
        return files == rendering.files and rendering.own_file == self._names.files[key]

    def _render_again(self, key: str, file_of: FileOf) -> None:
        url, content_type, body, stored = self._database.execute(
            "SELECT url, content_type, body, rendering FROM sources JOIN renderings USING (key) WHERE key = ?", [key]
        ).fetchone()
        document, file = Document(url, unpacked(body), content_type), self._names.files[key]
        nofollow = all(use is not Use.LINK for _, use in _decode_rendering(stored).links)
        edits, rendering = render(document, file, lambda url, use: file_of(url), nofollow)
        self._write(file, edited(document.body, edits))
        self._database.execute("REPLACE INTO renderings VALUES (?, ?)", (key, msgspec.msgpack.encode(rendering)))
        self._database.execute("UPDATE files SET size = ? WHERE key = ?", (self._size(file), key))

    def _write(self, file: str, pieces: Iterable[bytes]) -> None:
        draft = self._draft("page")
        draft.write_bytes(b"".join(pieces))
        draft.replace(f"{self._out}/{file}")

    def _draft(self, attempt: str) -> Path:
        if not attempt.isalnum():
            raise ValueError(f"{attempt!r} cannot name a draft")
        return self._drafts / f"draft-{self.desk.job}-{attempt}"

    @staticmethod
    def _add_to_draft(draft: Path, offset: int, data: bytes) -> None:
        """A piece that does not join on belongs to a file that was finished before a replay."""
        if not offset or _starts_whole(draft, offset):
            with draft.open("r+b" if offset else "wb") as file:
                file.seek(offset)
                file.write(data)

    def _size(self, file: str) -> int | None:
        with suppress(OSError):
            return os.lstat(f"{self._out}/{file}").st_size
        return None


def _starts_whole(draft: Path, size: int) -> bool:
    return draft.exists() and draft.stat().st_size >= size


_CHANGES = "SELECT change, count(*) FROM files WHERE job = ? GROUP BY change"
KEEPER = MirrorKeeper

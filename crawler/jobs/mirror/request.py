"""A mirror as its caller asks for it, and the files that it reports."""

import gzip
import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from crawler.errors import UsageError
from crawler.frontier.records import Plan
from crawler.jobs.crawl import Crawl, from_settings, listed_names
from crawler.stores import check_usable
from crawler.units import counted
from crawler.web.scope import Reach


@dataclass(frozen=True, slots=True)
class SavedFile:
    url: str
    file: str
    """The whole path."""
    change: Literal["added", "updated", "unchanged"]


@dataclass
class Mirror(Crawl[SavedFile]):
    """Saves the sites at `seeds` under `out` for browsing offline. docs/mirror.md describes the options."""

    kind: ClassVar[str] = "mirror"
    noun: ClassVar[str] = "file"
    result_type: ClassVar[type] = SavedFile
    steerable: ClassVar[tuple[str, ...]] = (*Crawl.steerable, "seeds")
    largest_body: ClassVar[int] = 1 << 40

    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    out: str | Path = ""
    scope: Reach = from_settings("scope", "dir")
    max_size: int | str = from_settings("max_size", "4GB")
    no_images: bool = False
    types: Sequence[str] = ()
    skip_types: Sequence[str] = ()
    warc: str | Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.out:
            raise UsageError("a mirror needs a folder to save into: --out DIR")
        self.types, self.skip_types = listed_names(self.types), listed_names(self.skip_types)

    @property
    def kept(self) -> bool:
        return True

    def plan(self) -> Plan:
        from crawler.jobs.mirror.manifest import FORMAT, manifest_path

        _check_writable(out := Path(self.out), "folder")
        check_usable(manifest_path(out), FORMAT)
        if self.warc:
            _check_writable(Path(self.warc), "file")
            _check_archive(Path(self.warc))
        return super().plan()

    def news(self, results: Iterable[SavedFile]) -> Iterable[str]:
        return (f"{saved.change} {saved.url}" for saved in results if saved.change != "unchanged")

    def headline(self, count: int) -> str:
        return counted(count, "new or changed file")


def _check_writable(path: Path, kind: str) -> None:
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))  # noqa: PTH110 - never raises
    if nearest.is_dir() != (kind == "folder" or nearest != path):
        raise UsageError(f"cannot use {path} as a {kind}: {nearest} is a {'folder' if nearest.is_dir() else 'file'}")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"cannot write to {nearest}")


def _check_archive(path: Path) -> None:
    """An archive is added to. Any other file is left alone."""
    if path.exists() and path.stat().st_size:
        try:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                is_archive = file.read(5) == b"WARC/"
        except (OSError, EOFError):
            is_archive = False
        if not is_archive:
            raise UsageError(f"{path} exists and is not a WARC file")


REQUEST = Mirror

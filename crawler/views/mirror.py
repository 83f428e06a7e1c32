"""Saved files."""

from collections.abc import Iterable, Sequence

from crawler.jobs.mirror.request import Mirror, SavedFile
from crawler.units import printable
from crawler.views.base import View


class MirrorView(View[Mirror, SavedFile]):
    def columns(self) -> Sequence[str]:
        return ("url", "file", "change")

    def lines(self, files: Iterable[SavedFile]) -> Iterable[str]:
        within = f"{self.crawl.out}/"
        changed = (saved for saved in files if saved.change != "unchanged")
        return (printable(f"{saved.change:<8} {saved.file.removeprefix(within)}") for saved in changed)


VIEW = MirrorView

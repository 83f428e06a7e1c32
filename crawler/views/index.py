"""The pages that an index run added, changed or removed."""

from collections.abc import Iterable, Sequence

from crawler.jobs.index.request import Index, Indexed
from crawler.units import printable
from crawler.views.base import View


class IndexView(View[Index, Indexed]):
    def columns(self) -> Sequence[str]:
        return ["url", "title", "change"]

    def lines(self, pages: Iterable[Indexed]) -> Iterable[str]:
        return (printable(f"{page.change:<8} {page.url}  {page.title}".rstrip()) for page in pages)


VIEW = IndexView

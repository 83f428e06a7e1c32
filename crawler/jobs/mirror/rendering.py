"""Rewrites a page's or a sheet's addresses, given the files that they lead to."""

from collections.abc import Callable

from crawler.jobs.mirror.names import href_between, live_href
from crawler.jobs.mirror.parcel import Rendering
from crawler.web.references import Document, Edit
from crawler.web.uses import Use


def render(
    document: Document, own_file: str, file_of: Callable[[str, Use], str], nofollow: bool = False
) -> tuple[list[Edit], Rendering]:
    folder = own_file.rpartition("/")[0]
    files: dict[tuple[str, Use], str] = {}

    def relink(url: str, use: Use) -> str:
        use = Use.NOFOLLOW if nofollow and use is Use.LINK else use
        file = files[url, use] = "" if use is Use.SERVICE else file_of(url, use)
        return href_between(folder, file) if file else live_href(url)

    edits = document.edits(relink)
    return edits, Rendering(own_file, list(files), list(files.values()))

"""Which files a mirror wants, by type."""

from crawler.jobs.mirror.names import extensions_of, type_by_name
from crawler.jobs.mirror.request import Mirror
from crawler.web.references import HTML_TYPES
from crawler.web.urls import extension_of
from crawler.web.uses import Use

# As in /wiki/Node.js, /cgi-bin/view.pl and /blob/main/setup.py.
_ALSO_OF_PAGES = ("js", "pl", "py")


class Selection:
    def __init__(self, mirror: Mirror) -> None:
        self._only, self._skipped, self._no_images = set(mirror.types), set(mirror.skip_types), mirror.no_images

    def wants_link(self, url: str, use: Use) -> bool:
        """As far as its address tells."""
        if use is Use.SERVICE or use is Use.NOFOLLOW or (use is Use.IMAGE and self._no_images):
            return False
        extension = extension_of(url)
        media_type = type_by_name(f"x.{extension}")
        may_be_page = not media_type or (use is Use.LINK and extension in _ALSO_OF_PAGES)
        return extension not in self._skipped and (may_be_page or self.wants_body(url, media_type, use.is_needed))

    def wants_body(self, url: str, media_type: str, needed: bool) -> bool:
        """`--type` narrows what is linked to. It leaves out no page, and nothing that a page needs."""
        if media_type in HTML_TYPES:
            return True
        if self._no_images and media_type.startswith("image/"):
            return False
        if not (self._only or self._skipped):
            return True
        names = {extension_of(url), *extensions_of(media_type)[:1], media_type, media_type.partition("/")[0]}
        return not names & self._skipped and (needed or not self._only or bool(names & self._only))

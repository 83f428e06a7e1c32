"""The formats that have text to read, and how to tell them from a link or a header."""

from crawler.web.fetch import Response
from crawler.web.page import Page
from crawler.web.urls import extension_of

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})
_TEXTLESS_EXTENSIONS = frozenset(
    """7z aac apk avi avif bin bmp bz2 class css dat deb dll dmg doc docx eot eps epub exe flac flv gif gz heic
    ico img iso jar jpeg jpg js m4a m4v map mid mjs mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt oga ogg ogv opus otf
    pkg png ppt pptx ps psd rar rpm rtf so svg svgz swf tar tgz tif tiff ttf wasm wav webm webp whl wma wmv woff woff2
    xls xlsx xz zip zst pdf txt""".split()  # noqa: SIM905
)


def may_have_text(url: str) -> bool:
    return extension_of(url) not in _TEXTLESS_EXTENSIONS


def has_text(media_type: str) -> bool:
    return media_type in _HTML_TYPES


def page_of(response: Response) -> Page:
    return Page.from_html(response.url, response.body, response.content_type)

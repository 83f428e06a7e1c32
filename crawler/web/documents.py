"""The formats that have text to read, and how to tell them from a link or a header."""

import threading
import time
from contextlib import closing

from w3lib.encoding import html_to_unicode

from crawler.web.fetch import Response
from crawler.web.page import Page
from crawler.web.urls import extension_of

PDF_SECONDS = 30
_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})
_PLAIN_TYPES = frozenset({"text/plain", "text/markdown", "text/x-markdown", "text/x-rst", "text/csv"})
_PDF_TYPE = "application/pdf"
_TEXTLESS_EXTENSIONS = frozenset(
    """7z aac apk avi avif bin bmp bz2 class css deb dll dmg doc docx eot eps epub exe flac flv gif gz heic ico img iso
    jar jpeg jpg js m4a m4v mid mjs mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt oga ogg ogv opus otf pkg png ppt pptx
    ps psd rar rpm rtf so svg svgz swf tar tgz tif tiff ttf wasm wav webm webp whl wma wmv woff woff2 xls xlsx xz zip
    zst""".split()  # noqa: SIM905
)
# PDFium is not safe to call from two threads.
_pdfium = threading.Lock()


class UnreadableError(Exception):
    pass


def may_have_text(url: str) -> bool:
    """`node.js` and `d3.js` name pages about as often as scripts, unless they stand in a folder for scripts."""
    extension = extension_of(url)
    if extension == "js":
        return not (url.endswith(".min.js") or "/js/" in url or "static/" in url or "/assets/" in url)
    return extension not in _TEXTLESS_EXTENSIONS


def has_text(media_type: str) -> bool:
    return media_type in _HTML_TYPES or media_type in _PLAIN_TYPES or media_type == _PDF_TYPE


def text_of(response: Response) -> str:
    return html_to_unicode(response.content_type, response.body)[1]


def page_of(response: Response) -> Page:
    if response.media_type == _PDF_TYPE:
        return Page.from_text(response.url, *_pdf_text_and_title(response.body))
    if response.media_type in _PLAIN_TYPES:
        return Page.from_text(response.url, text_of(response))
    return Page.from_html(response.url, response.body, response.content_type)


def _pdf_text_and_title(body: bytes) -> tuple[str, str]:
    import pypdfium2

    texts = []
    with _pdfium:
        deadline = time.monotonic() + PDF_SECONDS
        try:
            with closing(pypdfium2.PdfDocument(body)) as document:
                for page in document:
                    if time.monotonic() > deadline:
                        raise UnreadableError(f"the PDF was not read in {PDF_SECONDS} s")
                    with closing(page), closing(page.get_textpage()) as text:
                        texts.append(text.get_text_bounded())
                # PDFium marks a word that was hyphenated at the end of a line with these characters.
                whole = "\n".join(texts).replace("\x02", "").replace("\ufffe", "")
                return whole, document.get_metadata_value("Title")
        except pypdfium2.PdfiumError as error:
            raise UnreadableError(str(error)) from None

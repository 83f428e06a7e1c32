"""The fields that a hit may carry beyond its snippet: selected values, and the page's content."""

from collections.abc import Mapping
from typing import Literal

from lxml import etree
from parsel import Selector

from crawler.web.page import Page, plain, reader_lines, reader_text
from crawler.web.selectors import select_each
from crawler.web.selectors import xpath_of as xpath_of
from crawler.web.urls import resolve

MAX_VALUES = 1000
MAX_CHARACTERS = 1_000_000

ContentFormat = Literal["text", "markdown"]


def extract(page: Page, xpaths: Mapping[str, str]) -> dict[str, list[str]]:
    # The page's own tree has lost its scripts, which is where JSON-LD lives.
    whole = Selector(text=page.markup, type="html")
    found = zip(xpaths, select_each(whole.root, list(xpaths.values())), strict=True)
    return {name: _within_limits([_value(each) for each in matches[:MAX_VALUES]]) for name, matches in found}


def content(page: Page, form: ContentFormat) -> str:
    main = next(iter(page.selector.xpath("//main|//*[@role='main']") or page.selector.xpath("//body")), page.selector)
    if form == "text":
        return "\n".join(reader_lines(main.root))[:MAX_CHARACTERS]
    from markdownify import markdownify

    copy = Selector(text=main.get(), type="html")
    for element in copy.root.iter("a", "img"):
        name = "href" if element.tag == "a" else "src"
        if address := element.get(name):
            before, mark, fragment = address.partition("#")
            element.set(name, (resolve(page.base, before) or "") + mark + fragment * fragment.isprintable())
    try:
        return markdownify(copy.get(), heading_style="ATX").strip()[:MAX_CHARACTERS]
    except RecursionError:
        return content(page, "text")


def _value(found: Selector) -> str:
    return reader_text(found.root) if isinstance(found.root, etree._Element) else plain(found.get())


def _within_limits(values: list[str]) -> list[str]:
    kept, room = [], MAX_CHARACTERS
    for value in values:
        if room > 0:
            kept.append(value[:room])
            room -= len(value)
    return kept

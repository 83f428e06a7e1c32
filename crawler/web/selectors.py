"""The selectors that users write: CSS or XPath, taken from a page's source or copied from a browser."""

from collections.abc import Sequence

from cssselect import SelectorError
from lxml import etree
from parsel import Selector, css2xpath

from crawler.errors import UsageError

_TABLE_SECTIONS = ("caption", "colgroup", "thead", "tbody", "tfoot")


def xpath_of(name: str, selector: str) -> str:
    """A selector is CSS if it can be read as CSS, and XPath otherwise."""
    try:
        return css2xpath(selector)
    except (SelectorError, RecursionError) as not_css:
        try:
            Selector(text="<p>", type="html").xpath(selector)
        except ValueError:
            raise UsageError(f"the selector for {name}, {selector!r}, is neither XPath nor CSS: {not_css}") from None
    return selector


def select_each(root: etree._Element, xpaths: Sequence[str]) -> list[list[Selector]]:
    """What each XPath finds. Raises ValueError for one that fails only when it has an element to be tried on.

    A browser puts a table's rows in a `tbody` even if the source has none. So a selector that names `tbody` is tried
    after the tree has been given them, and the others, such as `table > tr`, before.
    """
    document = Selector(root=root, type="html")
    found = {xpath: list(document.xpath(xpath)) for xpath in xpaths if "tbody" not in xpath}
    if waiting := [xpath for xpath in xpaths if xpath not in found]:
        _imply_table_bodies(root)
        found |= {xpath: list(document.xpath(xpath)) for xpath in waiting}
    return [found[xpath] for xpath in xpaths]


def _imply_table_bodies(root: etree._Element) -> None:
    for table in list(root.iter("table")):
        body = None
        for child in list(table):
            if child.tag in _TABLE_SECTIONS:
                body = None
            elif child.tag == "tr" and body is None:
                body = table.makeelement("tbody")
                child.addprevious(body)
            if body is not None:
                body.append(child)

"""A page's text with the stretches of it that describe each link, found in one pass."""

from typing import NamedTuple

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from crawler.web.page import Page

ANCHOR, BLOCK, HEADING, VICINITY = range(4)

_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "caption", "summary"))
_ITEMS = frozenset(("li", "dt", "tr"))
_BLOCKS = _HEADINGS | _ITEMS | {"p", "dd", "div", "pre", "body", "section", "article", "nav", "ul", "ol", "dl"}
_APART = frozenset(("td", "th", "br"))
# How far a block reaches either side of the link. A list item reaches over its sub-items, and a term over its meaning.
_REACH = 200
_ITEM_REACH = 3000
_VICINITY = 120


class Outline(NamedTuple):
    text: str
    """In lower case."""
    rows: dict[etree._Element, int]
    """The row of each `a` element. Row 0 is empty and far from any text."""
    spans: NDArray[np.int64]
    """By row and kind of stretch (ANCHOR, BLOCK, HEADING, VICINITY): its start and end."""


def outline_of(page: Page) -> Outline:
    pieces: list[str] = []
    rows: dict[etree._Element, int] = {}
    # Until the end, a position is a number of pieces. A block is [start, end, reach, heading's start, heading's end].
    block = ended = [0, 0, _REACH, 0, 0]
    open_blocks, open_anchors = [], []
    anchors = [([0, 0, 0, 0], block)]
    for event, element in etree.iterwalk(page.root, events=("start", "end", "comment", "pi")):
        tag = element.tag
        if event == "start":
            if tag == "a":
                rows[element] = len(anchors)
                open_anchors.append([len(pieces), 0, block[3], block[4]])
                anchors.append((open_anchors[-1], block))
            elif tag in _BLOCKS:
                pieces.append(" ")
                heading = block[3:]
                if tag == "dd":
                    heading = ended[:2]
                elif block[2] == _ITEM_REACH and tag in ("ul", "ol", "dl"):
                    heading = [block[0], len(pieces)]
                open_blocks.append((block, ended))
                block = [len(pieces), 0, _ITEM_REACH if tag in _ITEMS else _REACH, *heading]
            elif tag in _APART:
                pieces.append(" ")
            elif tag == "img" and open_anchors:
                pieces.append(f" {element.get('alt', '')} ")
            text = element.text
        else:
            if tag == "a":
                if title := element.get("title"):
                    pieces.append(f" {title} ")
                open_anchors.pop()[1] = len(pieces)
            elif tag in _BLOCKS:
                block[1], ended = len(pieces), block
                block, before = open_blocks.pop()
                if tag in _HEADINGS:
                    block[3:] = ended[:2]
                elif tag == "dd":
                    before[1] = len(pieces)
                elif tag == "div" and ended[4] > ended[0] and len(pieces) - ended[4] < 6:
                    # A wrapper that ends with its heading hands the heading on to what follows.
                    block[3:] = ended[3:]
                pieces.append(" ")
            text = element.tail
        if text:
            pieces.append(" " if text.isspace() else text)

    offsets = np.cumsum([0, *map(len, pieces)])
    table = np.array([anchor + block[:3] for anchor, block in anchors])
    start, end, heading_start, heading_end, block_start, block_end = offsets[table[:, :6].T]
    block_start, block_end = np.maximum(block_start, start - _REACH), np.minimum(block_end, end + table[:, 6])
    edges = (start, end, block_start, block_end, heading_start, heading_end, start - _VICINITY, end + _VICINITY)
    spans = np.stack(edges, axis=1).reshape(-1, 4, 2)
    spans[0] = -(1 << 30)
    # The only letter whose lower case is longer would shift every position after it.
    return Outline("".join(pieces).replace("İ", "i").lower(), rows, spans)

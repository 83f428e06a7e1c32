"""Lists of seeds as people save them: plain text or a spreadsheet's export, with titles, headers and comments."""

import csv
import re

from w3lib.encoding import html_to_unicode

from crawler.errors import UsageError
from crawler.web.seeds import BARE_ADDRESS, parse_seed

MAX_LIST_BYTES = 32 << 20
_MAX_LINE = 65_536
_DELIMITERS = "\t;,|"
_WRITTEN_OUT = re.compile(r"https?://", re.IGNORECASE)
_URL_COLUMN = re.compile(r"\b(?:urls?|seeds?|links?|sites?|websites?|domains?|address(?:es)?)\b", re.IGNORECASE)
_URL_THEN_WORD = re.compile(r"https?://\S*[;,|][^\W\d][\w-]*", re.IGNORECASE)
_COMMENT = re.compile(r"""(?:^[\s"]*|\s)#.*""")


def read_seed_list(content: bytes, name: str) -> list[str]:
    """Lines above the first address are titles or a header. Below it, a line without an address is an error."""
    if len(content) > MAX_LIST_BYTES:
        raise UsageError(f"{name} is larger than {MAX_LIST_BYTES >> 20} MB")
    text = html_to_unicode("text/plain", content)[1]
    lines = [_COMMENT.sub("", line[:_MAX_LINE]).strip(" \N{NO-BREAK SPACE}") for line in text.splitlines()]
    seeds: list[str] = []
    delimiter, column = "", None
    for number, line in enumerate(lines, 1):
        try:
            cells = _cells(line, delimiter)
            candidates = cells if column is None else cells[column : column + 1]
            if found := _addresses(candidates):
                if not (seeds or delimiter) and all(map(_URL_THEN_WORD.fullmatch, filter(None, lines[number - 1 :]))):
                    raise UsageError("cannot tell where the URL ends; put it in double quotes, or add a header row")
                seeds += [address for address in found if parse_seed(address)]
            elif (seeds and any(candidates)) or "://" in "".join(candidates):
                raise UsageError(f"{line[:80]!r} holds no web address")
            elif not seeds and any(cells):
                named = [index for index, cell in enumerate(cells) if _URL_COLUMN.search(cell)]
                is_header = sum(map(bool, cells)) > 1
                delimiter = max(_DELIMITERS, key=line.count) if is_header else ""
                column = named[0] if is_header and len(named) == 1 else None
        except (UsageError, csv.Error) as error:
            raise UsageError(f"{name}, line {number}: {error}") from None
    if not seeds:
        raise UsageError(f"{name} holds no web address")
    return seeds


def _cells(line: str, delimiter: str) -> list[str]:
    # A URL may hold commas and semicolons of its own. With no header to say otherwise, they separate nothing.
    if not delimiter and _WRITTEN_OUT.match(line) and not re.search(r"\s|[;,|]https?://", line):
        return [line.rstrip(";,")]
    rows = csv.reader([line], delimiter=delimiter or max(_DELIMITERS, key=line.count), skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]


def _addresses(cells: list[str]) -> list[str]:
    """A bare domain counts only where no URL is written out, since a name such as node.js looks like one."""
    words = (word for cell in cells for word in cell.strip("<>'").split())
    return [word for word in words if _WRITTEN_OUT.match(word)] or list(filter(BARE_ADDRESS.fullmatch, cells))

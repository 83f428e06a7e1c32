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
# The names of the column to read, the surest first.
_URL_COLUMNS = [
    re.compile(rf"\b(?:{names})\b", re.IGNORECASE)
    for names in ("urls?|seeds?", "links?|websites?|home ?pages?", "sites?|domains?|address(?:es)?")
]
_URL_THEN_WORD = re.compile(r"https?://\S*[;,|][^\W\d][\w-]*", re.IGNORECASE)
# After an address, a comment may hold anything. Elsewhere in a row, # is only text.
_COMMENT = re.compile(r"""^[\s"]*#.*|^(\s*[^\s,;|]+\.[^\s]+)\s+#.*""")
_QUOTED_CELL = re.compile(r"""(?:^|(?<=[\t;,|]))"[^"]*"(?=[\t;,|"\r\n]|$)""", re.MULTILINE)


def read_seed_list(content: bytes, name: str) -> list[str]:
    """Lines above the first address are titles or a header. Below it, a line without an address is an error."""
    if len(content) > MAX_LIST_BYTES:
        raise UsageError(f"{name} is larger than {MAX_LIST_BYTES >> 20} MB")
    text = html_to_unicode("text/plain", content)[1]
    # A cell may span lines. Its line breaks become spaces, so later line numbers are the spreadsheet's row numbers.
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    lines = [_COMMENT.sub(r"\1", line[:_MAX_LINE]).strip(" \N{NO-BREAK SPACE}") for line in text.splitlines()]
    seeds: list[str] = []
    delimiter, column = "", None
    for number, line in enumerate(lines, 1):
        try:
            cells = _cells(line, delimiter)
            if not seeds and column is not None and _addresses(cells) and not _addresses(cells[column : column + 1]):
                column = None
            candidates = cells if column is None else cells[column : column + 1]
            if found := _addresses(candidates):
                if not (seeds or delimiter) and all(map(_URL_THEN_WORD.fullmatch, filter(None, lines[number - 1 :]))):
                    raise UsageError("cannot tell where the URL ends; put it in double quotes, or add a header row")
                seeds += [address for address in found if parse_seed(address)]
            elif (seeds and any(candidates)) or "//" in "".join(candidates):
                raise UsageError(f"{line[:80]!r} holds no web address")
            elif not seeds and any(cells):
                named = (index for name in _URL_COLUMNS for index, cell in enumerate(cells) if name.search(cell))
                is_header = sum(map(bool, cells)) > 1
                delimiter = max(_DELIMITERS, key=line.count) if is_header else ""
                column = next(named, None) if is_header else None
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
    by_cell = [cell.strip("<>'").split() for cell in cells]
    written_out = [word for words in by_cell for word in words if _WRITTEN_OUT.match(word)]
    return written_out or [word for words in by_cell if all(map(BARE_ADDRESS.fullmatch, words)) for word in words]

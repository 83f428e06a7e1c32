"""The query language, parsed into a tree.

path  := query ((">" | ">N") query)*
query := all ("OR" all)*        all := one ("AND"? one)*        one := "NOT" one | "(" query ")" | term
term  := word | prefix* | "a phrase" | /regex/ | *
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from crawler.errors import QueryError

MAX_LENGTH = 4000
MAX_NESTING = 32
MAX_STEPS = 8
MAX_WITHIN = 20

_TOKEN = re.compile(
    r"""(?P<paren>[()])
      | (?P<jump>>[0-9]*(?=[\s()"“„]|$)|>(?=[^\W\d]))
      | (?P<phrase>["“„][^"“”]*["“”]\*?)
      | (?P<regex>/(?:\\.|[^/\\])+/)(?=[\s)]|$)
      | (?P<word>[^\s()"“”„]+)
      | (?P<stray>\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Words:
    """One word or a phrase. With `prefix`, the last word may go on."""

    text: str
    prefix: bool = False


@dataclass(frozen=True, slots=True)
class Regex:
    text: str


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"


@dataclass(frozen=True, slots=True)
class All:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Query", ...]


Term = Words | Regex
Query = Term | Not | All | AnyOf


@dataclass(frozen=True, slots=True)
class Stage:
    """One step of a path."""

    text: str
    within: int | None = None
    """How many links of any kind may lead here from the step before. None means one jump."""


def parse(text: str) -> Query:
    """A query of one step."""
    return _parser(text).whole()


def stages(text: str) -> list[Stage]:
    """The steps of a path. A query without > has one."""
    return _parser(text).path()


def _parser(text: str) -> "_Parser":
    if len(text) > MAX_LENGTH:
        raise QueryError(f"the query has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    if not text.strip():
        raise QueryError("the query is empty")
    return _Parser(text)


def terms(query: Query, negated: bool = False) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether the query wants it absent."""
    match query:
        case Not(part):
            yield from terms(part, not negated)
        case All(parts) | AnyOf(parts):
            for part in parts:
                yield from terms(part, negated)
        case _:
            yield query, negated


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text))
        self._position = 0

    def whole(self) -> Query:
        query = self._any_of(0)
        if self._peek():
            _fail(
                self._take(), "cannot be used here" if self._tokens[self._position - 1]["jump"] else "has no matching ("
            )
        return query

    def path(self) -> list[Stage]:
        found, start, within = [], 0, None
        self._any_of(0)
        while self._at_jump():
            jump = self._take()
            found.append(Stage(self._text[start : jump.start()].strip(), within))
            start, within = jump.end(), int(jump[0][1:]) if jump[0][1:] else None
            if within is not None and not 1 <= within <= MAX_WITHIN:
                _fail(jump, f"must allow from 1 to {MAX_WITHIN} links; put it in double quotes to search for it")
            if len(found) == MAX_STEPS:
                raise QueryError(f"a path may have at most {MAX_STEPS} steps")
            self._any_of(0)
        if self._peek():
            _fail(self._take(), "has no matching (")
        return [*found, Stage(self._text[start:].strip(), within)]

    def _any_of(self, nesting: int) -> Query:
        parts = [self._all(nesting)]
        while self._peek() == "OR":
            self._take()
            parts.append(self._all(nesting))
        return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))

    def _all(self, nesting: int) -> Query:
        parts = [self._one(nesting)]
        while self._peek() not in ("", ")", "OR") and not self._at_jump():
            if self._peek() == "AND":
                self._take()
            parts.append(self._one(nesting))
        return parts[0] if len(parts) == 1 else All(tuple(parts))

    def _one(self, nesting: int) -> Query:
        if nesting > MAX_NESTING:
            raise QueryError(f"the query nests deeper than {MAX_NESTING} levels")
        if not self._peek():
            _fail(self._tokens[-1], "needs a term after it")
        token = self._take()
        match ">" if token["jump"] else token[0]:
            case "NOT":
                return Not(self._one(nesting + 1))
            case "(":
                inner = self._any_of(nesting + 1)
                if not self._peek():
                    _fail(token, "is never closed")
                if self._take()["jump"]:
                    _fail(self._tokens[self._position - 1], "cannot stand inside parentheses")
                return inner
            case ")" | "OR" | "AND" | ">":
                _fail(token, "needs a term before it; put it in double quotes to search for it")
            case "*":
                return All(())
        return _term(token)

    def _at_jump(self) -> bool:
        return bool(self._peek() and self._tokens[self._position]["jump"])

    def _peek(self) -> str:
        return self._tokens[self._position][0] if self._position < len(self._tokens) else ""

    def _take(self) -> re.Match[str]:
        self._position += 1
        return self._tokens[self._position - 1]


def _term(token: re.Match[str]) -> Term:
    if token.lastgroup == "stray":
        _fail(token, "is never closed")
    if token.lastgroup == "regex":
        return Regex(token[0][1:-1])
    text = token[0].removesuffix("*")
    if token.lastgroup == "phrase":
        text = text[1:-1]
    elif "*" in text:
        _fail(token, "has * before its end; use a /regex/, or double quotes for a literal *")
    if not text.strip():
        _fail(token, "has nothing to search for")
    return Words(" ".join(text.split()), prefix=token[0].endswith("*"))


def _fail(token: re.Match[str], problem: str) -> NoReturn:
    raise QueryError(f"bad query: {token[0]} at character {token.start() + 1} {problem}")

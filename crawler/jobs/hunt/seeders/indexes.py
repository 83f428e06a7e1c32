"""Answers a query from the static search indexes that Sphinx and MkDocs publish."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any

import msgspec
from snowballstemmer.english_stemmer import EnglishStemmer
from snowballstemmer.porter_stemmer import PorterStemmer

from crawler.guidance.matching import Matcher, words_of
from crawler.guidance.query import All, AnyOf, Query, Words
from crawler.jobs.hunt.seeders.leads import HOLDS_THE_WORDS, NAMED_IN_TITLE, Lead
from crawler.web.documents import text_of
from crawler.web.fetch import Response

_TAG = re.compile(r"<[^<>]*>")
# Sphinx before version 5 leaves keys unquoted.
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=[{,])(\w+)(?=:)')
# Sphinx leaves these out of its index, so their absence says nothing.
_UNINDEXED = frozenset(
    """a and are as at be but by for if in into is it near no not of on or such that the their then there these they
    this to was will with""".split()  # noqa: SIM905
)

Postings = dict[str, int | list[int]]


class _SphinxIndex(msgspec.Struct):
    docnames: list[str]
    titles: list[str]
    terms: Postings
    titleterms: Postings
    alltitles: dict[str, list[list[Any]]] = {}
    indexentries: dict[str, list[list[Any]]] = {}


class _MkDocsSection(msgspec.Struct):
    location: str
    title: str = ""
    text: str = ""


class _MkDocsIndex(msgspec.Struct):
    docs: list[_MkDocsSection]


def sphinx(response: Response, matcher: Matcher, in_folders: bool) -> Iterator[Lead]:
    """The index knows which words each page has but not their order, so a lead is a candidate, not yet a hit."""
    index = _sphinx_index(text_of(response))
    anywhere = _documents(matcher.query, (index.terms, index.titleterms)) or set()
    in_headings = _documents(matcher.query, (index.titleterms,)) or set()
    headings = {number: _TAG.sub("", title) for number, title in enumerate(index.titles)}
    named = {number for number, title in headings.items() if matcher.match_text(title)}
    for title, places in (*index.alltitles.items(), *index.indexentries.items()):
        if matcher.match_text(title):
            for number, *_ in places:
                named.add(number)
                headings[number] = title
    for number in sorted(anywhere | named):
        name = index.docnames[number]
        address = f"{name}/".removesuffix("index/") or "./" if in_folders else f"{name}.html"
        middle = (NAMED_IN_TITLE + HOLDS_THE_WORDS) / 2 if number in in_headings else HOLDS_THE_WORDS
        yield Lead(f"./{address}", headings[number], NAMED_IN_TITLE if number in named else middle)


def mkdocs(response: Response, matcher: Matcher) -> Iterator[Lead]:
    """The index holds each page's whole text, in sections."""
    sections: dict[str, list[_MkDocsSection]] = defaultdict(list)
    for section in msgspec.json.decode(response.body, type=_MkDocsIndex).docs:
        sections[section.location.partition("#")[0]].append(section)
    for location, parts in sections.items():
        if matcher.match_text(_TAG.sub("", " ".join(f"{part.title} {part.text}" for part in parts))):
            yield Lead(f"../{location.lstrip('/')}", _TAG.sub("", parts[0].title), NAMED_IN_TITLE)


def _sphinx_index(script: str) -> _SphinxIndex:
    literal = script[script.index("{") : script.rindex("}") + 1]
    if not literal.startswith('{"'):
        literal = _STRING_OR_BARE_KEY.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], literal)
    return msgspec.json.decode(literal, type=_SphinxIndex)


def _documents(query: Query, tables: tuple[Postings, ...]) -> set[int] | None:
    """The pages that may match; None if the index cannot tell."""
    match query:
        case AnyOf(parts):
            return set().union(*(_documents(part, tables) or () for part in parts))
        case All(parts):
            known = [found for part in parts if (found := _documents(part, tables)) is not None]
        case Words(text, prefix):
            words = words_of(text)
            known = [
                _with_word(word, tables, prefix and word == words[-1])
                for word in words
                if word not in _UNINDEXED and len(word) > 2 and not word.isdecimal()
            ]
        case _:
            return None
    return reduce(set.intersection, known) if known else None


def _with_word(word: str, tables: tuple[Postings, ...], prefix: bool) -> set[int]:
    spellings = {word, PorterStemmer().stemWord(word), EnglishStemmer().stemWord(word)}
    found: set[int] = set()
    for table in tables:
        for key in spellings | ({key for key in table if key.startswith(word)} if prefix else set()):
            numbers = table.get(key, [])
            found.update([numbers] if isinstance(numbers, int) else numbers)
    return found

"""Says why a link got its estimate: the true statements about it whose removal would move the estimate most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crawler.guidance.estimate.address import Form, Vocabulary
from crawler.guidance.estimate.evidence import Column, Rows
from crawler.guidance.estimate.features import NAMES, features_of
from crawler.guidance.estimate.lessons import GROUPS, Lessons, Total
from crawler.guidance.estimate.network import Network
from crawler.guidance.estimate.placement import Role
from crawler.guidance.estimate.terms import WORD_BITS, Terms

MOST_REASONS = 3
_SMALLEST_EFFECT = 0.03

_WHERE = {
    Column.IN_ANCHOR: ("its anchor", ("ANCHOR_SHARE", "ANCHOR_DENSITY", "NAMING", "NEAR", "NEW_TO", "EXCLUSIVE")),
    Column.IN_NAME: ("its URL", ()),
    Column.IN_FOLDER: ("its directory's name", ()),
    Column.IN_HEADING: ("the heading above it", ()),
    Column.IN_BLOCK: ("the text around it", ()),
    Column.IN_VICINITY: ("the text near it", ()),
}
_FOR = {
    Vocabulary.CONTENTS: "looks like a table of contents",
    Vocabulary.INDEX: "looks like an index",
    Vocabulary.GUIDE: "looks like a guide or reference",
    Vocabulary.LISTING: "looks like a list of pages",
    Vocabulary.CHANGES: "looks like news or release notes",
    Vocabulary.LONG: "looks like a long page",
}
_AGAINST = (
    (Column.VOCABULARY, Vocabulary.CHORE, "looks like a login, legal or similar page"),
    (Column.VOCABULARY, Vocabulary.SOURCE, "looks like source or a download"),
    (Column.FORM, Form.VARIANT, "looks like a translation or another version"),
    (Column.FORM, Form.NOT_A_PAGE, "not a web page"),
    (Column.ROLE, Role.NAVIGATION, "in a menu"),
)
_AMOUNTS = (
    (Column.HINTED, "its anchor or URL has hint words", ("HINTED", "HINT_NEW")),
    (Column.HINT_PROGRESS, "its path follows the hints", ("HINT_PROGRESS",)),
    (Column.FROM_HITS, "linked from a hit", ("FROM_HITS", "VOTES_OF_HITS")),
    (Column.PARENT_RELEVANCE, "linked from a page with query words", ("PARENT_RELEVANCE", "VOTES_OF_RELEVANT")),
    (Column.SUBITEMS, "heads a list of its own", ("SUBITEMS",)),
)


class _Statement(NamedTuple):
    text: str
    features: tuple[str, ...]
    """How the names of the features that it rests on begin."""
    favourable: bool = True


def main_reasons(row: Rows, lessons: Lessons, terms: Terms, network: Network) -> list[str]:
    statements = list(_statements(row, lessons, terms))
    kept = [[not name.startswith(statement.features) for name in NAMES] for statement in statements]
    promise = network.promise(features_of(row, lessons, terms) * np.array([[True] * len(NAMES), *kept]))
    effects = [
        (effect if statement.favourable else -effect, statement.text)
        for statement, effect in zip(statements, (promise[0] - promise[1:]).tolist(), strict=True)
    ]
    reasons = [text for effect, text in sorted(effects, reverse=True) if effect > _SMALLEST_EFFECT]
    return reasons[:MOST_REASONS] or ["no strong clue"]


def _statements(row: Rows, lessons: Lessons, terms: Terms) -> Iterator[_Statement]:
    evidence = row[0].tolist()
    told = 0
    for column, (place, related) in _WHERE.items():
        # The text around a link includes its anchor, so each word is told once, where it is closest.
        words = [f'"{word.spelling}"' for word in terms.words if evidence[column] & ~told & 1 << word.channel]
        told |= evidence[column]
        if words:
            named = "query words" if len(terms.words) > WORD_BITS else ", ".join(words)
            yield _Statement(f"{named} in {place}", (column.name, *related))
    for column, text, features in _AMOUNTS:
        if evidence[column]:
            yield _Statement(text, features)
    if (evidence[Column.FRAGMENTS_1] << 8 | evidence[Column.FRAGMENTS_2]).bit_count() > 2:
        yield _Statement("links point at several parts of it", ("FRAGMENTS", "REPEATS"))
    for kind, text in _FOR.items():
        if evidence[Column.VOCABULARY] & kind:
            yield _Statement(text, (f"VOCABULARY.{kind.name}",))
    for column, flag, text in _AGAINST:
        if evidence[column] & flag:
            yield _Statement(text, (f"{column.name}.{flag.name}",), favourable=False)

    groups = lessons.of_groups(row)[0]
    if groups[:, Total.HITS].max() > 0:
        yield _Statement("similar links led to hits", tuple(f"GROUP.{group.name}.HITS" for group in GROUPS))
    elif groups[:, Total.PAGES].max() > 0:
        yield _Statement("similar links have mostly missed", ("GROUP",), favourable=False)

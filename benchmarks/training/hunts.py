"""Draws hunts from a site.

A needle is a phrase from a heading that is on 1 to 3 pages, a topic is one on 20 to 80, and a buried phrase is on 6 to
20 pages but in no heading and no link.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from benchmarks.training.sites import Site
from benchmarks.training.snapshot import Snapshot, cached, snapshot_of

# The fewest and most pages that hold the phrase, and how many of them the hunt must find.
KINDS = {"needle": (1, 3, 1), "topic": (20, 80, 10), "buried": (6, 20, 3)}
FORMS = ("word", "words", "or", "hinted")
DRAWN_OF_EACH_KIND = 80
_PAIR = re.compile(r"(?<![^ ])(?=([a-z]{3,}) ([a-z]{3,})[ .,])")
_WORD = re.compile(r"\b[a-z]{4,}\b")
_COMMON = frozenset(
    """about after all also and any are been before but can could does each for from has have how into its may more must
    new not one only other same see should some such than that the their then there these they this those two use used
    uses using was were what when where which while will with would you your""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Hunt:
    site: str
    kind: str
    form: str
    query: str
    goal: int
    matches: frozenset[str]
    hints: tuple[str, ...] = ()
    start: str = ""
    """In place of the site's own start page."""


def hunts_on(site: Site) -> list[Hunt]:
    return cached(f"hunts-{site.name}", lambda: list(_draw(site.name, snapshot_of(site))))


def _draw(name: str, snapshot: Snapshot) -> Iterator[Hunt]:
    """Of each kind: phrases, then half as many hunts in the other forms."""
    rng = random.Random(name)
    phrase_pools, word_pools = _pools(snapshot, _phrases), _pools(snapshot, _words)
    for kind, (_, _, goal) in KINDS.items():
        phrases = rng.sample(phrase_pools[kind], min(len(phrase_pools[kind]), 2 * DRAWN_OF_EACH_KIND))
        plain_count = min(DRAWN_OF_EACH_KIND, len(phrases) * 3 // 4)
        for number, phrase in enumerate(phrases[: plain_count * 3 // 2]):
            hunt = Hunt(name, kind, "phrase", f'"{phrase}"', goal, _pages_with(snapshot, phrase))
            if number >= plain_count:
                hunt = _varied(hunt, FORMS[number % len(FORMS)], snapshot, word_pools[kind] or phrases, rng)
            if len(hunt.matches) >= goal and snapshot.urls[0] not in hunt.matches:
                yield hunt


def _varied(hunt: Hunt, form: str, snapshot: Snapshot, words: list[str], rng: random.Random) -> Hunt:
    hunt, other = replace(hunt, form=form), rng.choice(words)
    if form == "word":
        return replace(hunt, query=f'"{other}"', matches=_pages_with(snapshot, other))
    if form == "or":
        return replace(hunt, query=f'{hunt.query} OR "{other}"', matches=hunt.matches | _pages_with(snapshot, other))
    target = snapshot.urls.index(rng.choice(sorted(hunt.matches)))
    if form == "words":
        every = hunt.query.strip('"').split() + _some_words(snapshot.headings[target], rng.randrange(3), rng)
        matches = frozenset.intersection(*(_pages_with(snapshot, word) for word in every))
        return replace(hunt, query=" ".join(every), matches=matches)
    # Someone who gives hints knows roughly where the page is, and is sometimes wrong.
    if rng.random() < 0.15:
        target = rng.randrange(len(snapshot.urls))
    hints = (" ".join(_some_words(snapshot.headings[page][:1], 2, rng)) for page in (snapshot.parents[target], target))
    return replace(hunt, hints=tuple(filter(None, hints)))


def _pools(snapshot: Snapshot, terms_in) -> dict[str, list[str]]:
    pages_with = Counter(term for text in snapshot.texts for term in terms_in(text))
    headed = {term for headings in snapshot.headings for heading in headings for term in terms_in(heading + " ")}
    linked = {term for anchor in snapshot.anchors for term in terms_in(" ".join(re.findall(r"\w+|\|", anchor)) + " ")}
    at_start = terms_in(snapshot.texts[0])

    def of_kind(kind: str, terms: set[str]) -> list[str]:
        fewest, most, _ = KINDS[kind]
        return sorted(term for term in terms - at_start if fewest <= pages_with[term] <= most)

    topics = of_kind("topic", headed)
    # A small site has few widespread phrases in its headings, so some come from its body text.
    others = of_kind("topic", pages_with.keys() - headed)
    topics += random.Random(0).sample(others, min(len(others), max(0, DRAWN_OF_EACH_KIND - len(topics))))
    buried = of_kind("buried", pages_with.keys() - headed - linked)
    return {"needle": of_kind("needle", headed), "topic": topics, "buried": buried}


def _phrases(text: str) -> set[str]:
    return {f"{a} {b}" for a, b in set(_PAIR.findall(text)) if a != b and a not in _COMMON and b not in _COMMON}


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text)) - _COMMON


def _some_words(headings: list[str], count: int, rng: random.Random) -> list[str]:
    words = sorted(_words(" ".join(headings)))
    return rng.sample(words, min(count, len(words)))


def _pages_with(snapshot: Snapshot, term: str) -> frozenset[str]:
    whole = re.compile(rf"{term}\b(?<!\w{term})").search
    return frozenset(
        url for url, text in zip(snapshot.urls, snapshot.texts, strict=True) if term in text and whole(text)
    )

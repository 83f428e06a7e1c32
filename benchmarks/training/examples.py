"""Collects training examples by hunting with the current weights and looking at the frontier along the way."""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.training.hunts import KINDS, Hunt
from benchmarks.training.replay import Replay
from benchmarks.training.sites import Site
from benchmarks.training.snapshot import Snapshot
from benchmarks.training.worth import Oracle
from crawler.guidance.estimate.network import Network
from crawler.guidance.navigator import evidence_in

CHOICE_SIZE = 48
_FAVOURITES = 16
_VALUABLE = 10
_MOST_REQUESTS = 150
_MOST_REQUESTS_ON_A_ROUTE = 40
_SITEMAP_CHANCE = 0.04
_INNER_START_CHANCE = 0.25


class Choice(NamedTuple):
    """A sample of the frontier at one moment, padded to CHOICE_SIZE links."""

    features: np.ndarray
    worth: np.ndarray
    stands_for: np.ndarray
    """How many waiting links each sampled one represents; 0 for padding."""


def choices_in(site: Site, snapshot: Snapshot, hunt: Hunt, network: Network, rng: random.Random) -> list[Choice]:
    if rng.random() < _INNER_START_CHANCE and not hunt.hints:
        hunt = replace(hunt, start=rng.choice(snapshot.urls[:100]))
    limit = _MOST_REQUESTS if hunt.kind in KINDS else _MOST_REQUESTS_ON_A_ROUTE
    replay, oracle, choices = Replay(site, hunt, network=network), Oracle(snapshot, hunt), []
    for number, _ in enumerate(replay.steps(limit)):
        if number == 0 and rng.random() < _SITEMAP_CHANCE:
            pages = [url for url, text in zip(snapshot.urls, snapshot.texts, strict=True) if text]
            replay.add_sitemap(rng.sample(pages, min(len(pages), 4000)))
        # The measure is a geometric mean, to which a wasted request matters less the later it comes.
        if replay.hits < hunt.goal and len(replay.waiting) > 1 and rng.random() < 3 / (number + 4):
            choices.append(_sample(replay, oracle, rng))
    return choices


def _sample(replay: Replay, oracle: Oracle, rng: random.Random) -> Choice:
    urls = replay.best_waiting()
    worth = oracle.worth(replay.fetched)[[oracle.numbers[url] for url in urls]]
    picked = list(range(min(len(urls), _FAVOURITES)))
    stands_for = [1.0] * len(picked)
    valuable = worth[_FAVOURITES:] > 0.2 * worth.max()
    for members, most in ((valuable, _FAVOURITES + _VALUABLE), (~valuable, CHOICE_SIZE)):
        group = (np.flatnonzero(members) + _FAVOURITES).tolist()
        drawn = rng.sample(group, min(len(group), most - len(picked)))
        picked += drawn
        stands_for += [len(group) / len(drawn) for _ in drawn]
    padding = [0] * (CHOICE_SIZE - len(picked))
    evidence = [evidence_in(replay.waiting[urls[place]].note) for place in picked + padding]
    features = replay.navigator.estimator.features(evidence, replay.lessons.astype(np.int32).tobytes())
    return Choice(features.astype(np.float16), worth[picked + padding], np.array(stands_for + padding, np.float32))

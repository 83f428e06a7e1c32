"""Training in rounds: hunt with the newest weights, add the choices met to all earlier ones, and fit again.

Each fold has a network of its own that is fitted without that fold's sites, and only that network hunts on them.
"""

import gc
import random
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from multiprocessing import get_context
from typing import TypeVar

from benchmarks.training.campus import Campus
from benchmarks.training.examples import Choice, choices_in
from benchmarks.training.fit import fit, untrained
from benchmarks.training.hunts import KINDS, hunts_on
from benchmarks.training.measure import Result, against_shark
from benchmarks.training.sites import ALL_SOURCES, PAGES_KEPT, SOURCES, packaged_site
from benchmarks.training.snapshot import snapshot_of, take_snapshot
from crawler.guidance.estimate import mentions
from crawler.guidance.estimate.network import Network

T = TypeVar("T")
Networks = dict[int | None, Network]
"""By the fold left out; None leaves out nothing."""

PROCESSES = 2
# In each round: the hunts of each kind on each real site, and the number of generated sites.
ROUNDS = ((20, 60), (35, 120), (35, 120))
_FOLDS = sorted({source.fold for source in SOURCES.values()})
_GENERATED = "generated"
# Lower seeds are left for the tests.
_FIRST_CAMPUS = 1000

_jobs: Sequence[Callable] = ()


def train() -> tuple[Network, Networks]:
    """The network to ship, and one for each fold."""
    for name in ALL_SOURCES:
        packaged_site(name)
    networks: Networks = dict.fromkeys([None, *_FOLDS], untrained())
    choices: dict[int | None, list[Choice]] = {fold: [] for fold in networks}
    folds = {_GENERATED: None} | {name: source.fold for name, source in ALL_SOURCES.items()}
    for number in range(len(ROUNDS)):
        collected = _in_parallel([partial(_collect, name, networks[fold], number) for name, fold in folds.items()])
        for fold, found in zip(folds.values(), collected, strict=True):
            choices[fold] += found
        print(f"round {number + 1}: {sum(map(len, choices.values())):,} choices", file=sys.stderr)
        allowed = [
            [choice for fold, found in choices.items() if fold is None or fold != left_out for choice in found]
            for left_out in networks
        ]
        networks = dict(zip(networks, _in_parallel([partial(fit, each) for each in allowed]), strict=True))
    return networks.pop(None), networks


def validate(held_out: Networks) -> list[Result]:
    jobs = [partial(against_shark, packaged_site(name), held_out[source.fold]) for name, source in SOURCES.items()]
    return [result for results in _in_parallel(jobs) for result in results]


def _collect(name: str, network: Network, round_number: int) -> list[Choice]:
    rng = random.Random(f"{name} {round_number}")
    of_each_kind, campuses = ROUNDS[round_number]
    choices = []
    if name == _GENERATED:
        for _ in range(campuses):
            campus = Campus(rng.randrange(_FIRST_CAMPUS, 1 << 30), signposted=rng.random() < 0.5)
            snapshot = take_snapshot(campus.site)
            for hunt in campus.hunts():
                choices += choices_in(campus.site, snapshot, hunt, network, rng)
        return choices
    site = packaged_site(name)
    snapshot, hunts = snapshot_of(site), hunts_on(site)
    for kind in KINDS:
        pool = [hunt for hunt in hunts if hunt.kind == kind]
        for hunt in rng.sample(pool, min(len(pool), of_each_kind)):
            choices += choices_in(site, snapshot, hunt, network, rng)
    return choices


def _in_parallel(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each job gets a fresh fork, which inherits its arguments uncopied and frees its parsed pages on exit."""
    global _jobs
    _jobs = jobs
    with get_context("fork").Pool(PROCESSES, maxtasksperchild=1) as pool:
        return pool.map(_run, range(len(jobs)), chunksize=1)


def _run(number: int):
    # A live hunt meets a page once, but replays meet it hundreds of times.
    mentions.outline_of = lru_cache(PAGES_KEPT)(mentions.outline_of)
    gc.set_threshold(100_000, 50, 1000)
    return _jobs[number]()

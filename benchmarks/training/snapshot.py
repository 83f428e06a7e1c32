"""A whole site read once: what hunts are drawn from and what links are valued by. The chooser never sees it."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from benchmarks.training.sites import CACHE, Site
from crawler.web.links import anchor_text

T = TypeVar("T")


@dataclass
class Snapshot:
    urls: list[str]
    """In breadth-first order. Pages are known by their place in this list."""
    parents: list[int]
    texts: list[str]
    """Lower case, between spaces; empty for a dead link."""
    headings: list[list[str]]
    anchors: list[str]
    """Each distinct label: the anchor texts from one page to another, in lower case."""
    edges: np.ndarray
    """Three rows: source page, target page, label."""


def take_snapshot(site: Site) -> Snapshot:
    urls, numbers, parents = [site.start], {site.start: 0}, [0]
    texts, headings, edges = [], [], []
    labels: dict[str, int] = {}
    for number, url in enumerate(urls):
        fetched = site.parse(url)
        texts.append(f" {fetched.page.text.lower()} " if fetched else "")
        titles = fetched.page.root.iter("h1", "h2", "h3") if fetched else ()
        headings.append([" ".join("".join(title.itertext()).lower().split()) for title in titles])
        for link in fetched.offered if fetched else ():
            if link.url not in numbers:
                numbers[link.url] = len(urls)
                urls.append(link.url)
                parents.append(number)
            if link.url != url:
                label = " | ".join(dict.fromkeys(map(anchor_text, link.elements))).lower()
                edges.append((number, numbers[link.url], labels.setdefault(label, len(labels))))
    return Snapshot(urls, parents, texts, headings, list(labels), np.array(edges, np.int32).T.copy())


def cached(name: str, make: Callable[[], T]) -> T:
    file = CACHE / f"{name}.pickle"
    if file.exists():
        return pickle.loads(file.read_bytes())
    made = make()
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps(made))
    unfinished.rename(file)
    return made


def snapshot_of(site: Site) -> Snapshot:
    return cached(f"snapshot-{site.name}", lambda: take_snapshot(site))

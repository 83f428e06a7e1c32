"""Classes every link as down, side, back or navigation, and stores the graph.

It holds some numbers for each URL, and the links of one block at a time.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Literal

import numpy as np

from crawler.corpus.atlas import Atlas
from crawler.corpus.graph import BLOCK, KINDS, STORED, Mask, Numbers

# A target is navigation for a site if this share of its HTML pages link to it, and at least this many.
NAVIGATION_SHARE = 2 / 3
NAVIGATION_PAGES = 5
# While a site is being read, a link is trusted once this many pages are known and under this share of them have it.
_PAGES_TO_JUDGE_BY = 8
_TRUSTED_SHARE = 1 / 3
_MAX_ANCESTORS = 32
_ALIAS_DOUBLINGS = 4
_DOWN, _SIDE, _BACK, _NAVIGATION = range(4)
_PAGE = np.dtype(
    [("id", "i4"), ("folder", "i4"), ("index", "?"), ("html", "?"), ("up", "i4"), ("same", "i4"), ("digest", "i8")]
)

Caution = Literal["none", "likely", "certain"]
"""With caution, links that later pages may show to lead nowhere are classed as navigation."""


def chart(atlas: Atlas, caution: Caution = "none") -> None:
    """Call it within a transaction."""
    survey, database = _Survey(atlas, caution), atlas.database
    database.execute("DELETE FROM graph")
    for block, sources, targets, in_menu in survey.blocks():
        kinds = survey.classed(sources, targets, in_menu)
        for number, kind in enumerate(KINDS):
            if (chosen := (kinds == number) & (sources != targets)).any():
                counts = np.bincount(sources[chosen] - block * BLOCK, minlength=BLOCK)
                row = (kind, block, counts.astype(STORED).tobytes(), targets[chosen].astype(STORED).tobytes())
                database.execute("INSERT INTO graph VALUES (?, ?, ?, ?)", row)
    for name, numbers in (("stands_for", survey.stands_for), ("twin", survey.twins())):
        database.execute("REPLACE INTO arrays VALUES (?, ?)", (name, numbers.astype(STORED).tobytes()))
    atlas.set_state("revision", atlas.state("revision") + 1)


class _Survey:
    def __init__(self, atlas: Atlas, caution: Caution) -> None:
        self._database, self._caution = atlas.database, caution
        rows = np.fromiter(
            self._database.execute("SELECT id, folder, is_index, is_html, up, same_as, digest FROM pages"), _PAGE
        )
        self._pages = np.zeros(atlas.size(), _PAGE)
        self._pages[rows["id"]] = rows
        self._was_read: Mask = self._pages["id"] > 0
        self._is_index = self._pages["index"].copy()
        self.stands_for = self._aliases()
        self._is_page = self._was_read & (self.stands_for == np.arange(len(self._pages)))
        self._folder, self._folder_end, self._site = self._folder_ranks()[:, self._pages["folder"]]
        up = self.stands_for[self._pages["up"]]
        self._up = np.where(self._is_page[up] & (self._folder[up] == self._folder) & ~self._is_index, up, 0)
        self._up_is_unread = (self._pages["up"] > 0) & ~self._is_page[up]
        self._site_size = np.bincount(self._site[self._is_page & self._pages["html"]], minlength=self._site.max() + 1)
        self._from_own_site = np.zeros(len(self._pages), np.int64)
        self._from_other_sites: Counter[int] = Counter()
        for _, sources, targets, _ in self.blocks():
            at_home = self._site[sources] == self._site[targets]
            np.add.at(self._from_own_site, targets[at_home], 1)
            self._from_other_sites.update(self._crossings(sources[~at_home], targets[~at_home]))

    def blocks(self) -> Iterator[tuple[int, Numbers, Numbers, Mask]]:
        """The distinct links between pages, in order. A variant's links count as its canonical page's."""
        linking = np.flatnonzero(self._was_read & self._is_page[self.stands_for])
        linking = linking[np.argsort(self.stands_for[linking], kind="stable")]
        blocks, firsts = np.unique(self.stands_for[linking] // BLOCK, return_index=True)
        query = "SELECT links.id, targets FROM json_each(?) AS listed JOIN links ON links.id = listed.value"
        for block, pages in zip(blocks.tolist(), np.split(linking, firsts[1:]), strict=False):
            owners, packed = zip(*self._database.execute(query, [json.dumps(pages.tolist())]), strict=True)
            signed = np.frombuffer(b"".join(packed), STORED)
            sources = np.repeat(self.stands_for[list(owners)], [len(each) // STORED.itemsize for each in packed])
            targets = self.stands_for[np.abs(signed)]
            keys = np.sort((sources << 32 | targets << 1 | (signed < 0))[self._is_page[targets]])
            keys = keys[np.diff(keys >> 1, prepend=-1) != 0]
            yield block, keys >> 32, (keys & 0xFFFFFFFF) >> 1, keys & 1 == 1

    def classed(self, sources: Numbers, targets: Numbers, in_menu: Mask) -> Numbers:
        here, there = self._folder[sources], self._folder[targets]
        beside, from_index = here == there, self._is_index[sources]
        to_own_index = beside & self._is_index[targets]
        declared_down = self._descends(targets, sources, beside)[0]
        declared_back, may_be_back = self._descends(sources, targets, beside)
        down = (
            (here < there) & (there < self._folder_end[sources]) | beside & from_index & ~to_own_index | declared_down
        )
        back = (there < here) & (here < self._folder_end[targets]) | to_own_index | declared_back
        doubtful = in_menu | self._is_on_most_pages(sources, targets) | may_be_back & (self._caution != "none")
        # A menu still leads down from the page that heads the section.
        heads = down & (from_index | declared_down)
        return np.select([heads, back, doubtful, down], [_DOWN, _BACK, _NAVIGATION, _DOWN], _SIDE)

    def twins(self) -> Numbers:
        twin, pages = np.arange(len(self._pages)), np.flatnonzero(self._is_page & (self._pages["digest"] != 0))
        _, firsts, groups = np.unique(self._pages["digest"][pages], return_index=True, return_inverse=True)
        twin[pages] = pages[firsts[groups]]
        return twin

    def _aliases(self) -> Numbers:
        redirected = np.arange(len(self._pages))
        for page, target in self._database.execute("SELECT id, target FROM redirects"):
            redirected[page] = target
        redirected = _ends(redirected)
        declared = redirected[self._pages["same"]]
        # A canonical link counts only if it names a page that can be a result.
        step = np.where(self._pages["digest"][declared] != 0, declared, np.arange(len(declared)))
        if self._caution != "none":
            step[(self._pages["same"] > 0) & ~self._was_read[declared]] = 0
        return _ends(step)[redirected]

    def _folder_ranks(self) -> Numbers:
        """For each folder: its rank in the order of paths, the rank after its last subfolder, and its site."""
        (highest,) = self._database.execute("SELECT coalesce(max(id), 0) FROM folders").fetchone()
        ranks = np.zeros((3, highest + 1), np.int64)
        ranks[1, 1:] = highest + 1
        above: list[tuple[int, str]] = []
        host, site = "", 0
        for rank, (folder, path) in enumerate(self._database.execute("SELECT * FROM folders ORDER BY path"), 1):
            while above and not path.startswith(above[-1][1]):
                ranks[1, above.pop()[0]] = rank
            above.append((folder, path))
            if path.partition("/")[0] != host:
                host, site = path.partition("/")[0], site + 1
            ranks[0, folder], ranks[2, folder] = rank, site
        return ranks

    def _descends(self, lower: Numbers, upper: Numbers, among: Mask) -> tuple[Mask, Mask]:
        """Whether each page has declared the other its ancestor, and whether its line leads to an unread page."""
        found, open_ended = np.zeros((2, len(lower)), bool)
        positions = np.flatnonzero(among)
        climbers = lower[positions]
        for _ in range(_MAX_ANCESTORS):
            open_ended[positions] |= self._up_is_unread[climbers]
            climbers = self._up[climbers]
            positions, climbers = positions[climbers > 0], climbers[climbers > 0]
            if not len(positions):
                break
            found[positions] |= climbers == upper[positions]
        return found, open_ended

    def _is_on_most_pages(self, sources: Numbers, targets: Numbers) -> Mask:
        if self._caution == "certain":
            return np.ones(len(sources), bool)
        having, pages = self._from_own_site[targets], self._site_size[self._site[sources]]
        abroad = self._site[sources] != self._site[targets]
        having[abroad] = [self._from_other_sites[key] for key in self._crossings(sources[abroad], targets[abroad])]
        if self._caution == "likely":
            return np.asarray((pages < _PAGES_TO_JUDGE_BY) | (having >= _TRUSTED_SHARE * pages))
        return np.asarray((having >= NAVIGATION_PAGES) & (having >= NAVIGATION_SHARE * pages))

    def _crossings(self, sources: Numbers, targets: Numbers) -> list[int]:
        keys: list[int] = (self._site[sources] << 32 | targets).tolist()
        return keys


def _ends(step: Numbers) -> Numbers:
    """Where each chain of steps ends. A URL whose chain goes round, or on too long, stands for itself."""
    end = step
    for _ in range(_ALIAS_DOUBLINGS):
        end = end[end]
    return np.where(step[end] == end, end, np.arange(len(step)))

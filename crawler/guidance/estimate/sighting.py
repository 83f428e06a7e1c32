"""The evidence that one page gives on its links."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from crawler.guidance.estimate.address import AddressReader, label_of, readable_target
from crawler.guidance.estimate.evidence import WIDTH, Column, Rows, squash, to_rows
from crawler.guidance.estimate.lessons import Lessons, relevance_of
from crawler.guidance.estimate.mentions import Mentions
from crawler.guidance.estimate.outline import ANCHOR, BLOCK, HEADING
from crawler.guidance.estimate.placement import PlacementReader
from crawler.guidance.estimate.terms import BITS, Terms
from crawler.guidance.scene import Scene
from crawler.web.links import Link

# A link's place on further pages adds little, and most sightings are of the same few menu links.
_PLACEMENTS_READ = 3
# Close reading costs more than parsing. After the early pages it takes a good share of the query, and later a hit.
EARLY_PAGES = 100
LATE_PAGES = 400
_SHARE_WORTH_READING = 0.4
_FRAGMENTS_READ = 32
_NO_ADDRESS = (0,) * (Column.IN_ANCHOR + 1)
_NO_CONTEXT = (0,) * (Column.PARENT - Column.IN_BLOCK)
_NO_PLACEMENT = (0,) * (Column.FRAGMENTS_1 - Column.PARENT), (0,) * (Column.REPEATS - Column.LIST_DEPTH)


def sight(terms: Terms, scene: Scene, links: Sequence[Link], known: Rows, lessons: Lessons) -> Rows:
    counts = terms.counts(scene.page)
    mentioned = sum(weight for weight, count in zip(lessons.weights, counts, strict=False) if count)
    seen = _links_alone(terms, scene, links, known, _page_row(scene, counts, mentioned))

    early = scene.number < EARLY_PAGES
    promising = mentioned > _SHARE_WORTH_READING and scene.number < LATE_PAGES
    for_query = promising or (mentioned > 0 and (early or scene.matched))
    for_hints = early and any(scene.page.mentions(word.stem) for word in terms.hint_words)
    mentions = Mentions(scene.page, links) if for_query or for_hints else None
    on_path = terms.mask(" | ".join(scene.anchors).lower())
    if mentions or on_path or np.count_nonzero(seen[:, Column.IN_NAME : Column.IN_ANCHOR + 1]):
        _note_query(seen, terms, lessons.weights, on_path, mentions if for_query else None)
    if terms.hint_words:
        _note_hints(seen, terms, scene, links, mentions)
    return seen


def _page_row(scene: Scene, counts: Sequence[int], mentioned: float) -> bytearray:
    """The columns that are the same for all links on the page."""
    relevance = relevance_of(counts) * mentioned
    # A page has one vote, and each of its links gets a part.
    vote = 64 / (len(scene.links) + 3) ** 0.5
    row = bytearray(WIDTH)
    row[Column.PROMINENCE] = 255 - squash(len(scene.links))
    row[Column.SHALLOWNESS] = 255 // (scene.depth + 1)
    row[Column.PARENT_RELEVANCE] = round(255 * relevance)
    row[Column.SIGHTINGS] = 1
    row[Column.FROM_HITS] = scene.matched
    row[Column.VOTES] = round(vote / 2)
    row[Column.VOTES_OF_HITS] = round(vote * scene.matched)
    row[Column.VOTES_OF_RELEVANT] = round(vote * relevance)
    return row


def _links_alone(terms: Terms, scene: Scene, links: Sequence[Link], known: Rows, page_row: bytearray) -> Rows:
    """All that can be known without reading the page's text."""
    addresses, placements = AddressReader(terms, scene.page.url), PlacementReader(scene.page.url)
    shared = page_row[Column.PROMINENCE :]
    order = {link.url: number for number, link in enumerate(scene.links)}
    rows = bytearray()
    for link, sightings in zip(links, known[:, Column.SIGHTINGS].tolist(), strict=True):
        elements = link.elements
        rows.extend(_NO_ADDRESS if sightings else addresses.read(link))
        rows.extend(_NO_CONTEXT)
        place, nesting = placements.read(link, not sightings) if sightings < _PLACEMENTS_READ else _NO_PLACEMENT
        rows.extend(place)
        rows += _fragment_bits(link).to_bytes(2)
        rows.extend(nesting)
        rows.append(squash(len(elements)))
        rows.append(255 - 255 * order.get(link.url, 0) // (len(order) + 8) if elements else 0)
        rows += shared
    return np.frombuffer(rows, np.uint8).reshape(-1, WIDTH)


def _fragment_bits(link: Link) -> int:
    bits = 0
    for element in link.elements[:_FRAGMENTS_READ]:
        if fragment := element.get("href", "").partition("#")[2]:
            bits |= 1 << (crc32(fragment.encode()) & 15)
    return bits


def _note_query(seen: Rows, terms: Terms, weights: Sequence[float], on_path: int, mentions: Mentions | None) -> None:
    shares = (BITS @ weights * 255).round().astype(np.uint8)
    if mentions:
        mentions.note_query(seen, terms, weights, shares)
    else:
        seen[:, Column.ANCHOR_SHARE] = shares[seen[:, Column.IN_ANCHOR]]
    named = seen[:, Column.IN_ANCHOR] | seen[:, Column.IN_NAME]
    # Among a thousand links that name a word, naming it says little.
    rivals = np.maximum(BITS[named].sum(axis=0), 1)
    seen[:, Column.EXCLUSIVENESS] = (BITS[named] * 255 / np.sqrt(rivals)) @ weights
    seen[:, Column.PATH_SHARE] = shares[on_path]
    seen[:, Column.NEW_TO_PATH] = shares[named & (255 - on_path)]


def _note_hints(seen: Rows, terms: Terms, scene: Scene, links: Sequence[Link], mentions: Mentions | None) -> None:
    here = readable_target(scene.page.url)
    on_path = terms.hint_mask(" | ".join((*scene.anchors, scene.page.title, here)).lower())
    # The anchors alone forget a hint that was met in a heading, or many hops ago.
    on_path |= terms.hints_met(to_rows([scene.evidence])[0, Column.HINT_PROGRESS])
    named = np.array([terms.hint_mask(f"{label_of(link)} {readable_target(link.url)}") for link in links], np.uint8)
    above = nearby = named
    if mentions:
        masks = mentions.hint_masks(terms)
        named = named | masks[:, ANCHOR]
        above = named | masks[:, HEADING]
        nearby = above | masks[:, BLOCK]
    share, progress = terms.hint_share, terms.hint_progress
    seen[:, Column.HINTED] = share[named]
    seen[:, Column.HINTED_NEARBY] = share[nearby]
    seen[:, Column.HINT_NEW_TO_PATH] = progress[named | on_path] - progress[on_path]
    seen[:, Column.HINT_PROGRESS] = progress[above | on_path]
    # No link on a seed is down the wrong branch.
    if scene.depth:
        seen[:, Column.HINT_OUT_OF_TURN] = share[above | on_path] - progress[above | on_path]

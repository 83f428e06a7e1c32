"""Word-level differences between two texts. Lines are aligned first, and then the words of those that differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import regex
from rapidfuzz.distance import Indel

from crawler.jobs.watch.changes import Passage, Piece

CONTEXT_LENGTH = 60
# An exact alignment takes a bit of memory for each pair of items.
_MAX_PAIRS = 50_000_000
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_words = regex.compile(rf"(?:[{_UNSPACED}]\p{{M}}*|[^\s{_UNSPACED}]+)\s*|\s+").findall
_idle_space = regex.compile(r"(?<!\d)\s+|\s+(?![\d\s])")

Stretch = tuple[bool, slice, slice]
"""Whether two runs of items are equal, and where each stands."""


def squeezed(text: str) -> str:
    """What is compared. Space comes and goes with markup, but between digits it decides which numbers are meant."""
    return _idle_space.sub("", " ".join(text.split()))


def compare(old: str, new: str, any_order: bool = False) -> list[Piece]:
    """The pieces that are not `removed` spell the new text; those not `added` spell the old, but for its spacing.

    With `any_order`, a line that only moved is the same, unless nothing else differs.
    """
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    stretches = [(same, before[left], after[right]) for same, left, right in _aligned(before, after)]
    if any_order and Counter(before) != Counter(after):
        stretches = list(_without_moves(stretches))
    pieces: list[Piece] = []
    for same, gone, come in stretches:
        pieces += [Piece("same", "".join(come))] if same else _compare_words("".join(gone), "".join(come))
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.mark)
    return [Piece(mark, "".join(piece.text for piece in run)) for mark, run in runs]


def passages(pieces: Sequence[Piece]) -> list[Passage]:
    """The places that differ, each on one line with some words around it."""
    found: list[list[Piece]] = [[]]
    for position, piece in enumerate(pieces):
        text, is_last = piece.text.replace("\n", " "), position == len(pieces) - 1
        if piece.mark != "same" or (position and not is_last and len(text) <= 2 * CONTEXT_LENGTH):
            found[-1].append(Piece(piece.mark, text))
            continue
        if position:
            found[-1].append(Piece("same", _opening(text, CONTEXT_LENGTH)))
        if not is_last:
            found.append([Piece("same", _opening(text[::-1], CONTEXT_LENGTH)[::-1])])
    return [tuple(passage) for passage in found if passage]


def abridged(whole: Sequence[Passage], room: int, longest_piece: int) -> tuple[Passage, ...]:
    """As many passages as fit in about `room` characters, and then one that counts the rest."""
    kept: list[Passage] = []
    for passage in whole:
        if room <= 0:
            return (*kept, (Piece("same", f"… and {len(whole) - len(kept):,} more"),))
        pieces = []
        for piece in passage:
            if room <= -longest_piece:
                pieces.append(Piece("same", "…"))
                break
            pieces.append(Piece(piece.mark, _opening(piece.text, longest_piece)))
            room -= len(pieces[-1].text)
        kept.append(tuple(pieces))
    return tuple(kept)


def _opening(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: max(text.rfind(" ", length // 2, length), 0) or length] + " …"


def _compare_words(old: str, new: str) -> Iterator[Piece]:
    before, after = _words(old), _words(new)
    stretches = list(_aligned([word.rstrip() for word in before], [word.rstrip() for word in after]))

    def stands_apart(position: int) -> bool:
        """A lone short word that two rewritten sentences share would only break them up."""
        same, left, _ = stretches[position]
        return same and (position in (0, len(stretches) - 1) or len("".join(before[left])) > 4)

    for _, positions in groupby(range(len(stretches)), key=stands_apart):
        run = [stretches[position] for position in positions]
        gone = "".join(word for _, left, _ in run for word in before[left])
        come = "".join(word for _, _, right in run for word in after[right])
        if squeezed(gone) == squeezed(come):
            yield Piece("same", come)
        else:
            yield from (Piece("removed", gone), Piece("added", come))


def _without_moves(stretches: list[tuple[bool, list[str], list[str]]]) -> Iterator[tuple[bool, list[str], list[str]]]:
    left = Counter(line for same, gone, _ in stretches if not same for line in gone)
    arrived = left & Counter(line for same, _, come in stretches if not same for line in come)
    left = arrived.copy()

    def moved(line: str, moves: Counter[str]) -> bool:
        moves[line] -= 1
        return moves[line] >= 0

    for same, gone, come in stretches:
        if same:
            yield same, gone, come
            continue
        gone = [line for line in gone if not moved(line, left)]
        for is_move, lines in groupby(come, key=lambda line: moved(line, arrived)):
            yield is_move, [] if is_move else gone, list(lines)
            gone = gone if is_move else []
        yield False, gone, []


def _aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    numbers: dict[str, int] = {}
    before, after = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    for same, group in groupby(_stretches(before, after, 0, 0), key=lambda stretch: stretch[0]):
        run = list(group)
        yield same, slice(run[0][1].start, run[-1][1].stop), slice(run[0][2].start, run[-1][2].stop)


def _stretches(old: list[int], new: list[int], old_start: int, new_start: int) -> Iterator[Stretch]:
    if len(old) * len(new) > _MAX_PAIRS and old != new:
        left, right = _cut(old, new)
        yield from _stretches(old[:left], new[:right], old_start, new_start)
        yield from _stretches(old[left:], new[right:], old_start + left, new_start + right)
        return
    for step in Indel.opcodes(old, new):
        yield (
            step.tag == "equal",
            slice(old_start + step.src_start, old_start + step.src_end),
            slice(new_start + step.dest_start, new_start + step.dest_end),
        )


def _cut(old: list[int], new: list[int]) -> tuple[int, int]:
    """Where to part two long sequences: at an item near the middle that each has once, or else in half."""
    in_old, in_new = Counter(old), Counter(new)
    for position in range(len(old) // 2, len(old) * 3 // 4):
        if in_old[old[position]] == in_new[old[position]] == 1:
            return position, new.index(old[position])
    return len(old) // 2, len(new) // 2

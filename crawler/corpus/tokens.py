"""Text as the full-text tables get it, so that their words are the query language's words.

FTS5's `ascii` tokenizer lowers ASCII letters, splits at ASCII punctuation, and takes any other character for a letter.
So only the other characters need preparing.
"""

import re
from functools import lru_cache

from crawler.guidance.matching import is_spaced_letter, is_unspaced

_beyond_ascii = re.compile(r"[^\x00-\x7f]+").sub
_tokens = re.compile(r"[0-9a-z_\x80-\U0010ffff]+").findall


def prepared(text: str) -> str:
    return text if text.isascii() else _beyond_ascii(lambda run: "".join(map(_prepared_character, run[0])), text)


def tokens_of(text: str) -> list[str]:
    """None of them can hold a quote, or anything else that FTS5 would take for syntax."""
    return _tokens(prepared(text).encode().lower().decode())


@lru_cache(maxsize=1 << 15)
def _prepared_character(character: str) -> str:
    if is_unspaced(character):
        return f" {character} "
    if not is_spaced_letter(character):
        return " "
    # Simple case folding, one character for one, as the matcher's patterns have it.
    folded = (character.casefold(), character.lower())
    return next((each for each in folded if len(each) == 1 and not each.isascii()), character)

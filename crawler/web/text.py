"""Text as it is compared. Apart from `page`, so that a search need not load the parser."""

import unicodedata

INVISIBLE = ("\N{SOFT HYPHEN}", "\N{ZERO WIDTH SPACE}", "\N{WORD JOINER}", "\N{ZERO WIDTH NO-BREAK SPACE}")


def plain(text: str) -> str:
    """One spelling for text that looks the same: composed accents, single spaces, no invisible characters."""
    if not text.isascii():
        for character in INVISIBLE:
            text = text.replace(character, "")
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())

"""Edits to a page's source, some that a reader would see and some not. They use none of the product's code."""

import re

_UNREAD = re.compile(r"<(script|style|pre|textarea|head)\b.*?</\1>|<!--.*?-->", re.DOTALL | re.IGNORECASE)


def places(markup, pattern):
    """The matches that lie outside scripts, comments and preformatted text."""
    masked = _UNREAD.sub(lambda found: "<" * len(found[0]), markup)
    return list(re.finditer(pattern, masked))


def _at_one(pattern, replacement):
    """Replaces group 1 of one match. Gives None for a page that has no such place."""

    def edit(markup, chance):
        if not (found := places(markup, pattern)):
            return None
        start, end = chance.choice(found).span(1)
        return markup[:start] + replacement(markup[start:end], chance) + markup[end:]

    return edit


def _everywhere(pattern, replacement):
    def edit(markup, chance):
        for found in reversed(places(markup, pattern)):
            markup = markup[: found.start()] + replacement(found[0], chance) + markup[found.end() :]
        return markup

    return edit


def _token(chance):
    return f"{chance.getrandbits(64):016x}"


def _before(end_tag, addition):
    return lambda markup, chance: markup.replace(end_tag, addition.format(_token(chance)) + end_tag, 1)


WORD = r"<p>[^<>&]*? ([a-z]{4,}) "
SEEN = {
    "a word replaced": _at_one(WORD, lambda word, chance: word + "ish"),
    "a word deleted": _at_one(WORD, lambda word, chance: ""),
    "'not' inserted": _at_one(WORD, lambda word, chance: f"not {word}"),
    "a capital letter": _at_one(WORD, lambda word, chance: word.title()),
    "one digit": _at_one(r"<(?:p|td)>[^<>&]*?(\d)", lambda digit, chance: str((int(digit) + 1) % 10)),
    "a full stop": _at_one(r"<p>[^<>&]*?(\.)", lambda stop, chance: "?"),
    "a paragraph added": _at_one(r"(<p>)", lambda tag, chance: "<p>Support ends in March.</p><p>"),
    "a paragraph removed": _at_one(r"(<p>\s*\w[^<>]{20,}</p>)", lambda paragraph, chance: ""),
    "a paragraph hidden": _at_one(r"(<p>)\s*\w", lambda tag, chance: '<p style="display: none">'),
    "a link's text": _at_one(r"<p>[^<>]*<a [^<>]*>(\w+)", lambda word, chance: f"new {word}"),
}
UNSEEN = {
    "lines wrapped anew": _everywhere(r"(?<=<p>)[^<>]+", lambda text, chance: re.sub(r" +", "\n  ", text)),
    "blocks indented": _everywhere(r"<(?:div|p|li|tr)\b", lambda tag, chance: f"\n    {tag}"),
    "classes renamed": _everywhere(r'(?<= class=")', lambda _, chance: f"c{_token(chance)[:5]} "),
    "a word wrapped in a span": _at_one(WORD, lambda word, chance: f"<span>{word}</span>"),
    "a letter as an entity": _at_one(WORD, lambda word, chance: f"&#{ord(word[0])};{word[1:]}"),
    "a comment": _before("</head>", "<!-- built {} -->"),
    "an inline script": _before("</head>", '<script>window.nonce = "{}";</script>'),
    "an inline style": _before("</head>", "<style>.c{} {{ color: red }}</style>"),
    "a form's token": _at_one(r"(<p>)", lambda tag, chance: f'<input type="hidden" value="{_token(chance)}">{tag}'),
    "a hidden token": _at_one(r"(<p>)", lambda tag, chance: f"{tag}<span hidden>{_token(chance)}</span>"),
    "cache-busting parameters": _everywhere(
        r'\.(?:html|png|gif|svg)(?=")', lambda end, chance: f"{end}?v={_token(chance)}"
    ),
    "saved again as it was": lambda markup, chance: markup,
}

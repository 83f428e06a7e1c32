"""The addresses in CSS: url(), @import and image-set(), found by tokenising."""

import re
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes
from tinycss2.serializer import serialize_string_value, serialize_url
from w3lib.encoding import http_content_type_encoding

from crawler.web.uses import Replace, Use

_MAY_HAVE_ADDRESSES = re.compile(r"url\(|@import|image-set\(|\\[0-9a-f]{2}[^;]{0,12}\(", re.IGNORECASE)


def stylesheet_text(body: bytes, content_type: str) -> str:
    return str(decode_stylesheet_bytes(body, http_content_type_encoding(content_type))[0])


def rework_css(text: str, replace: Replace) -> str:
    """Only the addresses' own tokens are rewritten, so hacks and errors in the sheet stay as they are."""
    if not _MAY_HAVE_ADDRESSES.search(text):
        return text
    # The tokeniser counts its positions in the text as the standard prepares it.
    prepared = re.sub(r"\r\n?|\f", "\n", text)
    lines = [0, *(newline.end() for newline in re.finditer("\n", prepared))]
    pieces: list[str] = []
    position = 0
    for token, use in _addresses(tinycss2.parse_component_value_list(prepared)):
        address = replace(token.value, use, token.source_line - 1) if token.value.strip() else token.value
        start = lines[token.source_line - 1] + token.source_column - 1
        if address != token.value and (written := _TOKEN.match(prepared, start)):
            spelled = (
                f"url({serialize_url(address)})" if token.type == "url" else f'"{serialize_string_value(address)}"'
            )
            pieces += (prepared[position:start], spelled)
            position = written.end()
    return "".join(pieces) + prepared[position:] if pieces else text


_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|(?:\\.|[^)\\])*+\)?""", re.DOTALL)


def _addresses(sheet: list[Any]) -> list[tuple[Any, Use]]:
    found = []
    # A stack, since a sheet may nest deeper than Python does. Each level knows its at-rule and its function.
    stack = [(iter(sheet), [""], "")]
    while stack:
        tokens, rule, function = stack[-1]
        token = next(tokens, None)
        if token is None:
            stack.pop()
        elif token.type == "at-keyword":
            rule[0] = token.lower_value
        elif token == ";":
            rule[0] = ""
        elif token.type == "url" or (token.type == "string" and _holds_address(rule[0], function)):
            if rule[0] not in ("namespace", "document", "-moz-document", "supports"):
                found.append((token, Use.ASSET))
        elif token.type == "function":
            stack.append((iter(token.arguments), [rule[0]], token.lower_name))
        elif token.type == "{} block":
            rule[0] = ""
            stack.append((iter(token.content), [""], ""))
    return found


def _holds_address(rule: str, function: str) -> bool:
    return function in ("url", "image-set", "-webkit-image-set") or (rule == "import" and not function)

"""Durations and sizes as people type them, and text as a terminal may safely show it."""

import math
import re
from datetime import timedelta

from crawler.errors import UsageError

Duration = float | str | timedelta
MAX_SECONDS = 100 * 365 * 86_400

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_UNITS = r"ms|w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)"
_PART = re.compile(rf"({_NUMBER})\s*({_UNITS})(?![a-z])\s*")
_SIZE = re.compile(rf"({_NUMBER})\s*(?:([kmg])i?)?b?")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def seconds(value: Duration, name: str) -> float:
    if isinstance(value, timedelta):
        amount = value.total_seconds()
    elif re.fullmatch(rf"{_NUMBER}(?:e-\d+)?", text := str(value).strip().lower()):
        amount = float(text)
    elif text and not _PART.sub("", text):
        amount = sum(float(n) * (0.001 if unit == "ms" else _SECONDS[unit[0]]) for n, unit in _PART.findall(text))
    else:
        amount = math.nan
    if not 0 <= amount <= MAX_SECONDS:
        raise UsageError(f"{name} must be a duration such as 1.5, 90s, 10m or 1h30m, not {value!r}")
    return amount


def byte_count(value: int | str, name: str) -> int:
    size = _SIZE.fullmatch(str(value).strip().lower())
    if not size:
        raise UsageError(f"{name} must be a size such as 500KB or 25MB, not {value!r}")
    return int(float(size[1]) * (1 << 10 * " kmg".index(size[2] or " ")))


def spoken(amount: float) -> str:
    if amount < 60:
        return f"{round(amount, 1):g}s"
    parts, left = [], round(amount)
    for unit in "dhms":
        count, left = divmod(left, _SECONDS[unit])
        parts += [f"{count}{unit}"] if count else []
    return "".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Replaces, one for one, the characters that would move a terminal's cursor or turn its text around."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)

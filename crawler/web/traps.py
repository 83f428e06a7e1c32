"""Paths that never end. `ruts` deals with the other kind of trap."""

from crawler.web.urls import path_of

MAX_URL_LENGTH = 2048
MAX_SEGMENTS = 40
_REPEATS = 4


def is_endless_path(url: str) -> bool:
    """Too long, too deep, or with a run of up to four names that comes four times in a row."""
    if len(url) > MAX_URL_LENGTH:
        return True
    names = path_of(url).split("/")[1:-1]
    if len(names) - len(set(names)) < _REPEATS - 1:
        return len(names) > MAX_SEGMENTS
    runs = ((start, names[start : start + size]) for size in range(1, 5) for start in range(len(names) - size))
    return len(names) > MAX_SEGMENTS or any(
        names[start : start + _REPEATS * len(run)] == run * _REPEATS and not "".join(run).isdecimal()
        for start, run in runs
    )

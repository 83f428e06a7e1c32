"""What a recurring check found before, so that it can say what is newly broken and what is mended."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec

from crawler.stores import Format, writing

FORMAT = Format(
    "check history",
    1,
    "CREATE TABLE broken (url TEXT PRIMARY KEY, pages TEXT NOT NULL, first_job TEXT NOT NULL, mended_job TEXT)",
)


def compare(
    path: Path, job: str, broken: Mapping[str, Sequence[str]], is_mended: Callable[[str, list[str]], bool]
) -> tuple[set[str], list[str]]:
    """Records each broken link with its pages. Returns the new and the mended; for one job, the same each time."""
    with writing(path, FORMAT) as database, database:
        database.execute("DELETE FROM broken WHERE mended_job != ?", [job])
        for url, pages in database.execute("SELECT url, pages FROM broken").fetchall():
            if url not in broken and is_mended(url, msgspec.json.decode(pages)):
                database.execute("UPDATE broken SET mended_job = ? WHERE url = ?", (job, url))
        database.executemany(
            "INSERT INTO broken VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE SET pages = excluded.pages",
            ((url, msgspec.json.encode(pages).decode(), job) for url, pages in broken.items()),
        )
        new = {url for (url,) in database.execute("SELECT url FROM broken WHERE first_job = ?", [job])}
        return new, [url for (url,) in database.execute("SELECT url FROM broken WHERE mended_job = ?", [job])]

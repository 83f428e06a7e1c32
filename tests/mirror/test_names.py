import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.jobs.mirror.manifest import FORMAT, Names
from crawler.jobs.mirror.names import folded, href_between, natural_name
from crawler.web.urls import canonical, resolve

SEGMENTS = ["a", "A", "a.html", "a.HTML", "index.html", "", "%2e%2e%2f", "..%5c", "con", "a:b", "a_b", "é", "e%CC%81"]
SEGMENTS += ["x" * 300, "x" * 301, "%00", "%ff", "a.", "a ", ".webhunter", "v1.0", "a%25b", "a%23b"]
urls = st.builds(
    lambda names, query: resolve("http://site.test/", "/./" + "/".join(names) + query),
    st.lists(st.sampled_from(SEGMENTS), max_size=9),
    st.sampled_from(["", "", "?v=1", "?v=2", "?V=1"]),
)


@pytest.mark.parametrize(
    ("path", "media_type", "file"),
    [
        ("/", "text/html", "index.html"),
        ("/docs/intro.html", "text/html", "docs/intro.html"),
        ("/a", "text/html", "a.html"),
        ("/page.php", "text/html", "page.php.html"),
        ("/logo", "image/png", "logo.png"),
        ("/theme", "text/css", "theme.css"),
        ("/source.html", "text/plain", "source.html.txt"),
        ("/app.js", "text/plain", "app.js"),
        ("/caf%C3%A9%20menu.pdf", "application/pdf", "café menu.pdf"),
    ],
)
def test_names_follow_the_site(path, media_type, file):
    assert natural_name(f"http://site.test:8080{path}", media_type) == f"site.test_8080/{file}"


@settings(max_examples=80)
@given(st.lists(st.tuples(urls, st.sampled_from(["text/html", "text/css", "application/octet-stream"])), max_size=14))
def test_names_never_collide_or_leave_the_folder(downloads):
    with TemporaryDirectory() as folder, closing(sqlite3.connect(":memory:")) as database:
        database.executescript(FORMAT.schema)
        out, types = Path(folder).resolve(), {canonical(url): media_type for url, media_type in downloads}
        names = Names(out, database)
        for key, media_type in types.items():
            (out / names.reserve(key, natural_name(key, media_type))).write_text(key)
        files = dict(names.files)
        assert len(set(map(folded, files.values()))) == len(types)
        next_run = Names(out, database)
        for key, file in files.items():
            assert (out / file).read_text() == key and (out / file).resolve().is_relative_to(out / "site.test")
            assert not set(file) & set('<>:"\\|?*\0')
            assert next_run.reserve(key, natural_name(key, types[key])) == file
            for other in files.values():
                href = href_between(file.rpartition("/")[0], other)
                assert unquote(urljoin((out / file).as_uri(), href)) == f"file://{out / other}"

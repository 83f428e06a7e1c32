"""Sites that a hunt can be replayed on, and the Debian packages that hold the real ones."""

import os
import subprocess
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import html

from crawler.web.links import Link
from crawler.web.page import Page
from crawler.web.urls import extension_of, is_web, origin_of, path_of

HOST = "site.test"
ORIGIN = f"http://{HOST}"
CACHE = Path(os.environ.get("WEBHUNTER_TRAINING_CACHE") or Path.home() / ".cache" / "webhunter-training")
PAGES_KEPT = 5000
_NEVER_OFFERED = {"png", "jpg", "jpeg", "gif", "svg", "ico", "zip", "gz", "bz2", "xz", "tgz", "epub", "css", "js"}


class Source(NamedTuple):
    package: str
    root: str
    fold: int
    """Sites from one package share a fold, so that validation never meets a sibling of a training site."""
    start: str = "/index.html"
    levels: int | None = None
    """Cuts the start page's contents list to this depth. Few sites list every section on their front page."""
    contents: str = ""
    """With `levels`: moves the full list to a page of its own, linked under this name."""


SOURCES = {
    "cmake": Source("cmake-doc", "doc/cmake-data/html", 0),
    "gimp": Source("gimp-help-en", "gimp/2.0/help/en", 0),
    "gimp-cut": Source("gimp-help-en", "gimp/2.0/help/en", 0, levels=2),
    "octave-cut": Source("octave-doc", "doc/octave/octave.html", 0, levels=1),
    "octave": Source("octave-doc", "doc/octave/octave.html", 0),
    "postfix": Source("postfix-doc", "doc/postfix/html", 0),
    "boost": Source("libboost1.74-doc", "doc/libboost1.74-doc/doc/html", 0),
    "scipy": Source("python-scipy-doc", "doc/python-scipy-doc/html", 1),
    "handbook": Source("debian-handbook", "doc/debian-handbook/html/en-US", 1),
    "handbook-cut": Source("debian-handbook", "doc/debian-handbook/html/en-US", 1, levels=1),
    "exim-cut": Source("exim4-doc-html", "doc/exim4-doc-html/spec_html", 1, levels=1),
    "erlang": Source("erlang-doc", "doc/erlang-doc", 1, "/doc/index.html"),
    "zsh": Source("zsh-doc", "doc/zsh-common/html", 1),
    "cppreference": Source("cppreference-doc-en-html", "cppreference/doc/html", 2, "/en/index.html"),
    "wireshark-cut": Source("wireshark-doc", "doc/wireshark/wsug_html_chunked", 2, levels=1),
    "glib": Source("libglib2.0-doc", "gtk-doc/html", 2, "/gio/index.html"),
    "nodejs": Source("nodejs-doc", "doc/nodejs/api", 2),
    "rust": Source("rust-doc", "doc/rust-doc/html", 2),
}

# More shapes to learn from. They are parts or variants of the sites above, so validation leaves them out.
EXTRA_SOURCES = {
    "gimp-mapped": SOURCES["gimp"]._replace(levels=2, contents="Site map"),
    "octave-mapped": SOURCES["octave"]._replace(levels=1, contents="Table of contents"),
    "handbook-mapped": SOURCES["handbook"]._replace(levels=1, contents="Full contents"),
    "exim-mapped": SOURCES["exim-cut"]._replace(contents="Sitemap"),
    "wireshark-mapped": Source("wireshark-doc", "doc/wireshark/wsdg_html_chunked", 2, levels=1, contents="Contents"),
    "glib-core": Source("libglib2.0-doc", "gtk-doc/html/glib", 2),
    "rust-reference": Source("rust-doc", "doc/rust-doc/html/reference", 2),
    "rust-book": Source("rust-doc", "doc/rust-doc/html/book", 2),
    "erlang-guides": Source("erlang-doc", "doc/erlang-doc/doc", 1),
}
ALL_SOURCES = SOURCES | EXTRA_SOURCES


class Fetched(NamedTuple):
    page: Page
    links: list[Link]
    offered: list[Link]
    """The links that the engine would put on the frontier."""


class Site:
    def __init__(self, name: str, start: str, read: Callable[[str], bytes | None]) -> None:
        """`read` gives the HTML at a URL, or None for a 404 or a file of another type."""
        self.name = name
        self.start = start
        self._read = read
        self.fetch = lru_cache(maxsize=PAGES_KEPT)(self.parse)

    def parse(self, url: str) -> Fetched | None:
        body = self._read(url)
        if not body:
            return None
        page = Page.from_html(url, body)
        links = page.links()[0]
        return Fetched(page, links, [link for link in links if _offered(link.url)])


def is_html(url: str) -> bool:
    return url.endswith((".html", "/"))


def site_on_disk(
    name: str, root: Path, start: str = "/index.html", levels: int | None = None, contents: str = ""
) -> Site:
    contents_path = f"/{contents.lower().replace(' ', '-')}.html"

    def read(url: str) -> bytes | None:
        path = unquote(path_of(url))
        if contents and path == contents_path:
            return (root / start.lstrip("/")).read_bytes()
        file = root / (path + ("index.html" if path.endswith("/") else "")).lstrip("/")
        if not is_html(path) or not file.is_file():
            return None
        if levels and path == start:
            return _cut_lists(
                file.read_bytes(), levels, f'<p><a href="{contents_path}">{contents}</a></p>' if contents else ""
            )
        return file.read_bytes()

    return Site(name, ORIGIN + start, read)


def packaged_site(name: str) -> Site:
    source = ALL_SOURCES[name]
    root = CACHE / "root" / "usr" / "share" / source.root
    if not root.exists():
        downloads = CACHE / "packages"
        downloads.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", source.package], cwd=downloads, check=True)
        archive = max(downloads.glob(f"{source.package}_*.deb"))
        subprocess.run(["dpkg-deb", "--extract", archive, CACHE / "root"], check=True)
    return site_on_disk(name, root, source.start, source.levels, source.contents)


def _offered(url: str) -> bool:
    return is_web(url) and origin_of(url).endswith(HOST) and extension_of(url) not in _NEVER_OFFERED


def _cut_lists(body: bytes, levels: int, addition: str) -> bytes:
    root = html.fromstring(body)
    for inner in root.xpath("(//ul | //dl)[count(ancestor::ul | ancestor::dl) = $levels]", levels=levels):
        inner.drop_tree()
    if addition:
        root.body.insert(len(root.body) // 2, html.fromstring(addition))
    return html.tostring(root)

"""Whether the mirrors of the four real sites work from disk, with the server stopped.

python -m benchmarks.mirror_fidelity [PAGES]

Every saved page's references are followed on disk. PAGES pages of each site (default 25, drawn at random) are also
opened in Chromium, live and from disk, to compare their failed requests and their pixels. A site's own scripts may
change a page that is not on HTTP, so a page that differs is also compared with the server's own file.
"""

import random
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from lxml import html

from benchmarks import realweb
from crawler import Client
from tests.support.browser import chromium


def dead_references(site, origin, saved):
    """Those that lead to no file, or back to the live site for something that it has."""
    for file in (Path(each.file) for each in saved if each.file.endswith(".html")):
        for href in set(html.parse(file).xpath("//@href | //@src | //object/@data")):
            url = urlsplit(href := href.strip().partition("#")[0])
            if href.startswith(origin):
                path = realweb.ROOTS[site] / unquote(url.path).lstrip("/")
                if path.is_file() or (path / "index.html").is_file():
                    yield file, href
            elif not url.scheme and not Path(unquote(urlsplit(urljoin(file.as_uri(), href)).path)).is_file():
                yield file, href


def look_at(browser, url):
    tab, failed = browser.new_page(viewport={"width": 1100, "height": 1400}), []
    tab.on("requestfailed", lambda request: failed.append(request.url))
    tab.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    tab.goto(url)
    picture = tab.screenshot(animations="disabled")
    tab.close()
    return {address.rpartition("/")[2] for address in failed}, picture


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 25
    print("| Site | Files | New dead links | Pages opened | New failed requests | Unlike live | And unlike its file |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        with realweb.serving() as web, Client(home=f"{folder}/home") as client:
            options = {"out": f"{folder}/out", "no_external": True, "delay": 0, "per_host": 8}
            mirrors = {site: list(client.mirror(seed, **options)) for site, seed in web.seeds.items()}
            pages = {
                site: sorted((s.url, s.file) for s in saved if s.file.endswith(".html"))
                for site, saved in mirrors.items()
            }
            drawn = {site: random.Random(1).sample(listed, count) for site, listed in pages.items()}
            live = {url: look_at(browser, url) for listed in drawn.values() for url, _ in listed}
        for site, saved in mirrors.items():
            dead = list(dead_references(site, web.origins[site], saved))
            offline = {url: look_at(browser, Path(file).as_uri()) for url, file in drawn[site]}
            failing = [(url, failed - live[url][0]) for url, (failed, _) in offline.items() if failed - live[url][0]]
            differing = [url for url, (_, picture) in offline.items() if picture != live[url][1]]
            own = {url: (realweb.ROOTS[site] / unquote(urlsplit(url).path[1:])).as_uri() for url in differing}
            altered = [url for url in differing if offline[url][1] != look_at(browser, own[url])[1]]
            figures = (len(saved), len(dead), count, len(failing), len(differing), len(altered))
            print(f"| {site} | {' | '.join(f'{figure:,}' for figure in figures)} |", flush=True)
            for fault in (*dead[:5], *failing[:5], *altered[:5]):
                print(fault, file=sys.stderr)

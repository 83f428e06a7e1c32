"""The awkward web, met by each kind of job: whatever the other pages do, the good one is reached and the job ends."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

from crawler import Check, Client, Hunt, Index, Mirror, Shop, Watch
from crawler.jobs import KINDS
from crawler.web.outcomes import Outcome
from tests.engine.test_bodies_and_connections import dripping, dripping_headers, endless, truncated
from tests.support.site import Reply, Site, page, redirect

GOOD = "/caf%C3%A9/kettle"
PRODUCT = """<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title>Aurora kettle</title></head>
<body><h1>Aurora kettle</h1><p class="price">Prix réduit: 12,50 EUR</p></body></html>"""
BAD = {
    "/truncated": truncated,
    "/dripping": dripping,
    "/dripping-headers": dripping_headers,
    "/endless": endless,
    "/dropped": lambda request: None,
    "/bomb": Reply(gzip.compress(b"x " * 20_000_000, 1), headers={"Content-Encoding": "gzip"}),
    "/garbled": Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
    "/nested": "<div>" * 3000 + "x",
    "/binary": Reply(bytes(range(256)) * 40),
    "/empty": Reply(type=None),
    "/odd-charset": Reply(b"\xff\xfe\x00<a href=\xff>", type="text/html; charset=none-such"),
    "/fake.pdf": Reply(b"x", type="application/pdf"),
    "/cut-in-a-tag": Reply(b"<meta", type="text/html"),
    "/error": Reply(status=500),
    "/loop": redirect("/loop"),
    "/nowhere": redirect("http://[bad"),
    "/to-a-file": redirect("file:///no/such/file"),
    "/unasked-304": Reply(status=304),
    "/barred": "x",
}


def awkward(private):
    routes = BAD | {
        "/robots.txt": Reply("User-agent: *\nDisallow: /barred", type="text/plain"),
        "/to-private": redirect(private.url),
        "/gate": lambda request: redirect(GOOD if request.headers["Cookie"] else "/gate", **{"Set-Cookie": "a=1"}),
        GOOD: Reply(
            gzip.compress(PRODUCT.encode("latin-1")), 200, {"Content-Encoding": "gzip"}, "text/html; charset=latin1"
        ),
    }
    links = [*BAD, "/to-private", private.url, "http://[bad", "/again/", "/2030/01/"]
    routes["/"] = page("Shop", ("/gate", "Aurora kettle"), *links)

    def route(request):
        if request.path.startswith("/again/"):
            return page("again", "again/")
        if request.path.startswith("/20"):
            year, month = divmod(12 * int(request.path[1:5]) + int(request.path[6:8]), 12)
            return page("No events", f"/{year}/{month + 1:02}/")
        found = routes.get(request.path, Reply(status=404))
        return found(request) if callable(found) else found

    return route


@pytest.fixture(scope="module")
def runs(cluster, tmp_path_factory):
    """All at once, since most of the time goes in waiting for retries."""
    home, private = tmp_path_factory.mktemp("kinds"), Site()
    options = {"delay": 0, "per_host": 8, "timeout": 1.5, "max_size": "1MB", "scope": "web", "time_limit": 90}
    makers = {
        "hunt": lambda url: Hunt("réduit", url, goal="all", **options),
        "mirror": lambda url: Mirror(url, out=home / "mirror", **options),
        "check": lambda url: Check(url, **options),
        "index": lambda url: Index(url, **options),
        "watch": lambda url: Watch(url, depth=200, **options),
        "shop": lambda url: Shop("Aurora kettle", url, **options),
    }

    def run(kind):
        site = Site(awkward(private))
        try:
            results = list(job := client.run(makers[kind](site.url)))
            return site, job.status, {page.url.removeprefix(site.origin): page for page in job.pages()}, results
        finally:
            site.close()

    with Client(cluster.url, home) as client, ThreadPoolExecutor(len(KINDS)) as pool:
        yield dict(zip(KINDS, pool.map(run, KINDS), strict=True)), private
    private.close()


@pytest.mark.parametrize("kind", KINDS)
def test_the_good_page_is_reached_and_the_job_ends(runs, kind):
    (site, status, pages, results), private = runs[0][kind], runs[1]
    assert status.reason in ("exhausted", "goal") and pages[GOOD].outcome == "fetched"
    assert {page.outcome for page in pages.values()} <= set(Outcome) and len(site.paths) < 120
    assert private.log == [] and "/barred" not in site.paths
    # A fault in a reader ends its page as unreadable too, but names an exception.
    assert [path for path, page in pages.items() if "Error(" in page.detail] == []
    urls = {result.url.removeprefix(site.origin) for result in results}
    assert (GOOD in urls) == (kind not in ("check", "watch"))
    if kind != "check":
        assert [pages[path] for path in urls & {"/truncated", "/dripping", "/endless", "/bomb", "/garbled"}] == []

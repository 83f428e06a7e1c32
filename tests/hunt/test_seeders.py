import gzip
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.site import Reply, page, redirect

QUERY = '"red foxes"'
HAY = {f"/hay{number}": page(f"hay {number}") for number in range(40)}
TARGET = {"/a/red-foxes.html": page("all about red foxes")}


@pytest.fixture
def ask(serve, hunt):
    """Hunts a site of forty dull pages whose one match no page links to, and returns the paths requested."""

    def ask(routes, head="", **options):
        site = serve(HAY | TARGET | {"/": head + page("", *HAY)})
        site.routes |= routes(site.origin) if callable(routes) else routes
        hunt(QUERY, site, **{"goal": 1, "links_only": False} | options)
        return site.paths[1:]

    return ask


def xml(root, entry, *urls):
    entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def sitemaps(origin):
    pages = [f"{origin}/x/{number}.html" for number in range(300)] + [f"{origin}/a/red-foxes.html"]
    return {
        "/robots.txt": f"Sitemap: {origin}/index.xml",
        "/index.xml": xml(
            "sitemapindex", "sitemap", *(f"{origin}/{name}.xml.gz" for name in ("cars", "foxes", "cats"))
        ),
        "/foxes.xml.gz": Reply(gzip.compress(xml("urlset", "url", *pages).encode()), type="application/gzip"),
    }


def test_only_the_promising_part_of_a_sitemap_index_is_read(ask):
    assert ask(sitemaps) == ["/index.xml", "/foxes.xml.gz", "/a/red-foxes.html"]


def test_links_only_asks_nothing(ask):
    assert sorted(ask(sitemaps, links_only=True)) == sorted(HAY)


def test_a_text_sitemap(ask):
    def routes(origin):
        return {"/robots.txt": f"Sitemap: {origin}/s.txt", "/s.txt": f"{origin}/b\r\n{origin}/a/red-foxes.html\r\n"}

    assert ask(routes) == ["/s.txt", "/a/red-foxes.html"]


def test_seeders_and_their_leads_stay_in_scope(ask, serve):
    elsewhere = serve()

    def routes(origin):
        robots = f"Sitemap: {elsewhere.url}s.xml\nSitemap: {origin}/s.xml"
        return {
            "/robots.txt": robots,
            "/s.xml": xml("urlset", "url", elsewhere.url + "red-foxes", "file:///etc/passwd"),
        }

    assert "/s.xml" in ask(routes, allow_private=True)
    assert not elsewhere.log


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><item><title>Red foxes</title><link>/a/red-foxes.html</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/e"/><link href="/a/red-foxes.html"/>'
        "</entry></feed>",
    ],
)
def test_feeds(ask, feed):
    head = '<link rel="alternate" type="application/atom+xml" href="/feed">'
    assert ask({"/feed": Reply(feed, type="application/xml")}, head) == ["/feed", "/a/red-foxes.html"]


def test_llms_txt_is_tried_when_links_run_out(ask):
    paths = ask({"/llms.txt": Reply("# Site\n- [Foxes](/a/red-foxes.html): red ones", type="text/plain")})
    assert paths[-3:] == ["/sitemap.xml", "/llms.txt", "/a/red-foxes.html"]


RESULTS = page("Results for red foxes", "/hay1", "/a/red-foxes.html", "/find?lang=en&q=red+foxes&page=2")


def test_a_search_form_is_sent_but_its_results_page_is_no_hit(ask):
    form = '<form action="/find"><input type="hidden" name="lang" value="en"><input name="q"></form>'
    url = "/find?lang=en&q=red%20foxes"
    assert ask({url: RESULTS}, form) == [url, "/a/red-foxes.html"]


@pytest.mark.parametrize(
    ("head", "asked"),
    [('<form action="/find"><input name="q"></form>', "/find?q=red%20foxes"), ('<link rel="sitemap" href="/s">', "/s")],
)
def test_a_seeder_that_redirects_to_a_page_does_not_lose_it(serve, hunt, head, asked):
    site = serve(TARGET | {"/": head + page("", *TARGET), asked: redirect(*TARGET)})
    assert hunt(QUERY, site, links_only=False, strategy="best-first").found == [*TARGET]


def test_other_forms_are_never_sent(ask):
    forms = """<form action="/f" method="post"><input name="q"></form><form action="/f"><input name="email"></form>
        <form action="/f" class="search"><input name="user"><input type="password" name="pw"></form>"""
    assert not [path for path in ask({}, forms) if path.startswith("/f")]


def test_opensearch(ask):
    description = """<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
        <Url type="application/x-suggestions+json" template="/suggest?q={searchTerms}"/>
        <Url type="text/html" template="/find?q={searchTerms}&amp;p={startPage?}"/></OpenSearchDescription>"""
    head = '<link rel="search" type="application/opensearchdescription+xml" href="/os.xml">'
    url = "/find?q=red%20foxes&p="
    assert ask({"/os.xml": description, url: RESULTS}, head) == ["/os.xml", url, "/a/red-foxes.html"]


@pytest.mark.parametrize(
    "index",
    [
        '{"docnames":["b","a/red-foxes"],"titles":["B","A"],"terms":{"red":[0,1],"fox":1},"titleterms":{}}',
        '{docnames:["b","a/red-foxes"],titles:["B,x:","A"],terms:{red:[0,1]},titleterms:{"fox":1}}',
    ],
)
def test_a_sphinx_index(ask, index):
    head = '<script src="_static/documentation_options.js?v=1"></script>'
    routes = {"/searchindex.js": Reply(f"Search.setIndex({index})", type="text/javascript")}
    assert ask(routes, head) == ["/searchindex.js", "/a/red-foxes.html"]


def test_a_mkdocs_index(ask):
    docs = [{"location": "b/", "text": "foxes are red"}, {"location": "a/red-foxes.html#x", "text": "<p>Red foxes</p>"}]
    routes = {"/search/search_index.json": Reply(json.dumps({"docs": docs}), type="application/json")}
    assert ask(routes, '<script src="search/main.js"></script>') == ["/search/search_index.json", "/a/red-foxes.html"]


def test_a_broken_seeder_costs_only_its_request(ask):
    paths = ask({"/searchindex.js": "Search.setIndex({nonsense"}, '<script src="_static/doctools.js"></script>')
    assert set(paths) >= {"/searchindex.js", *HAY}


@pytest.fixture
def searxng(serve):
    """Answers as SearXNG's search API is documented to, and forbids robots as its robots.txt does."""

    def searxng(*pages):
        def route(request):
            asked = parse_qs(urlsplit(request.path).query)
            if asked.get("format") != ["json"]:
                return "User-agent: *\nDisallow: /*?*q=*"
            urls = [*pages, []][int(asked["pageno"][0]) - 1]
            answer = {"query": asked["q"][0], "results": [{"url": url, "title": "A", "content": ""} for url in urls]}
            return Reply(json.dumps(answer), type="application/json")

        return serve(route)

    return searxng


def test_searxng_seeds_a_hunt_and_reseeds_it_when_dry(serve, hunt, searxng):
    dull, good = serve({"/": page("hay")}), serve({"/": page("", *TARGET)} | TARGET)
    service = searxng([dull.url], [good.url])
    result = hunt(QUERY, [], searxng=service.url, links_only=False, allow_private=True)
    assert result.found == [*TARGET]
    assert service.paths == [f"/search?q=red+foxes&format=json&pageno={number}" for number in (1, 2, 3)]


def test_searxng_cannot_lead_to_a_private_address_or_hear_of_a_seeded_hunt(serve, hunt, searxng):
    private = serve(TARGET)
    service = searxng([private.url])
    hunt(QUERY, serve({"/": page()}), searxng=service.url, links_only=False)
    assert not service.log
    assert hunt(QUERY, [], searxng=service.url, links_only=False).status.skipped == {"private-address": 1}
    assert not private.log

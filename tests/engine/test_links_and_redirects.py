import calendar
import random
from string import ascii_lowercase

import pytest

from tests.support.site import Reply, page, redirect


def test_relative_links_resolve_against_the_final_url_and_the_base(serve, hunt):
    site = serve(
        {
            "/": redirect("/docs/start"),
            "/docs/start": page("", "next"),
            "/docs/next": '<base href="/other/"><a href="last">on</a>',
            "/other/last": page("needle"),
        }
    )
    assert hunt("needle", site).found == ["/other/last"]


def test_frames_image_maps_and_meta_refresh_are_links(serve, hunt):
    site = serve(
        {
            "/": '<frameset><frame src="frame"></frameset>',
            "/frame": '<iframe src="inner"></iframe><map><area href="area"></map>',
            "/inner": """<meta http-equiv="Refresh" content="0; URL='moved'">""",
            "/area": page("needle one"),
            "/moved": page("needle two"),
        }
    )
    assert hunt("needle", site).found == ["/area", "/moved"]


def test_xhtml(serve, hunt):
    xhtml = """<?xml version="1.0" encoding="UTF-8"?><html xmlns="http://www.w3.org/1999/xhtml">
        <head><title>T</title><script src="x.js"/></head><body><a id="top"/><a href="b">needle</a></body></html>"""
    site = serve({"/": Reply(xhtml, type="application/xhtml+xml"), "/b": page("needle")})
    assert hunt("needle", site).found == ["/", "/b"]


def test_bad_hrefs_among_good_ones_are_counted(serve, hunt):
    site = serve({"/": page("", "http://[bad", "mailto:a@b.c", "file:///etc/passwd", "good"), "/good": page("needle")})
    result = hunt("needle", site, scope="web")
    assert result.found == ["/good"]
    assert result.status.skipped == {"malformed": 1, "not-http": 2}


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<p>café".encode("utf-16"), "text/html; charset=utf-8"),
        ('<meta charset="utf-8"><p>café'.encode("latin-1"), "text/html; charset=ISO-8859-1"),
        ('<meta charset="macintosh"><p>café'.encode("mac-roman"), "text/html"),
        ("<p>café".encode(), "text/html"),
        ("<p>un café, s'il vous plaît".encode("cp1252"), None),
    ],
    ids=["bom", "header", "meta", "none-utf8", "none-legacy"],
)
def test_charsets(serve, hunt, body, content_type):
    assert hunt("café", serve({"/": Reply(body, type=content_type)})).found == ["/"]


def test_a_query_is_sent_in_the_encoding_of_its_page(serve, hunt):
    front = Reply('<a href="/é?q=é">on</a>'.encode("latin-1"), type="text/html; charset=ISO-8859-1")
    assert hunt("needle", serve({"/": front, "/%C3%A9?q=%E9": "needle"})).found == ["/%C3%A9?q=%E9"]


def test_a_url_is_requested_as_linked_and_only_once(serve, hunt):
    links = [
        "/é",
        "/%C3%A9",
        "/a%20b/50%",
        "/%7euser",
        "/~user",
        "/p?utm_source=x&id=1",
        "/p?id=1#top",
        "/P",
        "/q?a[]=|",
    ]
    site = serve({"/": page("", *links)})
    hunt("needle", site, strategy="bfs")
    assert site.paths == ["/", "/%C3%A9", "/a%20b/50%", "/%7euser", "/p?utm_source=x&id=1", "/P", "/q?a[]=|"]


def test_a_percent_encoded_host(serve, hunt):
    site = serve({"/b": page("needle")})
    site.routes["/"] = page("", site.origin.replace(".", "%2E") + "/b")
    assert hunt("needle", site).found == ["/b"]


def test_a_location_in_raw_utf8(serve, hunt):
    site = serve({"/": redirect("/é".encode().decode("latin-1")), "/%C3%A9": page("needle")})
    assert hunt("needle", site).found == ["/%C3%A9"]


def test_scope_and_robots_are_checked_at_every_hop(serve, hunt):
    elsewhere = serve({"/": page("needle")})
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": page("", "out", "in"),
            "/out": redirect("/out2"),
            "/out2": redirect(elsewhere.url),
            "/in": redirect("/secret"),
        }
    )
    result = hunt("needle", site, allow_private=True)
    assert result.status.skipped == {"out-of-scope": 1, "robots-disallowed": 1}
    assert "/secret" not in site.paths and not elsewhere.log


def test_the_scope_follows_a_seed_that_redirects(serve, hunt):
    new = serve({"/": page("", "b"), "/b": page("needle")})
    assert hunt("needle", serve({"/": redirect(new.url, 301)}), allow_private=True).found == ["/b"]


@pytest.mark.parametrize("route", [page, lambda _, url: redirect(url)], ids=["link", "redirect"])
def test_a_private_address_needs_a_seed_or_permission(serve, hunt, route):
    private = serve({"/x": page("needle")})
    site = serve({"/": route("", private.url + "x")})
    assert hunt("needle", site, scope="web").outcomes["/x"] == "private-address"
    assert not private.log
    assert hunt("needle", site, scope="web", allow_private=True).found == ["/x"]
    assert hunt("needle", site, scope="web").found == [], "neither the cache nor a pooled connection lets it through"
    assert hunt("needle", [site, private], scope="web").found == ["/x"]


def test_a_name_that_resolves_to_a_private_address_is_refused(serve, hunt):
    private = serve({"/x": page("needle")}, address="127.0.0.1")
    site = serve({"/": page("", private.url.replace("127.0.0.1", "localhost") + "x")})
    assert hunt("needle", site, scope="web").outcomes["/x"] == "private-address"
    assert not private.log


def test_a_redirect_to_itself_that_sets_a_cookie(serve, hunt):
    def gate(request):
        return page("needle") if request.headers["Cookie"] == "seen=1" else redirect("/", **{"Set-Cookie": "seen=1"})

    site = serve({"/": gate})
    assert hunt("needle", site).found == ["/"]
    assert site.paths == ["/", "/"]


def test_a_redirect_that_only_adds_a_session(serve, hunt):
    site = serve({"/": redirect("/?PHPSESSID=1"), "/?PHPSESSID=1": page("needle")})
    assert hunt("needle", site).found == ["/?PHPSESSID=1"]


def test_loops_chains_and_bad_locations_end(serve, hunt):
    routes = {"/": page("", "a", "n", "bad"), "/a": redirect("/b"), "/b": redirect("/a"), "/bad": redirect("http://[")}
    site = serve(lambda request: routes.get(request.path) or redirect(request.path + "n"))
    routes["/robots.txt"] = ""
    result = hunt("needle", site)
    assert (result.outcomes["/b"], result.outcomes["/bad"]) == ("redirect-loop", "bad-redirect")
    assert result.outcomes["/" + "n" * 21] == "redirect-loop"


def test_an_endless_calendar_ends(serve, hunt):
    def month(request):
        number = (
            int(request.path.removeprefix("/events/").replace("-", " ").split()[0]) if "-" in request.path else 2027
        )
        return page(
            f"No events in {calendar.month_name[number % 12 + 1]} {number}" * 2,
            f"/events/{number + 1}-01",
            f"/events/{number - 1}-01",
        )

    site = serve(month)
    assert hunt("needle", site).status.skipped["trap"] >= 2
    assert len(site.paths) < 70
    assert hunt("needle", site, follow_traps=True, max_pages=100).status.reason == "max-pages"


@pytest.mark.parametrize("alphabet", [ascii_lowercase, "0123456789"], ids=["words", "figures"])
def test_a_long_run_of_dated_pages_that_say_something_is_followed(serve, hunt, alphabet):
    chance = random.Random(0)

    def post():
        return " ".join("".join(chance.choices(alphabet, k=6)) for _ in range(30))

    routes = {f"/{2000 + n}/01": page(post(), f"/{2001 + n}/01") for n in range(60)}
    site = serve(routes | {"/2060/01": page("needle")})
    assert hunt("needle", site.url + "2000/01").found == ["/2060/01"]


def test_a_seed_that_gains_a_slash_keeps_to_its_directory(serve, hunt):
    site = serve({"/docs": redirect("/docs/"), "/docs/": page("", "a", "/blog")})
    hunt("needle", site.url + "docs", scope="dir")
    assert site.paths == ["/docs", "/docs/", "/docs/a"]


def test_the_scope_follows_a_seeds_meta_refresh(serve, hunt):
    new = serve({"/": page("", "b"), "/b": page("needle")})
    old = serve({"/": f'<meta http-equiv="refresh" content="0;url={new.url}">'})
    assert hunt("needle", old, allow_private=True).found == ["/b"]


def test_a_repeating_path_ends_and_its_copies_are_one_hit(serve, hunt):
    site = serve(lambda request: page("needle", "docs/"))
    result = hunt("needle", site)
    assert result.found == ["/"]
    assert result.status.skipped == {"trap": 1}

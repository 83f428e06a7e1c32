import csv
import json
import time
from socket import EAI_AGAIN, EAI_NONAME, gaierror
from xml.etree.ElementTree import fromstring

import pytest
import trustme

from crawler import Check
from crawler.frontier.records import PageRecord
from crawler.jobs.check.verdicts import judge
from tests.support.processes import free_port, run, wait_for
from tests.support.site import Reply, in_turn, page, redirect

PNG = Reply(b"png", type="image/png")


@pytest.fixture
def check(client):
    def check(site, **options):
        problems = client.check(site.url, **{"delay": 0, "per_host": 4, "allow_private": True} | options)
        return {problem.url.removeprefix(site.origin): problem for problem in problems}

    return check


def verdicts(problems):
    return {url: problem.verdict for url, problem in problems.items()}


def test_planted_faults_are_found_and_nothing_else(serve, check):
    external = serve({"/": page("<b id=there>", "never-crawled"), "/robots.txt": "User-agent: *\nDisallow: /shy"})
    busy = serve({"/": Reply(status=429)})
    untrusted = serve({"/": ""}, address="127.0.19.1", certificate=trustme.CA().issue_cert("127.0.19.1"))
    refusing = f"http://127.0.0.1:{free_port()}/"
    # A label this long fails before any name server is asked.
    nameless = f"http://{'x' * 70}.invalid/"
    broken = [
        "/404",
        "/410",
        "/500",
        "/loop",
        "/ping",
        "/to-404",
        "/ok#absent",
        "/#absent",
        "/ok#commented",
        "http://[bad",
    ]
    broken += [external.url + "dead", external.url + "#absent", untrusted.url, refusing, nameless, "/moved#absent"]
    unverified = ["/401", "/403", "/slow", busy.url, external.url + "shy"]
    sound = [
        "/ok",
        "/ok#id",
        "/ok#name",
        "/ok#caf%C3%A9",
        "#top",
        "#",
        "/ok#:~:text=x",
        "/ok#!/route",
        "/ok#id:~:text=x",
    ]
    sound += ["/flaky", "/moved#id", "/gate", "/no-head.zip", "/a.pdf#page=2", "mailto:a@b.test", "javascript:void(0)"]
    sound += [external.url, external.url + "#there", "tel:1", "/pong"]
    head = """<link rel=preconnect href="http://hint.invalid"><link rel=dns-prefetch href="//hint.invalid">
        <link rel=stylesheet href=/a.css><link rel=stylesheet href=/no.css><script src=/no.js></script>
        <img src=/ok.png srcset="/no-2x.png 2x"><form action=/post-only></form><a rel=nofollow href=/no-follow>x</a>"""
    site = serve(
        {f"/{status}": Reply(status=status) for status in (401, 403, 410, 500)}
        | {
            "/": head + page("", *broken, *unverified, *sound),
            "/ok": "<p id=id><a name=name></a><p id=café><!-- <p id=commented> --><input name=absent>",
            "/a.css": Reply("p { background: url(ok.png) }\nb { background: url(no.png) }", type="text/css"),
            "/ok.png": PNG,
            "/a.pdf": Reply(b"%PDF", type="application/pdf"),
            "/loop": redirect("/loop"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "/to-404": redirect("/404"),
            "/moved": redirect("/ok", 301),
            "/slow": Reply(wait=1.5),
            "/flaky": in_turn(Reply(status=502), "fine"),
            "/gate": lambda request: "in" if request.headers["Cookie"] else redirect("/gate", **{"Set-Cookie": "a=1"}),
            "/no-head.zip": lambda request: Reply(
                status=404 if request.command == "HEAD" else 200, type="application/zip"
            ),
        }
    )
    broken += ["/no.css", "/no.js", "/no-2x.png", "/no.png", "/no-follow", "/pong"]
    problems = check(site, timeout=1)
    assert verdicts(problems) == dict.fromkeys(broken, "broken") | dict.fromkeys(unverified, "unverified")
    assert problems[untrusted.url].reason.startswith("bad certificate") and problems[nameless].reason == "unknown host"
    assert [(each.url, each.line) for each in problems["/no.png"].sources] == [(site.url + "a.css", 2)]
    assert sorted(external.paths) == ["/", "/dead"]
    assert [asked.method for asked in site.log if asked.path == "/ok.png"] == ["HEAD"]


def test_each_source_has_its_page_line_and_anchor_text(serve, check):
    home = '<a href="b">on</a>\n<a href="dead">The <b>first</b></a>\n\n<a href=dead#part><img alt=Second src=b></a>'
    site = serve({"/": home, "/b": "\n" * 70_000 + '<img src="/dead" alt="third">'})
    [problem] = check(site).values()
    places = [(each.url.removeprefix(site.origin), each.line, each.anchor) for each in problem.sources]
    assert places == [("/", 2, "The first"), ("/", 4, "Second"), ("/b", 70_001, "third")]


def test_advice_is_given_only_when_asked_for(serve, check):
    routes = {"/": page("", "old", "soft", "a/b/c", "about-404", "for-now"), "/old": redirect("/new", 301), "/new": ""}
    routes |= {"/soft": page(title="Page not found | Shop"), "/a/b/c": redirect("/"), "/for-now": redirect("/new")}
    site = serve(routes | {"/about-404": page(title="Writing a 404 page for files not found")})
    assert check(site) == {}
    problems = check(site, advice=True)
    assert verdicts(problems) == dict.fromkeys(["/old", "/soft", "/a/b/c"], "advice")
    assert problems["/old"].reason == f"moved permanently to {site.url}new"


def test_ignored_and_external_links_are_not_asked_for(serve, check):
    other = serve()
    site = serve({"/": page("", "skip/me", "#known-gap", other.url, "out", "dead"), "/out": redirect(other.url)})
    assert list(check(site, ignore=["/skip/", "#known-"], no_external=True)) == ["/dead"]
    assert other.log == [] and "/skip/me" not in site.paths


def test_a_depth_limit_still_checks_the_last_pages_links(serve, check):
    site = serve({"/": page("", "a", "dead-0"), "/a": page("", "b", "dead-1"), "/b": page("", "dead-2")})
    assert list(check(site, depth=0)) == ["/dead-0"]
    assert list(check(site, depth=1)) == ["/dead-0", "/dead-1"]


def test_a_budget_blames_no_link_that_was_not_tried(serve, check):
    assert check(serve({"/": page("", "a#x", "b#y"), "/a": "<p id=x>"}), max_pages=2) == {}


def test_the_command_line_formats_and_exit_status(serve, cluster, tmp_path):
    site = serve(
        {"/": page("", ("dead", "=1+1 &lt;script&gt;\x1b"), "locked"), "/locked": Reply(status=403), "/ok": ""}
    )

    def cli(*arguments):
        return run("check", *arguments, "--delay", 0, "--redis", cluster.url)

    table = cli(site.url, "--report", tmp_path / "r.html")
    assert table.returncode == 1 and "1 broken, 1 unverified" in table.stderr and "\x1b" not in table.stdout
    assert "&lt;script&gt;" in (report := (tmp_path / "r.html").read_text()) and "<script" not in report
    first = json.loads(cli(site.url, "--format", "jsonl").stdout.splitlines()[0])
    assert (first["verdict"], first["reason"], first["sources"][0]["url"]) == ("broken", "HTTP 404", site.url)
    assert [row["verdict"] for row in csv.DictReader(cli(site.url, "--format", "csv").stdout.splitlines())] == [
        "broken",
        "unverified",
    ]
    suite = fromstring(cli(site.url, "--format", "junit").stdout)[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("2", "1", "1")
    assert cli(site.url, "--ignore", "dead").returncode == 0
    assert cli(site.url + "locked").returncode == 3


def test_a_recurring_check_tells_only_of_what_is_newly_broken_or_mended(serve, client):
    hook = serve(lambda request: told.append(json.loads(request.body)["message"]) or "")
    told = []
    site = serve({"/": page("", "a", "b", "sub"), "/b": "", "/sub": page("", "c")})
    crawl = Check(site.url, delay=0, notify=[f"json://{hook.origin[7:]}/"])
    schedule = client.schedule(crawl, cron="0 0 1 1 *").id

    def news_of_a_run(expected=True):
        told.clear()
        job = client.run_schedule(schedule)
        wait_for(lambda: client.status(job).over and not client.census().notifications and (time.sleep(0.3) or True))
        # The census leaves out a notification that is being sent.
        wait_for(lambda: told or not expected)
        return sorted(line.split(" (")[0].replace(site.origin, "") for message in told for line in message.splitlines())

    assert news_of_a_run() == ["broken: /a", "broken: /c"]
    assert news_of_a_run(expected=False) == []
    # The page that holds /c cannot be read, which does not mend /c.
    site.routes |= {"/a": "", "/b": Reply(status=404), "/sub": Reply(status=403)}
    assert news_of_a_run() == ["broken: /b", "mended: /a"]
    site.routes |= {"/sub": redirect("/login"), "/login": ""}
    assert news_of_a_run(expected=False) == []
    site.routes["/sub"] = page("no link now")
    assert news_of_a_run() == ["mended: /c"]
    client.remove_schedule(schedule)


def test_get_decides_when_head_finds_a_page_or_a_redirect(serve, check):
    site = serve(
        {
            "/": page("", "/File:a.png#absent", "a.zip", "moved.zip"),
            "/File:a.png": page("", "dead"),
            "/a.zip": lambda request: redirect("/error") if request.command == "HEAD" else PNG,
            "/moved.zip": redirect("/gone.zip"),
        }
    )
    assert list(check(site)) == ["/File:a.png#absent", "/dead", "/moved.zip"]


def test_a_redirects_own_fragment_replaces_the_links(serve, check):
    routes = {"/": page("", "merged#intro", "moved#intro"), "/all": "<p id=part>"}
    site = serve(routes | {"/merged": redirect("/all#part"), "/moved": redirect("/all")})
    assert list(check(site)) == ["/moved#intro"]


def test_a_fragment_that_can_no_longer_be_verified_is_not_mended(serve, client):
    other = serve({"/": "<p>"})
    crawl = Check(serve({"/": page("", other.url + "#absent")}).url, delay=0, allow_private=True)
    schedule = client.schedule(crawl, cron="0 0 1 1 *").id

    def verdicts_of_a_run():
        job = client.run_schedule(schedule)
        wait_for(lambda: client.status(job).over)
        return [problem.verdict for problem in client.results(job)]

    assert verdicts_of_a_run() == ["broken"]
    other.routes["/"] = "<script></script>"
    assert verdicts_of_a_run() == ["unverified"]
    client.remove_schedule(schedule)


@pytest.mark.parametrize(
    ("host", "code", "verdict"),
    [
        ("example.org", EAI_AGAIN, "unverified"),
        ("example.org", EAI_NONAME, "broken"),
        ("a.invalid", EAI_AGAIN, "broken"),
    ],
)
def test_a_name_server_that_is_down_breaks_no_link(host, code, verdict):
    record = PageRecord("unknown-host", str(gaierror(code, "failure")), url=f"http://{host}/")
    assert judge(record, crawled=False).verdict == verdict


def test_a_fault_is_placed_on_a_page_with_a_base(serve, client):
    front = '<base href="/docs/">\n<a href="ok">fine</a>\n<a href="gone">lost</a>\n<a href="http://[">odd</a>'
    site = serve({"/": front, "/docs/ok": "here"})
    found = {problem.url: problem.sources for problem in client.check(site.url, delay=0)}
    assert {url: [(each.line, each.anchor) for each in sources] for url, sources in found.items()} == {
        site.url + "docs/gone": [(3, "lost")],
        "http://[": [(4, "odd")],
    }

import base64
import hashlib
import json
import random
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urljoin

import pytest
from parsel import Selector
from warcio import ArchiveIterator

from crawler import JobFailedError, Mirror, UsageError
from tests.support.processes import WEBHUNTER, run, wait_for
from tests.support.site import Reply, in_turn, page, redirect, tagged

PNG = Reply(
    base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
    ),
    type="image/png",
)


def css(text):
    return Reply(text, type="text/css")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "copy of site"


@pytest.fixture
def mirror(client, out):
    def mirror(site, path="", **options):
        saved = list(job := client.mirror(site.url + path, out=out, **{"delay": 0, "per_host": 4} | options))
        by_path = {each.url.removeprefix(site.origin): each for each in saved}
        files = {path: Path(each.file) for path, each in by_path.items()}
        return SimpleNamespace(
            files=files, changes={path: each.change for path, each in by_path.items()}, status=job.status
        )

    return mirror


def leads_to(file):
    """Where each link of a saved page goes: a path on disk, or a live address."""
    targets = (urljoin(file.as_uri(), href) for href in Selector(file.read_text()).css("a::attr(href)").getall())
    return [Path(unquote(url[7:])) if url.startswith("file:") else url for url in targets]


def test_a_page_displays_from_disk_with_every_kind_of_reference(serve, mirror, browser):
    sheet = "@import'deep/more.css';h1{color:rgb(1,2,3);background:url(../img/css.png)}"
    integrity = base64.b64encode(hashlib.sha256(sheet.encode()).digest()).decode()
    pictures = ("css", "more", "src", "set", "source", "poster", "lazy", "inline", "block", "framed")
    cdn = serve({"/far": PNG})
    site = serve(
        {
            "/docs/": f"""<!doctype html><base href="/static/css/">
                <meta http-equiv="Content-Security-Policy" content="default-src 'self' 'unsafe-inline' {cdn.origin}">
                <link rel=stylesheet href="x.css?v=2" integrity="sha256-{integrity}" crossorigin>
                <style>p {{ background: url("/static/img/block.png") }}</style><script src="/run"></script>
                <h1>Title</h1><p>text</p><div style="background: url(&quot;../img/inline.png&quot;)">x</div>
                <img src="../img/src.png" data-src="../img/lazy.png"><img srcset="../img/set.png 1x">
                <picture><source srcset="../img/source.png"><img src="../img/src.png"></picture>
                <video poster="../img/poster.png"></video><img src="{cdn.url}far"><iframe src="/frame"></iframe>
                <a href="/docs/old#part">on</a>""",
            "/docs/old": '<meta http-equiv=refresh content="0; url=/docs/new">',
            "/docs/new": page("arrived", title="New"),
            "/frame": '<img src="/static/img/framed.png">',
            "/run": Reply("document.title = 'ran'", type="text/javascript"),
            "/static/css/x.css?v=2": css(sheet),
            "/static/css/deep/more.css": css("body{background:url('../../img/more.png')}"),
        }
        | {f"/static/img/{name}.png": PNG for name in pictures}
    )
    files = mirror(site, "docs/", allow_private=True).files
    asked = len(site.log) + len(cdn.log)
    tab, loaded, failed = browser.new_page(), [], []
    tab.on("requestfinished", lambda request: loaded.append(request.url.rpartition("/")[2]))
    tab.on("requestfailed", lambda request: failed.append(request.url))
    tab.goto(files["/docs/"].as_uri(), wait_until="networkidle")
    assert (failed, tab.title()) == ([], "ran")
    assert {f"{name}.png" for name in (*pictures, "far")} - set(loaded) == {"lazy.png"}
    assert tab.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
    assert tab.get_attribute("[data-src]", "data-src") == "../static/img/lazy.png"
    tab.click("a")
    tab.wait_for_url(files["/docs/new"].as_uri())
    assert len(site.log) + len(cdn.log) == asked


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("utf-8", "utf-8", ""),
        ("shift_jis", "shift_jis", ""),
        ("shift_jis", "", "shift_jis"),
        ("utf-16", "", ""),
        ("euc-jp", "euc-jp", "windows-1252"),
    ],
)
def test_each_encoding_reads_the_same_from_disk(serve, mirror, browser, encoding, header, meta):
    markup = f"<meta charset={meta}>" * bool(meta) + '<title>表示</title><a href="/日本">link</a>'
    home = Reply(markup.encode(encoding), type="text/html" + f"; charset={header}" * bool(header))
    files = mirror(serve({"/": home, "/%E6%97%A5%E6%9C%AC": page(title="there")})).files
    tab = browser.new_page()
    tab.goto(files["/"].as_uri())
    assert tab.title() == "表示"
    tab.click("a")
    assert tab.title() == "there"


@pytest.mark.parametrize("meta", ["", "<meta charset=windows-1252>"])
def test_a_query_is_asked_for_in_its_pages_encoding(serve, mirror, browser, meta):
    home = Reply(f'{meta}<a href="é?q=é&#x65e5;">link</a>'.encode("cp1252"), type="text/html; charset=windows-1252")
    site = serve({"/": home, "/%C3%A9?q=%E9%26%2326085%3B": page(title="there")})
    for start in (site.url, mirror(site).files["/"].as_uri()):
        tab = browser.new_page()
        tab.goto(start)
        tab.click("a")
        assert tab.title() == "there"


def test_links_lead_to_saved_files_or_else_to_the_live_site(serve, mirror):
    links = ("a", "a/b", "A", "moved", "gone", "/outside", "ftp://files.test/x", "report")
    site = serve(
        {
            "/docs/": page("", *links) + "<form action=search>",
            "/docs/a": page("a"),
            "/docs/a/b": page("b", "../a"),
            "/docs/A": page("capital"),
            "/docs/moved": redirect("/docs/a/b"),
            "/docs/report": Reply(b"%PDF", type="application/pdf"),
        }
    )
    files = mirror(site, "docs/").files
    saved = [files[f"/docs/{name}"] for name in ("a", "a/b", "A", "a/b")]
    live = [site.url + "docs/gone", site.url + "outside", "ftp://files.test/x"]
    assert leads_to(files["/docs/"]) == [*saved, *live, files["/docs/report"]]
    assert leads_to(files["/docs/a/b"]) == [files["/docs/a"]]
    assert f'action="{site.url}docs/search"' in files["/docs/"].read_text()
    assert "/outside" not in site.paths and "/docs/search" not in site.paths


def test_a_second_run_is_conditional_and_a_failure_keeps_the_old_copy(serve, mirror):
    routes = {"/": tagged(page("", "same", "edited", "failing", "later")), "/same": tagged(page("", "deep"))}
    routes |= {"/deep": tagged("deep"), "/edited": tagged("one"), "/failing": tagged(page("kept", "behind"))}
    site = serve(routes | {"/behind": tagged("one")})
    first = mirror(site)
    assert leads_to(first.files["/"])[3] == site.url + "later"
    site.routes |= {"/edited": tagged("two"), "/failing": Reply(status=403), "/later": "new", "/behind": tagged("two")}
    first.files["/deep"].unlink()
    second = mirror(site)
    assert second.status.visited == {"unchanged": 2, "fetched": 4, "forbidden": 1}
    assert {path for path, change in second.changes.items() if change != "unchanged"} >= {
        "/edited",
        "/later",
        "/behind",
    }
    assert first.files["/edited"].read_text() == "two" and "kept" in first.files["/failing"].read_text()
    assert first.files["/deep"].read_text() == "deep"
    assert leads_to(first.files["/"])[2:] == [first.files["/failing"], second.files["/later"]]


def test_an_update_follows_a_seeds_refresh_out_of_its_directory(serve, mirror):
    seed = tagged('<meta http-equiv=refresh content="0; url=/v2/">')
    site = serve({"/latest/": seed, "/v2/": tagged(page("", "a")), "/v2/a": tagged("one")})
    mirror(site, "latest/")
    site.routes["/v2/a"] = tagged("two")
    assert mirror(site, "latest/").changes == {"/latest/": "unchanged", "/v2/": "unchanged", "/v2/a": "updated"}


def test_files_and_links_that_are_not_the_mirrors_are_left_alone(serve, mirror, out, tmp_path):
    site = serve({"/": page("", "sub/a"), "/sub/a": page("a")})
    (host := out / site.origin[7:].replace(":", "_")).mkdir(parents=True)
    (host / "index.html").write_text("mine")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (host / "sub").symlink_to(elsewhere)
    for _ in range(2):
        files = mirror(site).files
        assert (host / "index.html").read_text() == "mine" and not list(elsewhere.iterdir())
        assert leads_to(files["/"]) == [files["/sub/a"]]


def test_an_update_spares_what_the_user_edited_replaced_or_deleted(serve, mirror):
    site = serve({"/": tagged(page("", "edited", "folder", "deleted", "failing"))})
    site.routes |= {path: tagged(page("theirs", "later")) for path in ("/edited", "/folder", "/deleted", "/failing")}
    first = mirror(site).files
    for path in ("/edited", "/failing"):
        first[path].write_text("my notes")
    for path in ("/folder", "/deleted"):
        first[path].unlink()
    first["/folder"].mkdir()
    site.routes |= {"/deleted": Reply(status=404), "/failing": Reply(status=403), "/later": ""}
    for _ in range(2):
        files = mirror(site).files
        assert first["/edited"].read_text() == first["/failing"].read_text() == "my notes"
        assert "theirs" in files["/edited"].read_text() and "theirs" in files["/folder"].read_text()
        assert leads_to(files["/"]) == [files["/edited"], files["/folder"], site.url + "deleted", first["/failing"]]


def test_depth_type_and_size_filters(serve, mirror):
    binary = {"/a.zip": "application/zip", "/b.pdf": "application/pdf", "/download": "application/zip"}
    site = serve(
        {"/": page("", "one", *binary, "big.pdf") + "<img src=i.png>", "/one": page("", "two") + "<img src=j.png>"}
        | {"/i.png": PNG, "/j.png": PNG, "/two": "", "/big.pdf": Reply(b"x" * 9000, type="application/pdf")}
        | {path: Reply(b"x", type=media_type) for path, media_type in binary.items()}
    )
    assert set(mirror(site, depth=1, skip_types=["zip"], max_size="5KB").files) == {
        "/",
        "/one",
        "/i.png",
        "/j.png",
        "/b.pdf",
    }
    site.log.clear()
    assert set(mirror(site, no_images=True, types=["zip"]).files) == {"/", "/one", "/two", "/a.zip", "/download"}
    assert not {"/i.png", "/b.pdf"} & set(site.paths)


def test_a_type_filter_keeps_pages_that_are_named_like_files(serve, mirror):
    routes = {"/view.pl": page("", "Node.js"), "/Node.js": page("", "app.js")}
    site = serve(routes | {"/": page("", "view.pl"), "/app.js": Reply("1", type="text/javascript")})
    assert set(mirror(site, types=["pdf"]).files) == {"/", *routes}


def test_a_download_that_a_program_serves_gets_the_extension_of_its_type(serve, mirror):
    site = serve({"/": page("", "get.php?id=1"), "/get.php?id=1": Reply(b"%PDF", type="application/pdf")})
    files = mirror(site).files
    assert leads_to(files["/"]) == [files["/get.php?id=1"]] and files["/get.php?id=1"].suffix == ".pdf"


def test_no_external_sends_nothing_to_other_hosts(serve, mirror):
    other = serve({"/i.png": PNG})
    routes = {"/": f'<img src="{other.url}i.png"><img src=hop>', "/hop": redirect(other.url + "i.png")}
    site = serve(routes | {"/robots.txt": redirect(other.url + "robots.txt")})
    files = mirror(site, no_external=True, allow_private=True).files
    assert other.log == [] and f'src="{other.url}i.png"' in files["/"].read_text()


def test_a_long_file_passes_in_chunks_and_a_cut_attempt_leaves_nothing(serve, mirror, out):
    body = random.Random(1).randbytes(5_000_000)

    def cut(request):
        request.begin(headers={"Content-Type": "video/mp4", "Content-Length": len(body)})
        request.wfile.write(body[:3_000_000])

    site = serve({"/": page("", "v.mp4"), "/v.mp4": lambda request: answers(request)(request)})
    answers = in_turn(cut, lambda request: Reply(body, type="video/mp4"))
    assert mirror(site, warc=out / "a.warc").files["/v.mp4"].read_bytes() == body
    assert not list(out.glob(".webhunter/draft*"))


def test_the_archive_holds_each_response_and_is_added_to(serve, mirror, tmp_path):
    home = Reply(page("", "old"), headers={"Set-Cookie": "session=hush"})
    site, warc = serve({"/": home, "/old": redirect("/i.png", 301), "/i.png": PNG}), tmp_path / "site.warc.gz"
    for _ in range(2):
        mirror(site, warc=warc)
    with warc.open("rb") as file:
        records = [
            (each.http_headers.get_statuscode(), each.http_headers.get("Set-Cookie"), each.content_stream().read())
            for each in ArchiveIterator(file, check_digests="raise")
            if each.rec_type == "response"
        ]
    assert records == [("200", None, home.body.encode()), ("301", None, b""), ("200", None, PNG.body)] * 2


def chain(length, wait=0.0):
    return {f"/{n or ''}": Reply(page(n, f"/{(n + 1) % length or ''}"), wait=wait) for n in range(length)}


def assert_whole(out, length):
    file, seen = next(out.glob("*/index.html")), set()
    while file not in seen:
        seen.add(file)
        [file] = leads_to(file)
    assert len(seen) == length == len(list(out.glob("*/*.html")))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_mirror_resumes(serve, client, cluster, out, number):
    site = serve(chain(40, wait=0.02))
    command = [WEBHUNTER, "mirror", site.url, "--out", out, "--delay", "0", "--redis", cluster.url, "-q"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: len(site.paths) > 10)
        process.send_signal(number)
    resumed = run("jobs", "resume", client.jobs(1)[0].id, "--redis", cluster.url, "--format", "jsonl")
    assert resumed.returncode == 0 and len([json.loads(line)["file"] for line in resumed.stdout.splitlines()]) == 40
    assert len(site.paths) == 40
    assert_whole(out, 40)


def test_a_detached_mirror_is_written_on_the_machine_that_asked(serve, cluster, client, out, tmp_path):
    laptop = {"WEBHUNTER_HOME": str(tmp_path / "laptop")}
    job = run("mirror", serve(chain(5)).url, "--out", out, "--delay", 0, "--detach", "--redis", cluster.url, env=laptop)
    wait_for(lambda: client.status(job.stdout.strip()).over)
    assert_whole(out, 5)


def test_a_stopped_mirror_points_at_the_live_site_for_the_rest(serve, client, out):
    site = serve(chain(50, wait=0.05))
    for _ in (job := client.mirror(site.url, out=out, delay=0)):
        break
    targets = [target for file in out.glob("*/*.html") for target in leads_to(file)]
    assert job.status.reason == "stopped" and [isinstance(each, str) for each in targets].count(True) == 1


def test_two_jobs_cannot_write_one_folder(serve, client, out):
    site = serve(chain(200, wait=0.05))
    with client.mirror(site.url, out=out, delay=0):
        wait_for(lambda: site.paths)
        with pytest.raises(JobFailedError, match="another job is writing"):
            list(client.mirror(site.url, out=out, delay=0))


def test_bad_destinations_are_refused_before_anything_starts(client, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for options, cause in (
        ({}, "--out"),
        ({"out": notes / "x"}, "is a file"),
        ({"out": tmp_path, "warc": notes}, "not a WARC"),
    ):
        with pytest.raises(UsageError, match=cause):
            client.run(Mirror("127.0.0.1:9", **options))
    assert notes.read_text() == "mine"

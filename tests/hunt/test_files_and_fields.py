import pytest

from crawler import Client, Hunt, UsageError
from crawler.frontier.jobs import JobStore
from crawler.guidance.meaning import model_files
from tests.support.processes import wait_for
from tests.support.site import Reply, page


def pdf(text):
    drawing = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawing)}>> stream
{drawing}
endstream endobj
trailer <</Root 1 0 R>>""".encode()


FILES = {
    "/": page(
        "red fox", "a.pdf", "b.txt", ("c.pdf", "The red fox"), "d.pdf", "red-fox.jpeg", "gone/red-fox.jpg", "e.jpg"
    )
    + '<img src="f.jpg" alt="A red fox">',
    "/a.pdf": Reply(pdf("a red fox runs"), type="application/pdf"),
    "/b.txt": Reply("<b> red\nfox", type="text/plain"),
    "/c.pdf": Reply(pdf("vulpes"), type="application/pdf"),
    "/d.pdf": Reply(pdf("badger"), type="application/pdf"),
    **dict.fromkeys(["/red-fox.jpeg", "/e.jpg", "/f.jpg"], Reply(b"\xff\xd8", type="image/jpeg")),
}


def test_text_inside_pdfs_and_plain_files(serve, hunt):
    result = hunt('"red fox"', serve(FILES))
    assert result.found == ["/", "/a.pdf", "/b.txt"]
    assert {hit.title: hit.snippet for hit in result.hits}["b.txt"] == "<b> red fox"


def test_files_by_type_match_by_text_name_or_link(serve, hunt):
    site = serve(FILES)
    assert hunt('"red fox"', site, types=["pdf,JPG"]).found == ["/a.pdf", "/c.pdf", "/f.jpg", "/red-fox.jpeg"]
    assert "/e.jpg" not in site.paths
    assert hunt("*", site, types=["pdf"]).found == ["/a.pdf", "/c.pdf", "/d.pdf"]


def test_extracted_fields_and_content(serve, hunt):
    markup = """<script type="application/ld+json">{"a": 1}</script><nav>Menu</nav>
        <main><h1>Red <i>fox</i></h1><p>See <a href="b#x">more</a>.</p></main>"""
    site = serve({"/": markup})
    selectors = {"h": "h1", "href": "a::attr(href)", "ld": "//script/text()", "n": "count(//p)", "none": ".x"}
    [hit] = hunt("fox", site, extract=selectors, content="markdown").hits
    assert hit.fields == {"h": ["Red fox"], "href": ["b#x"], "ld": ['{"a": 1}'], "n": ["1.0"], "none": []}
    assert hit.content == f"# Red *fox*\n\nSee [more]({site.url}b#x)."
    assert hunt("fox", site, content="text").hits[0].content == "Red fox\nSee more."


def test_a_selector_that_fails_only_on_a_real_page_is_named(serve, hunt):
    assert "bad --extract selector" in hunt("fox", serve({"/": "<h1>fox"}), extract={"n": "//h1[nope(.)]"}).failure


def test_a_folder_is_hunted_without_leaving_it(tmp_path):
    folder = tmp_path / "my notes"
    (folder / "deep").mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("needle outside")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / ".hidden").write_text("needle hidden")
    (folder / "a.html").write_text(page("needle a", "../outside.txt"))
    (folder / "deep" / "50% é#?.pdf").write_bytes(pdf("needle b"))
    (folder / "README").write_text("needle c")
    (folder / "program").write_bytes(b"\0needle d")
    with Client(home=tmp_path / "home") as client:
        hits = list(client.hunt("needle", str(folder), goal="all"))
    assert sorted(hit.title for hit in hits) == ["50% é#?.pdf", "README", "a.html"]


def test_a_cluster_never_reads_its_workers_files(tmp_path, client, cluster):
    (tmp_path / "a.txt").write_text("needle")
    with pytest.raises(UsageError, match="cluster cannot read"):
        client.hunt("needle", str(tmp_path))
    job = JobStore(cluster.connection).submit(Hunt("needle", str(tmp_path)).plan(), attached=False)
    wait_for(lambda: client.status(job).over)
    assert client.status(job).outcomes == {"forbidden": 1}


def test_by_meaning(serve, hunt):
    try:
        model_files(Hunt("x").model)
    except UsageError as error:
        pytest.skip(str(error))
    topics = {
        "Sending email": "Messages are delivered through an SMTP server, with attachments if you like.",
        "Caching": "Keep expensive results in memory so that later requests are answered sooner.",
        "Reversing schema changes": "Migrations can be reversed: roll the database back by naming an earlier one.",
    }
    pages = {f"/{number}": page(text, title=title) for number, (title, text) in enumerate(topics.items())}
    site = serve(pages | {"/": page("", *zip(pages, topics, strict=True))})
    result = hunt("", site, about="how do I undo a change to my database tables", closeness=0.35)
    assert result.found == ["/2"] and site.paths[1] == "/2"
    assert result.hits[0].snippet.count("reversed") == 1


def test_the_report_keeps_a_pages_text_inert(serve, hunt, client):
    attack = "&lt;script&gt;alert(1)&lt;/script&gt;"
    site = serve({"/": page("", ("a", attack), "gone"), "/a": page(f"needle {attack}", title=attack)})
    report = client.report(hunt("needle", site).status.id)
    assert "<script" not in report and report.count(attack) >= 3
    assert "<mark>needle</mark>" in report and "not-found" in report and "<svg" in report

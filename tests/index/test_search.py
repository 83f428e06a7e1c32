"""What a query means in an index, and how results are ranked, paged, filtered and exported."""

import csv
import json
import random
import subprocess
import sys
from html import escape
from xml.etree import ElementTree

import pytest

from crawler import QueryError, Searcher, UsageError, indexes
from crawler.corpus import inquiry, scoring
from crawler.guidance.matching import Matcher
from crawler.jobs.index import writer
from crawler.web.page import Page
from crawler.web.urls import target_of
from tests.support.processes import run
from tests.support.site import page

WORDS = [
    *(
        "cat",
        "Cat",
        "CAT",
        "cats",
        "cat_s",
        "cat-dog",
        "cat‐dog",
        "cat.dog",
        "dog,",
        "dog",
        "don't",
        "don’t",
        "c++",
        "->",
    ),
    *(
        "café",
        "cafe\u0301",
        "CAFÉ",
        "cafe",
        "Straße",
        "STRASSE",
        "οδός",
        "ΟΔΌΣ",
        "кот",
        "Кот",
        "हिन्दी",
        "٣",
        "x²",
        "🙂",
    ),
    *(
        "数据结构",
        "数据",
        "结构",
        "树cat",
        "データ",
        "한국어를",
        "ภาษาไทย",
        "so\u00adft",
        "soft",
        "NEAR",
        "text:",
        "^",
        "'",
        ";--",
    ),
]


def test_a_query_means_what_it_means_in_a_hunt(serve, indexed):
    draw = random.Random(1)
    filler = ["", "", "", "filler " * 1500]
    pages = {
        f"/{number}": page(
            f"n{number} {draw.choice(filler)}" + escape(" ".join(draw.choices(WORDS, k=7))), title=draw.choice(WORDS)
        )
        for number in range(60)
    }
    site = serve(pages)
    indexed.crawl(*(site.origin + path for path in pages))
    parsed = {path: Page(path, markup) for path, markup in pages.items()}

    def term():
        word = draw.choice(WORDS)
        phrase = f'"{word} {draw.choice(WORDS)}"'
        return draw.choice(
            [f'"{word}"', f'"{word}"', f'"{word[:2]}"*', f'"{word[1:] or word}"', phrase, "/[Cc]at\\W/", "*"]
        )

    matched = 0
    with Searcher(indexed.db) as searcher:
        for _ in range(400):
            shape = draw.choice(["{}", "{}", "{} {}", "{} OR {}", "{} NOT {}", "NOT ({} OR NOT {})"])
            query, ignore_case = shape.format(term(), term()), draw.random() < 0.3
            matcher = Matcher(query, ignore_case)
            expected = {path for path, each in parsed.items() if matcher.match(each)}
            results = searcher.search(query, limit=100, ignore_case=ignore_case)
            assert {target_of(hit.url) for hit in results} == expected, (query, ignore_case)
            first = searcher.search(query, limit=2, ignore_case=ignore_case)
            assert first.total == len(expected) if first.exact else first.total >= len(expected)
            matched += bool(expected)
    assert matched > 200


def test_no_query_reaches_sql_or_fts_syntax(serve, indexed):
    indexed.crawl(serve({"/": page("alpha beta")}))
    draw = random.Random(2)
    parts = [
        '"',
        "'",
        "*",
        "(",
        ")",
        " ",
        " ",
        "NEAR",
        "text:",
        "{text}",
        "^",
        "+",
        "-",
        ";",
        "\0",
        "alpha",
        " > ",
        "\\",
        "%",
    ]
    with Searcher(indexed.db) as searcher:
        for query in ("text:alpha", "NEAR(alpha beta)", "^alpha", "alpha+beta", "x';DROP TABLE pages;--"):
            assert not searcher.search(query)
        for _ in range(1500):
            try:
                assert searcher.search("".join(draw.choices(parts, k=draw.randint(1, 6)))).total <= 1
            except QueryError as error:
                assert "query" in str(error)
        assert searcher.search("alpha").total == 1


def test_title_headings_and_anchor_text_rank_but_only_the_text_matches(serve, indexed):
    site = serve(
        {
            "/": page("home", "body", "heading", "title", "late", *(f"other{n}" for n in range(9)), "hub"),
            "/body": "<title>one</title><h2>two</h2>gravel three",
            "/heading": "<title>one</title><h2>gravel</h2>two three",
            "/title": "<title>gravel</title><h2>two</h2>one three",
            "/late": "<title>one</title><h2>two</h2>three gravel",
            "/hub": page("hub", "deeper"),
            "/deeper": page("last " * 50, ("late", "gravel"), ("other1", "gravel")),
            **{f"/other{number}": page(f"sand {number}") for number in range(9)},
        }
    )
    indexed.crawl(site, per_host=1)
    assert indexed.ranked("gravel") == ["/title", "/late", "/heading", "/body", "/deeper"]
    hit = indexed.search("gravel")[3]
    assert [text for text, marked in hit.snippet_parts() if marked] == ["gravel"]
    assert [target_of(hop.url) for hop in indexed.search("last")[0].path] == ["/", "/hub", "/deeper"]


def test_the_ready_scores_of_common_words_change_no_result(serve, indexed, monkeypatch):
    routes = {f"/{n}": page("common " * (n % 5 + 1) + f"n{n} " * n, f"/{n + 1}") for n in range(12)}
    site = serve(routes)
    indexed.crawl(site.url + "0")
    before = indexed.search("common")
    indexed.db.unlink()
    monkeypatch.setattr(writer, "COMMON_FROM", 5)
    indexed.crawl(site.url + "0")
    assert ("common",) in indexed.rows("SELECT word FROM common_words")
    assert indexed.search("common") == before
    phrase = indexed.search('"common link"'), indexed.search('"common common"', limit=3)
    monkeypatch.setattr(scoring, "LOOSE_FROM", 5)
    for patience in (0, 10**6):
        monkeypatch.setattr(inquiry, "_BYTES_READ_IN_VAIN", patience)
        assert [target_of(hit.url) for hit in phrase[0]] == indexed.ranked('"common link"') == ["/0"]
        assert indexed.search('"common common"', limit=3).hits == phrase[1].hits
    site.routes["/3"] = page("rare", "/4")
    indexed.crawl(site.url + "0")
    assert indexed.search("common").total == 11


def test_paging_sites_and_neighbourhoods(serve, indexed):
    other = serve({"/": page("word elsewhere")})
    site = serve({f"/docs/{n}": page(f"word {n}", f"{n + 1}") for n in range(12)} | {"/": page("word", "docs/0")})
    indexed.crawl(site, other)
    pages = [indexed.search("word", limit=5, offset=offset) for offset in (0, 5, 10, 15)]
    assert [(len(each), each.total, each.more) for each in pages] == [
        (5, 14, True),
        (5, 14, True),
        (4, 14, False),
        (0, 14, False),
    ]
    assert [hit for each in pages for hit in each] == list(indexed.search("word"))

    assert [hit.url for hit in indexed.search("word", site=other.address)] == [other.url]
    assert indexed.found("word", site=site.url + "docs/1") == ["/docs/1", "/docs/10", "/docs/11"]
    assert indexed.found("word", near=site.url + "docs/3") == ["/docs/3", "/docs/4", "/docs/5"]
    assert indexed.found("word > 7", near=site.url + "docs/3", within=4) == ["/docs/7"]
    assert len(indexed.search("5", near=site.url + "docs/3")[0].path) == 3
    for options, problem in [
        ({"site": "example.org"}, "no pages of example.org"),
        ({"near": site.url + "nowhere"}, "no page at"),
        ({"within": 2}, "needs near"),
        ({"limit": 0}, "limit must be"),
    ]:
        with pytest.raises(UsageError, match=problem):
            indexed.search("word", **options)


def test_did_you_mean(serve, indexed):
    indexed.crawl(serve({"/": page("lecture notes", "a", "b"), "/a": page("notes on trees"), "/b": page("notas")}))
    assert indexed.search('"lectrue notis" > tres NOT zzz').suggestion == '"lecture notes" > trees NOT zzz'
    assert indexed.search("notas trees").suggestion is None
    assert indexed.search("xylophone").problem == "no page has xylophone"


HOSTILE = '=1+1 "q" \\ <b>&amp; \x1b[31m'


def test_the_commands(serve, cluster, tmp_path):
    site = serve(
        {"/": page("alpha", "a/", title=escape(HOSTILE)), "/a/": page("beta", "../", "/b/"), "/b/": page("gamma")}
    )
    env = {"WEBHUNTER_HOME": str(tmp_path)}
    missing = run("search", "alpha", env=env)
    assert missing.returncode == 2 and "webhunter index" in missing.stderr
    made = run("index", site.url, "--redis", cluster.url, "--delay", 0, env=env)
    assert made.returncode == 0 and made.stdout.count("added") == 3 and "\x1b" not in made.stdout
    assert [(info.name, info.pages, info.links) for info in indexes(tmp_path)] == [("default", 3, 3)]

    row = json.loads(run("search", "alpha > gamma", "--format", "jsonl", env=env).stdout)
    assert row.keys() >= {"url", "title", "snippet", "score", "path"} and len(row["path"]) == 3
    assert (
        next(csv.DictReader(run("search", "alpha", "--format", "csv", env=env).stdout.splitlines()))["title"][0] == "'"
    )
    table = run("search", "alpha > gamma", env=env).stdout
    assert "«gamma»" in table and "→" in table and "\x1b" not in table
    nothing = run("search", "alpha > gama", env=env)
    assert nothing.returncode == 1 and "step 2" in nothing.stderr and "'alpha > gamma'" in nothing.stderr

    graph = ElementTree.fromstring(run("graph", env=env).stdout)
    assert sorted(edge[0].text for edge in graph.iterfind(".//{*}edge")) == ["back", "down", "side"]
    assert graph.find(".//{*}node")[1].text.startswith(HOSTILE[:-6])
    dot = run("graph", "--concepts", "--format", "dot", env=env).stdout
    assert dot.count(" -> ") == 2 and r'label="=1+1 \"q\" \\ <b>' in dot

    check = "import sys, crawler.cli.index as c; c.search(['beta'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], env=env, text=True).split()
    assert "«beta»" in loaded and not {"redis", "celery", "requests", "lxml"} & set(loaded)

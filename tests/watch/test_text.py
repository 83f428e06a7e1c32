"""What is compared, and how differences are shown. No cluster is needed."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from urllib3 import HTTPHeaderDict

from crawler import UsageError, Watch
from crawler.jobs.hunt.extraction import extract, xpath_of
from crawler.jobs.watch.changes import bracketed
from crawler.jobs.watch.diffs import abridged, compare, passages, squeezed
from crawler.jobs.watch.lens import Document, Lens
from crawler.jobs.watch.store import unpacked
from crawler.web.fetch import Response
from crawler.web.outcomes import Outcome
from crawler.web.page import Page

TABLE = "<table id=t><tr><td>Tea</td><td>3</td></tr><tr><td>Jam</td><td>4</td></tr></table>"


def read(body, type="text/html; charset=utf-8", **options):
    headers = HTTPHeaderDict({"Content-Type": type})
    response = Response("http://example.com/", Outcome.FETCHED, headers=headers, body=body.encode())
    return Lens(Watch("example.com", **options)).read(Document(response))


def text(body, **options):
    return unpacked(read(body, **options).text).splitlines()


def shown(old, new, **options):
    return [bracketed(passage).strip() for passage in passages(compare(old, new, **options))]


@pytest.mark.parametrize(
    "other",
    [
        "<div class=x>\n Price\n <b>\n:\n</b> 10&nbsp;€ </div><div>Caf&eacute;</div>",
        "<p>Price: 10 € Cafe\u0301<script>var t = 1</script><!-- 12:00 --><style>p {}</style>",
        "<p>Price: 10 €<input type=hidden value=abc><img src='a.png?v=2'><p><a href='?cb=1'>Café</a>",
        "<p>Price: 10 €<p>Café<span style='color: red; DISPLAY: none'>token</span><i hidden>x</i>",
        "<p>Price: 10 €<p>Café<svg><desc>Created with Sketch.</desc><metadata>2024</metadata></svg>",
    ],
)
def test_what_no_reader_sees_is_no_change(other):
    assert read(other).digest == read("<p>Price: 10 €<p>Café").digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<td>1<td>23", "<td>12<td>3"),
        ("<p>1.5", "<p>15"),
        ("<body><noscript><p>First post</p></noscript>", "<body><noscript><p>Second post</p></noscript>"),
        ("<p>open", "<p>Open"),
        ("<p>a<input type=submit value=Buy>", "<p>a<input type=submit value='Sold out'>"),
        ("<p>a<p style='display:none'>Sale", "<p>a<p>Sale"),
    ],
)
def test_small_visible_changes_count(old, new):
    assert read(old).digest != read(new).digest


@pytest.mark.parametrize(
    "selector",
    [
        "#t > tbody > tr:nth-child(2) > td:nth-child(2)",
        "/html/body/table/tbody/tr[2]/td[2]",
        '//*[@id="t"]/tbody/tr[2]/td[2]/text()',
        "table > tr:last-child > td + td",
    ],
)
def test_selectors_from_a_browser_or_the_source_work_in_watch_and_hunt(selector):
    assert text(TABLE, select=selector) == ["4"]
    assert extract(Page("http://example.com/", TABLE), {"x": xpath_of("x", selector)}) == {"x": ["4"]}


def test_a_match_inside_another_is_read_once():
    assert text("<div>a<p><b><i>b</i></b></div><p><i>c</i>", select="div, i") == ["a", "b", "c"]


def test_ignoring_does_not_shift_what_is_selected():
    body = "<ul><li>ad<li>Stock 5 <time>now</time>, seen 14 times<li>x</ul>"
    options = {"select": "li:nth-child(2)", "ignore": ["li:first-child", "//time"], "ignore_patterns": r", seen \d+.*"}
    assert text(body, **options) == ["Stock 5"]


@pytest.mark.parametrize(
    ("body", "options", "problem"),
    [
        ("", {}, "page is empty"),
        ("<title>Shop</title><div id=app></div>", {}, "page is empty"),
        ("<title>Shop</title><body><noscript>Please enable JavaScript.</noscript>", {}, "page is empty"),
        ("<p>a", {"select": ["p", "h1"]}, "'h1' matches nothing"),
        ("<p>a<h1> </h1>", {"select": "h1"}, "part is empty"),
        ("<div>" * 3000 + "x", {}, "nest"),
    ],
    ids=range(6),
)
def test_a_page_with_nothing_to_compare_says_why(body, options, problem):
    assert problem in read(body, **options).problem


def test_any_order_lets_items_move_but_not_swap_their_values():
    def shape(*items, form="<div><h3>{}</h3><p>{}</p></div>", around="<main>{}</main>"):
        return read(around.format("".join(form.format(*item) for item in items)), any_order=True).shape

    for style in ({}, {"form": "<tr><td>{}<td>{}", "around": "<table>{}</table>"}):
        first = shape(("Tea", 3), ("Jam", 4), **style)
        assert first == shape(("Jam", 4), ("Tea", 3), **style)
        assert first != shape(("Tea", 4), ("Jam", 3), **style)
        assert first != shape(("Tea", 3), ("Jam", 4), ("Jam", 4), **style)


def test_seeds_need_not_be_html():
    assert text("b\na\x0c\n", type="text/plain") == ["b", "a"]
    as_json = {"type": "application/json"}
    assert read('{"a":1,"b":2}', **as_json).digest == read('{"b": 2,\n "a": 1}', **as_json).digest
    feed = "<feed xmlns='urn:x'><updated>1</updated><entry><title><![CDATA[News]]></title></entry></feed>"
    assert text(feed, type="application/atom+xml", select="entry > title") == ["News"]
    assert read("ab", type="image/png").digest != read("ba", type="image/png").digest


@pytest.mark.parametrize(
    "options",
    [{"name": "../x"}, {"name": ""}, {"select": "p["}, {"ignore": ""}, {"ignore_patterns": "("}, {"when": "a OR"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        Watch("example.com", **options)


def test_diffs_mark_words_with_some_context():
    filler = "Some words that stay as they are. " * 9
    first, second = shown(f"Tea costs 3 today.\n{filler}\nEnd\n", f"Tea costs 4 today.\n{filler}\nEnd\nNew line\n")
    assert first.startswith("Tea costs [-3-] {+4+} today. Some") and first.endswith("…")
    assert second.startswith("…") and second.endswith("End {+New line+}")
    assert shown("价格是三元\n", "价格是四元\n") == ["价格是[-三-]{+四+}元"]
    assert shown("a\nb\nc\n", "c\nb\na\nd\n", any_order=True) == ["c b a {+d+}"]


texts = st.lists(st.sampled_from(["a ", "bb ", "longer ", "1 ", "23\n", "word\n", "语"]), max_size=30).map("".join)


@given(texts, texts)
def test_the_pieces_spell_both_texts(old, new):
    pieces = compare(old, new)
    assert "".join(piece.text for piece in pieces if piece.mark != "removed") == new
    assert "".join("".join(piece.text.split()) for piece in pieces if piece.mark != "added") == "".join(old.split())
    if squeezed(old) != squeezed(new) and old.endswith("\n") and new.endswith("\n"):
        assert passages(pieces)


def test_long_texts_are_aligned_in_parts_and_abridged():
    chance = random.Random(1)
    old = [f"line {number}\n" for number in range(30_000)]
    new = old[500:]
    for position in chance.sample(range(10, len(new)), 300):
        new[position] = "other words\n"
    pieces = compare("".join(old), "".join(new))
    assert sum(piece.text.count("\n") for piece in pieces if piece.mark == "added") == 300
    short = abridged(passages(pieces), 4000, 500)
    assert sum(len(piece.text) for passage in short for piece in passage) < 5100
    assert short[-1][0].text.endswith("more")

import random
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.web.page import Page
from crawler.web.references import Document, edited
from crawler.web.stylesheets import rework_css
from crawler.web.uses import Use

HERE = "http://site.test/dir/page.html"


class Everything:
    def __contains__(self, url):
        return True


def mentions(markup, content_type="text/html"):
    found = Document(HERE, markup.encode(), content_type).mentions(to=Everything())
    return [(each.href, each.use) for each in sorted(found, key=lambda each: each.offset)]


def rewritten(body, content_type="text/html"):
    document = Document(HERE, body, content_type)
    return b"".join(edited(document.body, document.edits(lambda url, use: "X" + url.removeprefix("http://site.test"))))


@pytest.mark.parametrize(
    "markup",
    [
        '<!-- <a href="no"> --><a href="yes">',
        '<!--><a href="yes">',
        "<script>document.write('<a href=\"no\">')</script><A HREF=yes>",
        '<textarea><a href="no"></textarea><a\nhref = "yes"\n>',
        '<p title=\'<a href="no">\'><a href="yes">',
        '<a title="1 > 0" data-href="no" href="yes" href="second">',
        '<pre>&lt;a href="no"&gt; href="no" 1 < 2</pre><a href=\'yes\'>',
        '<title><a href="no"></title><a/href="yes">',
        '<a href="yes"><a href="never closed',
    ],
)
def test_only_real_links_are_found(markup):
    assert mentions(markup) == [("yes", Use.LINK)]


def test_the_tokeniser_agrees_with_the_parser_on_tag_soup():
    chance = random.Random(5)
    pieces = [
        '<a href="%d">',
        "<a href=%d >",
        "<a href='%d'>",
        "</a>",
        "<!--",
        "-->",
        "<script>",
        "</script>",
        "<p x=",
        ">",
    ]
    pieces += ['"', "'", " ", "<", "<b ", "text", "<style>", "</style>", "<!doctype ", "<?"]
    for _ in range(1500):
        markup = "<body>" + "".join(chance.choice(pieces).replace("%d", f"n{n}") for n in range(12))
        parsed = {element.get("href") for element in Page(HERE, markup).root.iter("a")} - {None}
        assert {href for href, _ in mentions(markup)} == parsed, markup


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=20))
def test_an_attribute_reads_back_as_it_was_meant(text):
    assert mentions(f'<meta charset=utf-8><img src="x{escape(text)}">') == [(f"x{text}", Use.IMAGE)]


def test_a_bare_ampersand_is_no_entity():
    assert mentions('<a href="?a=1&copy=2&region=3&amp;b&#47;">') == [("?a=1&copy=2&region=3&b/", Use.LINK)]


def test_source_sets_keep_commas_inside_addresses():
    found = mentions('<img srcset="a,b.png 1x,c.png 2x, data:image/png;base64,AA 3x,d.png">')
    assert [href for href, _ in found] == ["a,b.png", "c.png", "data:image/png;base64,AA", "d.png"]


def test_css_is_tokenised():
    sheet = (
        "@import'a';@import url(b) print;@namespace svg url(no);/*url(no)*/x{content:'url(no)';*zoom:1;"
        "background:URL( \"c\" ),image-set('d' 1x type('no'),url(e\\)f) 2x)}\r\n@media print{y{src:url(g)format('no')}}"
    )
    seen = []
    changed = rework_css(sheet, lambda href, use, line: seen.append((href, line)) or href.upper())
    assert seen == [("a", 0), ("b", 0), ("c", 0), ("d", 0), ("e)f", 0), ("g", 1)]
    assert changed.lower().replace('"', "'") == sheet.lower().replace('"', "'").replace("\r", "")


def test_nothing_but_addresses_changes():
    page = b'<!DOCTYPE html><P CLASS=x>caf&eacute; <a class=y href="a#f">1</a><a href="#here"><a href="mailto:a@b">'
    assert rewritten(page) == page.replace(b'"a#f"', b'"X/dir/a#f"')


def test_a_base_is_applied_and_removed():
    page = b'<base href="/other/" target=_top><a href="a"><a href="#f"><form action=go>'
    assert rewritten(page) == b'<base  target=_top><a href="X/other/a"><a href="X/other/#f"><form action="X/other/go">'


@pytest.mark.parametrize("piece", [b"<a ", b"<!--", b'<a href="', b"<"])
def test_hostile_markup_is_passed_over(piece):
    assert rewritten(piece * 100_000) == piece * 100_000


def test_a_deeply_nested_sheet_is_read():
    assert mentions("a{" * 5000 + "b:url(x)", "text/css") == [("x", Use.ASSET)]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import QueryError
from crawler.guidance import matching
from crawler.guidance.matching import Matcher
from crawler.guidance.query import stages
from crawler.web.page import Page


def match(query, markup, **options):
    return Matcher(query, **options).match(Page("http://h/", markup))


@pytest.mark.parametrize(
    ("query", "markup"),
    [
        ("cat dog", "<p>dog and cat"),
        ('"context manager"', "<p>a context\n   <b>man</b>ager"),
        ('"context manager"', "<p>Context&nbsp;manager"),
        ("“context manager”", "<p>context<br>manager"),
        ("cat", "<title>Cat</title>"),
        ("cat", "<table><tr><td>cat</td><td>dog</td></tr></table>"),
        ("cat", "<html><body>a</body></html><p>cat"),
        ("cat", "<p>c<!-- aside -->at"),
        ("hyphenation", "<p>hy&shy;phen&shy;ation"),
        ("café", "<p>CAFE\u0301"),
        ("привет", "<p>ПРИВЕТ мир"),
        ("don't", "<p>don’t"),
        ("c++", "<p>in C++17"),
        ("manag*", "<p>Managers"),
        ('"context man"*', "<p>context managers"),
        ("cat OR dog NOT fish", "<p>cat fish"),
        ("(cat OR dog) AND bird", "<p>dog bird"),
        (r"/colou?r \d+/", "<p>Color <i>12</i>"),
        ("/usr/bin", "<p>in /usr/bin today"),
        ("编程 python", "<p>使用Python编\n程语言"),
        ("แมว", "<p>ฉันรักแมวมาก"),
        ("Polish", "<p>Polish"),
        ("*", "<p>anything"),
    ],
)
def test_matches(query, markup):
    assert match(query, markup)


@pytest.mark.parametrize(
    ("query", "markup"),
    [
        ("cat", "<p>concatenate cats"),
        ("cat", "<p><b>cat</b>alogue"),
        ("catdog", "<p>cat</p><p>dog</p>"),
        ("cat", "<script>cat</script><style>.cat{}</style><template>cat</template><!-- cat --><a href=cat title=cat>"),
        ("cat", "<div hidden><p>cat</div>"),
        ("cat dog", "<p>cat"),
        ('"cat dog"', "<p>dog cat"),
        ("cat NOT dog", "<p>cat dog"),
        ("Polish", "<p>polish"),
        ("/Polish/", "<p>polish"),
        ("caf", "<p>café"),
        ("anag*", "<p>manager"),
    ],
)
def test_does_not_match(query, markup):
    assert match(query, markup) is None


def test_ignore_case():
    assert match("Polish", "<p>polish", ignore_case=True)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (" ", "empty"),
        ('a "b', "character 3 is never closed"),
        ("(a", "never closed"),
        ("a)", "no matching"),
        ("a OR", "needs a term after"),
        ("OR a", "needs a term before"),
        ('""', "nothing to search"),
        ("a*b", "before its end"),
        ("/(/", "not a regular expression"),
        ("/((a{999}){999}){999}/", "repeats"),
        ("(" * 99 + "a" + ")" * 99, "nests deeper"),
        ("a " * 9999, "limit"),
    ],
)
def test_a_bad_query_names_its_cause(query, cause):
    with pytest.raises(QueryError, match=cause):
        Matcher(query)


def test_a_runaway_regex_is_cut_off(monkeypatch):
    monkeypatch.setattr(matching, "REGEX_SECONDS", 0.05)
    with pytest.raises(TimeoutError):
        match("/(a|aa)+$/", "<p>" + "a" * 200 + "!")


def test_the_snippet_shows_the_terms_together_and_the_title_raises_the_score():
    body = "<p>cat " + "filler " * 100 + "the cat met a dog " + "filler " * 100
    found = match("cat dog", body)
    assert [found.snippet[start:end] for start, end in found.highlights] == ["cat", "dog"]
    assert match("cat dog", f"<title>dog</title>{body}").score > found.score


WORDS = ["ant", "bee", "cow", "doe"]
expressions = st.recursive(
    st.sampled_from(WORDS).map(lambda word: (word, word)),
    lambda parts: (
        parts.map(lambda a: (f"NOT {a[0]}", f"(not {a[1]})"))
        | st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} {p[1][0]})", f"({p[0][1]} and {p[1][1]})"))
        | st.tuples(parts, parts).map(lambda p: (f"({p[0][0]} OR {p[1][0]})", f"({p[0][1]} or {p[1][1]})"))
    ),
    max_leaves=8,
)


@given(expressions, st.sets(st.sampled_from(WORDS)))
def test_operators_mean_what_they_do_in_python(expression, present):
    query, python = expression
    assert bool(match(query, "<p>" + " ".join(present))) == eval(python, {word: word in present for word in WORDS})


@given(st.text('ab "()*/\\[ORNT-é中', max_size=12), st.text("ab é中<>", max_size=300))
def test_any_text_is_a_query_or_a_clear_error(query, markup):
    try:
        found = match(query, markup)
    except QueryError as error:
        assert "query" in str(error)
    else:
        assert found is None or all(0 <= start < end <= len(found.snippet) for start, end in found.highlights)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('a b > "c > d" OR e', [("a b", None), ('"c > d" OR e', None)]),
        ('"a">"b" >3 (c) >d', [('"a"', None), ('"b"', None), ("(c)", 3), ("d", None)]),
        ("a > 3 b", [("a", None), ("3 b", None)]),
        ("a->b Vec<T> >= >>> /a > b/", [("a->b Vec<T> >= >>> /a > b/", None)]),
    ],
)
def test_a_path_is_split_into_steps(query, expected):
    assert [(stage.text, stage.within) for stage in stages(query)] == expected


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("> a", "needs a term before it"),
        ("a > > b", "needs a term before it"),
        ("a >2", "needs a term after it"),
        ("(a > b)", "inside parentheses"),
        ("a >0 b", "from 1 to 20"),
        ("a >21 b", "from 1 to 20"),
        ("a > " * 8 + "a", "at most 8 steps"),
    ],
)
def test_a_bad_path_is_refused(query, problem):
    with pytest.raises(QueryError, match=problem):
        stages(query)

import random
import subprocess
import sys
import time

import numpy as np
import pytest

from crawler.guidance.estimate import Estimator
from crawler.guidance.estimate.evidence import WIDTH
from crawler.guidance.estimate.network import WEIGHTS_FILE, Network
from crawler.guidance.matching import Matcher
from crawler.guidance.navigator import LESSON_SLOTS, Memory, Navigator, evidence_in
from crawler.guidance.scene import Scene
from crawler.web.links import Link
from crawler.web.page import Page

SITE = "http://example.test/"
PADDING = "<p>" + "Nothing of note is said here. " * 10 + "</p>"


class Hunt:
    """Keeps notes and lessons as the engine does, while a test shows it pages."""

    def __init__(self, query, hints=()):
        self.navigator = Navigator("astar", Matcher(query), hints)
        self.notes, self.priorities, self.pages = {}, {}, 0
        self.lessons = np.zeros(LESSON_SLOTS, ">i4")

    def visit(self, path, html="", matched=False, links=None, anchors=()):
        page = Page(SITE + path, html)
        links = page.links()[0] if links is None else links
        names = [link.url.removeprefix(SITE) for link in links]
        self.priorities.pop(path, None)
        others = sorted(self.priorities.keys() - set(names))
        depth = int(path in self.notes)
        scene = Scene(
            page, links, matched, self.pages, depth, depth + 1, 0, anchors, evidence_in(self.notes.get(path, b""))
        )
        notes = [self.notes.get(name, b"") for name in names]
        memory = Memory(notes, [self.notes[name] for name in others], self.lessons.tobytes().rstrip(b"\0"))
        ranking = self.navigator.rank(scene, links, memory)
        for slot, increment in ranking.learned.items():
            self.lessons[slot] += increment
        self.notes.update(zip(names, ranking.notes, strict=True))
        self.priorities.update(zip(names + others, ranking.priorities + ranking.reviewed, strict=True))
        self.pages += 1
        return self

    def best(self):
        return min(self.priorities, key=self.priorities.get)

    def reasons(self, path):
        return self.navigator.explain(self.notes[path], self.lessons.tobytes())[1]


def anchor(href, text):
    return f'<a href="{href}">{text}</a>'


@pytest.mark.parametrize("query", ["zebra", '"zebra stripes"', "zebra stripes", "zebra OR okapi", "/zebra\\s+stripes/"])
@pytest.mark.parametrize("place", [0, 2, 5])
@pytest.mark.parametrize("wrapper", ["<p>{}</p>", "<li>{}</li>", "<div>{}</div>"])
@pytest.mark.parametrize(
    "clue",
    [
        anchor("x.html", "Zebra stripes"),
        anchor("x-zebra-stripes.html", "Read this"),
        f"All on zebra stripes: {anchor('x.html', 'read this')}",
        anchor("x.html", '<img alt="zebra stripes">'),
    ],
    ids=["anchor", "url", "nearby", "image"],
)
def test_the_link_with_the_query_words_goes_first(query, place, wrapper, clue):
    items = [anchor(f"{name}.html", name.title()) for name in ("apples", "boats", "clouds", "drums", "eggs")]
    items.insert(place, clue)
    assert Hunt(query).visit("", "".join(map(wrapper.format, items))).best().startswith("x")


@pytest.mark.parametrize(
    ("query", "text"),
    [("migrations", "Migrating"), ("größe", "Größe"), ("斑马", "关于斑马的文章"), ("os", "The os module")],
)
def test_other_forms_and_scripts_count(query, text):
    html = "".join(f"<p>{anchor(*link)}</p>" for link in [("a", "Costs"), ("b", "Boats"), ("x", text)])
    assert Hunt(query).visit("", html).best() == "x"


def test_a_heading_speaks_for_the_links_below_it():
    html = f"<h2>Lions</h2>{PADDING}{anchor('a', 'More')}{PADDING}<h2>Zebras</h2>{PADDING}{anchor('x', 'More')}"
    assert Hunt("zebra").visit("", html).best() == "x"


def test_a_link_seen_again_with_better_evidence_moves_up():
    hunt = Hunt("zebra").visit("", "".join(f"<p>{anchor(name, 'Page')}</p>" for name in "abcdx"))
    before = hunt.priorities["x"]
    hunt.visit("a", anchor("x", "Zebra"))
    assert hunt.priorities["x"] < before
    assert hunt.best() == "x"
    assert hunt.visit("b", anchor("x", "Page")).best() == "x"


def test_the_rarer_word_counts_for_more():
    links = f"<p>{anchor('a', 'Animal facts')}</p>{PADDING}<p>{anchor('x', 'Zebra facts')}</p>"
    assert Hunt("animal zebra").visit("", "<p>An animal.</p>" * 50 + PADDING + links).best() == "x"


def test_a_directory_that_pays_off_moves_up():
    paths = [f"{directory}/{name}.html" for name in "abcdef" for directory in ("north", "south")]
    hunt = Hunt("zebra").visit("", "".join(f"<li>{anchor(path, 'Page')}</li>" for path in paths))
    for path in paths[:6]:
        matched = path.startswith("south")
        hunt.visit(path, "zebra" if matched else "horse", matched)
    assert hunt.best().startswith("south")
    assert "similar links led to hits" in hunt.reasons(hunt.best())


def test_contents_go_before_chores_and_translations():
    links = [("login", "Log in"), ("de/boats", "Deutsch"), ("boats", "Boats"), ("contents", "Table of contents")]
    priorities = Hunt("zebra").visit("", "".join(f"<li>{anchor(*link)}</li>" for link in links)).priorities
    assert priorities["contents"] < priorities["boats"] < min(priorities["login"], priorities["de/boats"])


@pytest.mark.parametrize(("query", "hints"), [("okapi", ["zebra", "stripes"]), ("zebra stripes", [])])
def test_a_term_that_is_new_to_the_path_earns_a_bonus(query, hints):
    html = f"<p>{anchor('a', 'Zebra')}</p>{PADDING}<p>{anchor('x', 'Stripes')}</p>"
    leads = []
    for path in ([], ["Zebra"]):
        priorities = Hunt(query, hints).visit("", html, anchors=path).priorities
        leads.append(priorities["a"] - priorities["x"])
    assert leads[1] > max(leads[0], 0)


def test_sitemap_links_rank_by_their_urls_and_wait_behind_real_ones():
    hunt = Hunt("zebra").visit("", f"<p>{anchor('real', 'Zebra')}</p>{PADDING}<p>{anchor('plain', 'Animals')}</p>")
    listed = [f"pages/item-{number}" for number in range(3000)]
    hunt.visit("sitemap.xml", links=[Link(SITE + path) for path in [*listed, "pages/zebra"]])
    unnamed = min(hunt.priorities[path] for path in listed)
    assert max(hunt.priorities[path] for path in ("real", "plain", "pages/zebra")) < unnamed


def test_reasons_name_what_was_seen():
    html = (
        f"<p>{anchor('a', 'Zebra')}</p>{PADDING}<p>{anchor('stripes', 'Read')}</p>{PADDING}<p>{anchor('c', 'Read')}</p>"
    )
    hunt = Hunt("zebra stripes").visit("", html)
    assert hunt.reasons("a")[0] == '"zebra" in its anchor'
    assert '"stripes" in its URL' in hunt.reasons("stripes")
    assert hunt.reasons("c")
    assert not any('"' in reason for reason in hunt.reasons("c"))


@pytest.mark.parametrize("query", ["NOT zebra", "/\\d+/", "the", "c++", "İstanbul", "a b c d e f g h i j"])
def test_odd_queries_and_pages_are_ranked(query):
    html = (
        '<a href="?x=%ff#%"><a href="//[::1]:8/">İİ<!-- c --></a><dd><a href="/a/index.html"></a></dd>'
        '<dt><a href="b/">b'
        f'<iframe src="f"></iframe><map><area href="m" alt="the"></map>{"<ul><li>" * 300}<a href="{"long/" * 900}">c++'
    )
    hunt = Hunt(query, ["?!", "the"]).visit("", html).visit("b/", html, matched=True)
    assert all(0 <= priority <= 21 for priority in hunt.priorities.values())
    assert all(hunt.reasons(path) for path in hunt.priorities)


def test_estimates_stay_in_range_whatever_is_stored():
    rng = random.Random(0)
    evidence = [b"", b"old", *(rng.randbytes(WIDTH) for _ in range(3000))]
    for lessons in (b"", rng.randbytes(4 * LESSON_SLOTS)):
        assert all(0 <= estimate <= 20 for estimate in Estimator([["zebra"]], []).estimate(evidence, lessons))


def test_the_state_is_small():
    assert WIDTH <= 48
    assert LESSON_SLOTS <= 4096


def test_reviews_thin_out():
    estimator = Estimator([["zebra"]], [])
    assert all(estimator.review_due(number, False) for number in range(10))
    assert sum(estimator.review_due(number, False) for number in range(100_000)) < 250
    assert sum(estimator.review_due(number, True) for number in range(100_000)) < 1000


@pytest.mark.parametrize("item", ["<li>{}</li>", "{} "])
def test_cost_is_linear_in_the_links(item):
    def seconds(count):
        html = "".join(item.format(anchor(f"d{number}/p#f", f"zebra w{number}")) for number in range(count))
        hunt = Hunt(" ".join(["zebra", *(f"w{number}" for number in range(99))]), ["zebra"])
        start = time.process_time()
        hunt.visit("", f"<ul><li>{html}</li></ul>")
        return time.process_time() - start

    assert seconds(8000) < 25 * seconds(1000)


def test_weights_of_another_version_are_refused(tmp_path):
    with np.load(WEIGHTS_FILE) as stored:
        np.savez(tmp_path / "weights.npz", **{**stored, "version": 0})
    with pytest.raises(ValueError, match="another version"):
        Network.load(tmp_path / "weights.npz")


def test_every_process_gives_the_same_evidence():
    script = (
        "from crawler.guidance.estimate import Estimator, Scene; from crawler.web.page import Page;"
        "page = Page('http://a.test/', '<ul><li><a href=b/red-fox#c>big old zebra</a>'); links = page.links()[0];"
        "print(Estimator([['zebra']], []).observe(Scene(page, links, 0, 0, 0, 1, 0, (), b''), links, [b''], b''))"
    )
    assert (
        len({subprocess.check_output([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}) for seed in "12"})
        == 1
    )

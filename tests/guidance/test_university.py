"""Hints steer along the path, on generated universities whose seeds training never uses."""

from dataclasses import replace
from statistics import mean

import pytest

from benchmarks.training.campus import Campus
from benchmarks.training.replay import Replay
from benchmarks.training.snapshot import take_snapshot

SEEDS = range(20)


def shortest_route(campus, hunt):
    """In requests, the start page included."""
    snapshot = take_snapshot(campus.site)
    (target,) = hunt.matches
    page, requests = snapshot.urls.index(target), 1
    while page:
        page, requests = snapshot.parents[page], requests + 1
    return requests


def detours(draw):
    for seed in SEEDS:
        campus = Campus(seed)
        hunt = draw(campus, campus.departments["Computer Sciences"])
        route = Replay(campus.site, hunt).run()
        assert route[-1] in hunt.matches
        yield len(route) - shortest_route(campus, hunt)


def wanders(campus):
    """Whether the hunt for a computer scientist opens the business school's faculty list."""
    hunt = campus.professor_hunt(campus.departments["Computer Sciences"])
    route = Replay(campus.site, hunt).run()
    assert hunt.hints == ("Computer Sciences", "faculty")
    assert route[-1] in hunt.matches
    return any(trail[-1].url in route for trail in campus.section(campus.business, "Faculty").walk())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_professor_is_found_without_the_business_schools_faculty_list(seed):
    assert not wanders(Campus(seed))


def test_a_hunt_that_must_guess_at_the_front_page_seldom_wanders():
    assert sum(wanders(Campus(seed, signposted=False)) for seed in SEEDS) <= 2


@pytest.mark.parametrize("draw", [Campus.professor_hunt, Campus.assistant_hunt])
def test_hints_lead_along_the_shortest_route(draw):
    extra = list(detours(draw))
    # Some layouts put a page that no hint names on the way, such as a school or "People", and that takes a guess.
    assert extra.count(0) >= 0.8 * len(extra)
    assert mean(extra) < 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_the_hint_course_info_leads_from_a_course_to_its_teaching_assistant(seed):
    campus = Campus(seed)
    course = campus.section(campus.departments["Computer Sciences"], "Courses").children[0]
    info = campus.section(course, "Course Info")
    hunt = campus.assistant_hunt(campus.business)
    hunt = replace(hunt, query='"teaching assistant"', hints=("course info",), start=course.url, matches={info.url})
    assert Replay(campus.site, hunt).run() == [course.url, info.url]

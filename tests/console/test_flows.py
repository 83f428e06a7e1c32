"""Each thing that a user does in the console, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.hunt.test_steering import wide_site
from tests.support.site import Reply, page

HOSTILE = "&lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture
def tab(browser, console):
    tab, faults = browser.new_page(), []
    tab.set_default_timeout(20_000)
    expect.set_options(timeout=20_000)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    tab.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog))
    tab.goto(console.link)
    yield tab
    tab.close()
    assert faults == []


def start(tab, kind, **values):
    tab.get_by_role("navigation", name="Sections").get_by_role("link", name="New job").click()
    tab.get_by_role("link", name=kind, exact=True).click()
    tab.get_by_role("button", name=f"Start {kind}").wait_for()
    for summary in ("More options", "Repeat and notify"):
        tab.get_by_text(summary).click()
    for name, value in {"delay": "0", **values}.items():
        tab.fill(f"[name={name}]", value)
    tab.get_by_role("button", name=f"Start {kind}").click()


def finished(tab):
    expect(tab.locator("h1 + p .tag")).to_have_text("finished")


def test_empty_pages_say_what_to_do(tab):
    for section, action in (("Search", "Index a site"), ("Watches", "Watch a page"), ("Prices", "Compare prices")):
        tab.get_by_role("link", name=section, exact=True).click()
        expect(tab.locator(".empty").get_by_role("link", name=action)).to_be_visible()
    tab.get_by_role("link", name="API").click()
    expect(tab.get_by_text("/api/jobs/{job}/results")).to_be_visible()
    expect(tab.get_by_role("link", name="Flower")).to_have_attribute("href", "http://127.0.0.1:5555/")


def test_a_hunt_by_keyboard_with_an_error_in_place_and_hostile_text(tab, serve, console):
    site = serve({"/": page("", ("a", HOSTILE)), "/a": page(f"😀 a needle {HOSTILE}", title=HOSTILE)})
    tab.get_by_role("link", name="New job").first.press("Enter")
    expect(tab.get_by_label("Query", exact=True)).to_be_focused()
    for typed, key in (('"needle', "Tab"), (site.url, "Tab"), ("1", "Enter")):
        tab.keyboard.type(typed)
        tab.keyboard.press(key)
    expect(tab.locator("#about-query .error")).to_contain_text("never closed")
    tab.keyboard.press("End")
    tab.keyboard.type('"\n')
    finished(tab)
    expect(tab.locator("mark")).to_have_text("needle")
    expect(tab.locator("h3")).to_contain_text("<img src=x")
    assert tab.locator("main img").count() == 0
    with tab.expect_download() as download:
        tab.get_by_role("link", name="JSONL").click()
    assert json.loads(download.value.path().read_text())["url"] == site.url + "a"
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.reload()
    finished(tab)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.get_by_role("button", name="Delete").click()
    expect(tab.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()


def test_a_running_hunt_is_watched_and_steered(tab, serve):
    site = wide_site(serve)
    start(tab, "hunt", query="needle", seeds=site.url, goal="5", delay="0.3")
    expect(tab.get_by_role("link", name="Chapter").first).to_be_visible()
    tab.get_by_role("button", name="Pause").click()
    tab.get_by_text("Steer this job").click()
    tab.get_by_label("Goal").fill("none")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator("#about-goal .error")).to_contain_text("must be a number")
    tab.get_by_label("Goal").fill("2")
    tab.get_by_label("Add hints").fill("aardvark")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.get_by_text("hints: aardvark")).to_be_visible()
    tab.get_by_role("button", name="Resume").click()
    expect(tab.locator("mark")).to_have_text("needle")
    tab.get_by_role("button", name="Block").click()
    finished(tab)
    assert len(site.paths) < 60


def test_a_check_and_a_mirror(tab, serve):
    site = serve({"/": page("", ("dead", "Old page"))})
    start(tab, "check", seeds=site.url)
    expect(tab.get_by_text("line 1: Old page")).to_be_visible()
    start(tab, "mirror", seeds=site.url)
    finished(tab)
    expect(tab.get_by_role("link", name="Files as ZIP")).to_be_visible()


def test_an_index_is_searched_with_paths_as_breadcrumbs(tab, serve):
    routes = {"/": page("", "course/"), "/course/": page("algorithms", "notes/", title="Course")}
    site = serve(routes | {"/course/notes/": page("balanced trees", title="Notes")})
    start(tab, "index", seeds=site.url)
    finished(tab)
    tab.get_by_role("link", name="Search this index").click()
    tab.get_by_role("searchbox").fill("algorithms > treees")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="algorithms > trees").click()
    expect(tab.get_by_label("Path").get_by_role("link")).to_have_text(["Course", "Notes"])


def test_a_scheduled_watch_shows_its_runs_and_its_diff(tab, serve):
    site = serve({"/": page("The fee is 10 euros", title="Fees")})
    start(tab, "watch", seeds=site.url, name="fees", cron="0 0 1 1 *")
    row = tab.get_by_role("listitem").filter(has_text="fees")
    for fee in (12, None):
        row.get_by_role("button", name="Run now").click()
        finished(tab)
        if fee:
            site.routes["/"] = page(f"The fee is {fee} euros", title="Fees")
            tab.get_by_role("link", name="Schedules").click()
    tab.get_by_role("link", name="History of this page").click()
    expect(tab.get_by_label("From version")).to_be_visible()
    expect(tab.locator("del").first).to_contain_text("10")
    expect(tab.locator("ins").first).to_contain_text("12")
    tab.get_by_role("link", name="Schedules").click()
    expect(row.get_by_role("link", name="2 past runs")).to_be_visible()
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)


def test_offers_and_their_history(tab, serve):
    def product(price):
        offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
        data = json.dumps(
            {"@context": "https://schema.org", "@type": "Product", "name": "Aurora kettle", "offers": offer}
        )
        return f'<script type="application/ld+json">{data}</script><h1>Aurora kettle</h1>'

    shop, closed = serve({"/": page("", ("kettle", "Aurora kettle"))}), serve(lambda request: Reply(status=403))
    for price in ("49.90", "44.00"):
        shop.routes["/kettle"] = product(price)
        start(tab, "shop", query="Aurora kettle", seeds=f"{shop.url}\n{closed.url}")
        expect(tab.get_by_text(f"{price} EUR")).to_be_visible()
        finished(tab)
    expect(tab.locator(".tag", has_text="blocked")).to_be_visible()
    expect(tab.get_by_role("img", name="Totals in EUR over time")).to_be_visible()

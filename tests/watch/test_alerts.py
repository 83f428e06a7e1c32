"""The command, notifications, and what happens to an alert when something dies."""

import json
import threading
from contextlib import closing

from crawler import Watch
from crawler.frontier.jobs import JobStore
from crawler.frontier.parcels import ParcelPost
from crawler.jobs.keeping import Desk
from crawler.jobs.watch import history
from crawler.jobs.watch.keeper import WatchKeeper
from tests.support.processes import WEBHUNTER, Process, run, wait_for
from tests.support.site import Reply


def test_the_command_shows_hostile_text_as_text(serve, cluster, watch, tmp_path):
    env = {"WEBHUNTER_HOME": str(tmp_path), "WEBHUNTER_REDIS_URL": cluster.url}
    site = serve({"/": "<p>costs 3"})
    watch(site, name="w")
    site.routes["/"] = "<title>&lt;b&gt;</title><p>costs \x1b[2J&lt;script&gt;"
    done = run("watch", site.url, "--name", "w", "--delay", 0, "--report", tmp_path / "r.html", env=env)
    assert done.returncode == 0 and "[-3-]" in done.stdout and "\x1b" not in done.stdout
    report = (tmp_path / "r.html").read_text()
    assert "<del>3</del>" in report and "<script>" not in report and "<b>" not in report
    diff = run("watches", "diff", "w", env=env).stdout
    assert "[-3-]" in diff and "\x1b" not in diff
    assert json.loads(run("watches", "pages", "w", "--format", "jsonl", env=env).stdout)["version"] == 2
    missing = run("watches", "versions", "nobody", env=env)
    assert missing.returncode == 2 and "no watch named" in missing.stderr


def test_detached_and_scheduled_runs_notify_with_the_diff(serve, client):
    messages = []
    hook = serve(lambda request: messages.append(json.loads(request.body)) or Reply())
    site = serve({"/": "costs 3"})
    asked = Watch(site.url, delay=0, notify=[hook.url.replace("http", "json")])
    job = client.submit(asked)
    wait_for(lambda: client.status(job).over)
    site.routes["/"] = "costs 4"
    schedule = client.schedule(asked, cron="@yearly")
    client.run_schedule(schedule.id)
    [message] = wait_for(lambda: messages)
    client.remove_schedule(schedule.id)
    assert "1 alert" in message["title"] and "costs [-3-] {+4+}" in message["message"]


def test_the_alert_of_a_killed_command_comes_with_the_next_run(serve, cluster, client, watch, tmp_path):
    site, other, gate = serve({"/": "one"}), serve({"/slow": "slow"}), threading.Event()
    seeds = [site.url, other.url + "slow"]
    watch(seeds, name="w")
    site.routes, other.routes = {"/": "two"}, {"/slow": lambda request: gate.wait(20) and "slow"}
    env = {"WEBHUNTER_HOME": str(tmp_path), "WEBHUNTER_REDIS_URL": cluster.url}
    command = Process([WEBHUNTER, "watch", *seeds, "--name", "w", "--delay", 0], tmp_path / "log", env)
    try:
        wait_for(lambda: len(history.list_versions("w", site.url, tmp_path)) == 2)
    finally:
        command.kill()
        gate.set()
    [killed] = client.jobs(1)
    assert [each.diff for each in watch(seeds, name="w").changes] == ["[-one-] {+two+}"]
    other.routes["/slow"] = "newer"
    assert watch(seeds, name="w").told == [("changed", "/slow")]
    # What the killed job fetched is old by now, and must not be taken for a change back.
    assert all(each.url == site.url for each in client.attach(killed.id))
    assert len(history.list_versions("w", home=tmp_path)) == 4


def test_replayed_parcels_record_and_report_a_change_once(serve, client, watch, tmp_path):
    site = serve({"/": "one"})
    watch(site, name="w")
    site.routes["/"] = "two"
    asked, connection = Watch(site.url, name="w", delay=0), client.connect()
    job = JobStore(connection).submit(client._plan(asked), attached=True)
    desk = Desk(connection, client.status(job), asked.bounds(), tmp_path)
    desk.pending.prepared = True
    desk.flush()
    parcels = wait_for(lambda: ParcelPost(connection).collect(job, 0.1).parcels)
    with closing(WatchKeeper(asked, desk)) as keeper:
        keeper.take(parcels)
    client.pause(job)
    assert [each.diff for each in client.attach(job)] == ["[-one-] {+two+}"]
    assert len(history.list_versions("w", home=tmp_path)) == 2
    assert watch(site, name="w").told == []


def test_two_runs_of_one_history_take_turns(serve, client):
    site = serve({"/": Reply("<h1>a</h1><p>b</p>", wait=0.3)})
    runs = [client.watch(site.url, select=selector, delay=0) for selector in ("h1", "p")]
    assert [list(each) for each in runs] == [[], []]
    assert all("baseline of 1 page" in each.status.notes[0] for each in runs)

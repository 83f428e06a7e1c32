import json
import time
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from crawler import Client, Hunt, UsageError
from crawler.frontier.schedules import ScheduleStore
from crawler.runtime.timetable import fire_due, next_due, timing_of
from tests.support.processes import free_port, run, wait_for
from tests.support.site import Reply, in_turn, page

BERLIN = ZoneInfo("Europe/Berlin")


def firings(cron, start, count):
    timing, now, found = timing_of(None, cron, "Europe/Berlin"), int(datetime.fromisoformat(start).timestamp()), []
    for _ in range(count):
        now = next_due(timing, now)
        found.append(datetime.fromtimestamp(now, BERLIN).strftime("%d %H:%M%z")[:-2])
    return found


def test_a_time_that_daylight_saving_skips_fires_once_just_after():
    assert firings("30 2 * * *", "2027-03-27T00:00+01:00", 3) == ["27 02:30+01", "28 03:00+02", "29 02:30+02"]


def test_a_time_that_comes_twice_fires_once():
    assert firings("30 2 * * *", "2027-10-31T00:00+02:00", 2) == ["31 02:30+02", "01 02:30+01"]
    assert firings("30 2 * * *", "2027-10-31T02:10+01:00", 1) == ["01 02:30+01"]
    assert firings("@hourly", "2027-10-31T01:30+02:00", 3) == ["31 02:00+02", "31 02:00+01", "31 03:00+01"]


@pytest.mark.parametrize(
    "timing",
    [
        ("6", None, None),
        ("1h", "* * * * *", None),
        (None, "* * *", None),
        (None, "0 0 31 2 *", None),
        (None, "@daily", "X"),
    ],
)
def test_bad_timings(timing):
    with pytest.raises(UsageError):
        timing_of(*timing)


def test_downtime_is_made_up_once_and_runs_never_overlap(stack):
    schedules = ScheduleStore(stack.connection)
    missed_since = schedules.now() - 10 * 3600 - 5
    schedule = schedules.add(Hunt("x", "a.test").plan(), timing_of("1h", None, None), missed_since)
    stack.redis.kill()
    stack.redis.start()
    wait_for(stack.connection.answers)
    fire_due(schedules)
    fire_due(schedules)
    after = schedules.get(schedule.id)
    assert (after.runs, after.skipped, after.due) == (1, 0, missed_since + 11 * 3600)
    assert schedules.fire(schedule, after.due)[0] == "taken"
    assert schedules.fire(after, after.due + 3600)[0] == "overlap"


def test_two_coordinators_fire_once_and_the_second_takes_over(stack, serve):
    site = serve({"/": page("needle")})
    coordinators = [stack.coordinator(), stack.coordinator()]
    stack.worker()
    wait_for(lambda: stack.staffed().cluster.census().schedulers == 2)
    with Client(stack.url) as client:
        schedule = client.schedule(Hunt("needle", site.url, goal=1, delay=0), every="2s")
        wait_for(lambda: len(site.paths) == 3)
        wait_for(lambda: [each for each in coordinators if '"leading"' in each.output])[0].kill()
        wait_for(lambda: len(site.paths) == 4)
        slots = sorted((status.created - schedule.due) // 2 for status in client.jobs(schedule=schedule.id))
    assert all(later > earlier for earlier, later in pairwise(slots))


def test_new_hits_are_marked_and_notified_despite_a_failed_delivery(serve, cluster, client):
    delivered, answers = [], in_turn(500, 200)

    def inbox(request):
        if (status := answers(request)) == 200:
            delivered.append(json.loads(request.body))
        return Reply(status=status)

    site = serve({"/": page("", "a", "b"), "/a": page("needle a", title="Old")})
    hook = serve(inbox).origin.replace("http", "json")
    options = ("--goal", "all", "--delay", 0, "--cron", "0 0 1 1 *", "--notify", hook, "--redis", cluster.url)
    schedule = run("hunt", "needle", site.url, *options).stdout.strip()

    def run_now():
        job = run("schedules", "run", schedule, "--redis", cluster.url).stdout.strip()
        wait_for(lambda: client.status(job).over)
        return {hit.title: hit.new for hit in client.results(job)}

    assert run_now() == {"Old": True}
    wait_for(lambda: delivered)
    assert run_now() == {"Old": False}
    site.routes["/b"] = page("needle b", title="Fresh")
    assert run_now() == {"Old": False, "Fresh": True}
    wait_for(lambda: len(delivered) == 2)
    assert [message["message"] for message in delivered] == [f"Old {site.url}a", f"Fresh {site.url}b"]
    assert len(client.jobs(schedule=schedule)) == 3

    def listed(action):
        run("schedules", action, schedule, "--redis", cluster.url)
        return run("schedules", "list", "--redis", cluster.url).stdout

    assert "paused" in listed("pause")
    assert "-01-01 00:00:00" in listed("resume")
    assert schedule not in listed("remove")


def test_a_failed_run_is_notified(serve, client):
    bodies = []
    inbox = serve(lambda request: bodies.append(json.loads(request.body)) or "")
    client.submit(Hunt("x", f"127.0.9.6:{free_port()}", notify=inbox.origin.replace("http", "json")))
    wait_for(lambda: bodies)
    time.sleep(0.1)
    [message] = bodies
    assert message["type"] == "failure" and "connection-failed" in message["message"]

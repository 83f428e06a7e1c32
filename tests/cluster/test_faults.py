import json
import subprocess
import sys
import time

import pytest

from crawler import Client, Hunt
from crawler.frontier.records import Demand
from crawler.jobs import KINDS
from crawler.runtime.coordinator import share_slots
from tests.support.processes import ROOT, run, wait_for
from tests.support.site import Reply, in_turn, page


@pytest.mark.timeout(200)
def test_a_short_run_of_the_fault_harness():
    command = [sys.executable, "-m", "tests.support.faults", "--faults", "7"]
    verdict = json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
    assert sum(verdict["faults"].values()) == 7 and len(verdict["faults"]) >= 4
    sound = {"ended": "exhausted", "each_page_once": True, "each_result_once": True}
    assert verdict["jobs"] == dict.fromkeys(KINDS, sound) | {"shop": sound | {"ended": "goal"}}
    assert verdict["closest_requests"] >= verdict["delay"]


def test_a_dead_workers_url_comes_back_while_a_slow_download_keeps_its_lease(stack, serve):
    stack.coordinator()
    doomed = stack.worker()
    orphan, slow = serve({"/": in_turn(Reply(wait=30), page("needle a"))}), serve({"/": Reply("needle b", wait=13)})
    with Client(stack.staffed().url) as client:
        first = client.submit(Hunt("needle", orphan.url, goal=1, delay=0))
        wait_for(lambda: orphan.paths)
        doomed.kill()
        stack.worker()
        second = client.submit(Hunt("needle", slow.url, goal=1, delay=0))
        wait_for(lambda: client.status(first).over and client.status(second).over)
        assert (client.status(first).results, client.status(second).results) == (1, 1)
    assert (orphan.paths, slow.paths) == (["/", "/"], ["/"])


def test_sigterm_lets_a_worker_finish_the_page_in_hand(stack, serve):
    coordinator, worker = stack.coordinator(), stack.worker()
    site = serve({"/": Reply(page("needle", "next"), wait=2)})
    with Client(stack.staffed().url) as client:
        job = client.submit(Hunt("needle", site.url, delay=0))
        wait_for(lambda: site.paths)
        assert (worker.terminate(), coordinator.terminate()) == (0, 0)
        status = client.status(job)
    assert (status.results, status.leased, site.paths) == (1, 0, ["/"])
    events = [json.loads(line)["event"] for line in (worker.output + coordinator.output).splitlines()]
    assert {"worker stopped", "coordinator stopped"} <= set(events)


def test_a_full_redis_pauses_work_and_says_so(stack, serve):
    coordinator, _ = stack.coordinator(), stack.worker()
    pages = {f"/{number}": Reply(page(f"needle {number}"), wait=0.05) for number in range(60)}
    site = serve({"/": page("", *pages), **pages})
    with Client(stack.staffed().url) as client:
        spare = client.submit(Hunt("x", serve({"/": page()}).url, delay=0))
        hunt, hits, troubles = client.hunt("needle", site.url, goal=60, delay=0, links_only=True), [], []
        wait_for(lambda: len(site.paths) > 5)
        stack.connection.redis.config_set("maxmemory", 1)
        for update in hunt.updates():
            hits += update.results
            if update.trouble and not troubles:
                troubles.append(update.trouble)
                stalled_at = len(site.paths)
                time.sleep(1)
                assert len(site.paths) == stalled_at < 61
                assert "Redis is full" in run("hunt", "x", site.url, "--redis", stack.url).stderr
                client.delete(spare)
                stack.connection.redis.config_set("maxmemory", 0)
    assert "Redis is full" in troubles[0] and "Redis is full" in coordinator.output
    assert len(hits) == 60 and len(site.paths) == 61


def test_a_small_hunt_is_not_stuck_behind_a_large_crawl(stack, serve):
    stack.coordinator()
    stack.worker(concurrency=2)
    pages = {f"/{number}": Reply(wait=0.2) for number in range(2000)}
    busy, other = serve({"/": page("", *pages), **pages, "/small": page("needle")}), serve({"/": page("needle too")})
    with Client(stack.staffed().url) as client:
        large = client.submit(Hunt("x", busy.url, delay=0, per_host=8))
        wait_for(lambda: len(busy.paths) > 5)
        assert len(list(client.hunt("needle", [busy.url + "small", other.url], goal=2, delay=0, time_limit=30))) == 2
        assert client.status(large).state == "running"


def test_free_slots_go_to_the_jobs_with_the_fewest():
    demands = [Demand("large", wanted=100, running=6), Demand("small", 1, 0), Demand("middle", 100, 2)]
    assert share_slots(demands, 15) == {"small": 1, "middle": 5, "large": 1}
    assert share_slots(demands, 8) == {}

"""The stack that a command starts for itself."""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from crawler import hunt
from tests.support.processes import WEBHUNTER, Process, free_port, processes_with, run, wait_for
from tests.support.site import Reply, page

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
PAGES = {f"/{number}": Reply(page(f"needle {number}"), wait=0.05) for number in range(40)}
SITE = {"/": page("", *PAGES), **PAGES}
WHOLE = ("--goal", "all", "--delay", "0", "--links-only", "--format", "jsonl")


@pytest.fixture
def left_running(tmp_path, monkeypatch):
    """The data folder has spaces in its name, and is too long a path for a socket."""
    home = tmp_path / ("a long name " * 9)
    monkeypatch.setenv("WEBHUNTER_HOME", str(home))
    yield (find := lambda: processes_with(f"WEBHUNTER_HOME={home}"))
    wait_for(lambda: not find())


def test_the_demo(left_running):
    answer = run("demo")
    assert answer.returncode == 0 and answer.stdout.count("«tide pools»") == 3
    shown = ("night-walk/index.html", "missing fragment", "«torch»", "{+boots and a head lamp:+}", "56.45")
    assert [each for each in shown if each not in answer.stdout] == [] and left_running() == []


def test_the_python_api_leaves_nothing_running(serve, left_running):
    run = hunt("needle", serve(SITE).url, goal=2, delay=0)
    assert len(list(run)) == 2 and run.status.reason == "goal"
    assert left_running() == []


def test_without_a_system_redis_the_bundled_server_runs_and_keeps_its_folder(serve, left_running):
    no_redis = {"PATH": str(Path(WEBHUNTER).parent)}
    assert run("hunt", "needle", serve(SITE).url, "--goal", 1, "--delay", 0, env=no_redis).returncode == 0
    assert left_running() == []
    assert "finished" in run("jobs", "list").stdout


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs a system Redis to take away")
def test_a_folder_is_not_opened_by_another_server(left_running):
    run("jobs", "list")
    assert "was written by redis-server" in run("jobs", "list", env={"PATH": str(Path(WEBHUNTER).parent)}).stderr


@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_hunt_resumes_without_fetching_a_page_again(serve, left_running, tmp_path, death):
    site = serve(SITE)
    command = Process([WEBHUNTER, "hunt", "needle", site.url, *WHOLE], tmp_path / "log")
    wait_for(lambda: len(site.paths) > 5)
    command.signal(death)
    assert command.popen.wait() == (130 if death == signal.SIGINT else -9)
    assert death == signal.SIGKILL or (left_running() == [] and "webhunter jobs resume" in command.output)
    wait_for(lambda: not left_running())
    status = json.loads(run("jobs", "list", "--format", "jsonl").stdout)
    assert status["state"] == "paused" and len(site.paths) < 41

    resumed = run("jobs", "resume", status["id"], "--format", "jsonl")
    assert resumed.returncode == 0 and len(set(resumed.stdout.splitlines())) == 40
    assert sorted(site.paths) == sorted(SITE)


def test_a_second_command_joins_the_first_so_the_delay_holds(serve, left_running, tmp_path):
    site = serve(SITE)
    command = [WEBHUNTER, "hunt", "needle", site.url, "--delay", 0.2, "--goal"]
    both = [Process([*command, goal], tmp_path / f"log{goal}") for goal in (2, 6)]
    assert [each.popen.wait(60) for each in both] == [0, 0]
    assert min(site.gaps) >= 0.2 and len(site.paths) == 10


def test_a_detached_job_keeps_the_stack_until_it_ends(serve, left_running):
    site = serve(SITE)
    job = run("hunt", "needle", site.url, *WHOLE, "--detach").stdout.strip()
    wait_for(lambda: not left_running())
    assert len(run("jobs", "results", job, "--format", "jsonl").stdout.splitlines()) == 40


def test_a_schedule_says_that_it_needs_up_and_then_fires_under_it(serve, left_running, tmp_path):
    site = serve(SITE)
    answer = run("hunt", "needle", site.url, "--goal", 1, "--delay", 0, "--every", "6h")
    assert "No coordinator is running" in answer.stderr and "webhunter up" in answer.stderr
    assert not site.log
    up = Process(
        [WEBHUNTER, "up", "--flower-port", free_port(), "--metrics-port", 0, "--console-port", 0], tmp_path / "log"
    )
    try:
        wait_for(lambda: re.search("finished +goal", run("jobs", "list", "--schedule", answer.stdout.strip()).stdout))
        wait_for(lambda: "Flower started" in up.output)
    finally:
        assert up.terminate() == 0
    assert left_running() == []

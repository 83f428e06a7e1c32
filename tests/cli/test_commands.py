import csv
import json
import re

import pytest

from crawler.cli import webhunter
from tests.support.processes import PASSWORD, ROOT, free_port, run, wait_for
from tests.support.site import Reply, page

HOSTILE = {"/": page("", ("a", "The way")), "/a": page("a needle \x1b[31m\x9b here", title="=cmd|calc")}


@pytest.fixture
def cli(cluster):
    return lambda *arguments, **options: run(*arguments, "--redis", cluster.url, **options)


def test_the_three_formats_keep_text_inert(serve, cli):
    site = serve(HOSTILE)
    table, jsonl, sheet = (
        cli("hunt", "needle", site.url, "--goal", 1, "--delay", 0, "--format", form)
        for form in ("table", "jsonl", "csv")
    )
    assert "«needle»" in table.stdout and "› The way" in table.stdout
    assert table.stderr.startswith("Goal reached: 1 of 1 hit, 2 requests")
    hit = json.loads(jsonl.stdout)
    assert (hit["title"], hit["path"][1]) == ("=cmd|calc", {"url": site.url + "a", "anchor": "The way"})
    [row] = csv.DictReader(sheet.stdout.splitlines())
    assert (row["url"], row["title"]) == (site.url + "a", "'=cmd|calc")
    assert not re.search("[\x1b\x9b]", table.stdout + jsonl.stdout + sheet.stdout)


def test_a_missed_goal_exits_1_and_says_what_was_skipped(serve, cli):
    site = serve({"/": page("", "http://elsewhere.test/", "x.zip")})
    answer = cli("hunt", "needle", "--delay", 0, "--links-only", input=f"# seeds\n{site.url}\n")
    assert answer.returncode == 1
    assert "No links left" in answer.stderr and "1 out-of-scope" in answer.stderr and "1 unwanted-type" in answer.stderr


def test_trace_and_report(serve, cli, tmp_path):
    site = serve({"/": page("", ("a", "needle"))})
    (tmp_path / "seeds.txt").write_text(site.url)
    options = ("--seeds", tmp_path / "seeds.txt", "--delay", 0, "--trace", "--report", tmp_path / "r.html")
    answer = cli("hunt", "needle", *options)
    assert re.search(r"2 not-found \S+/a \[cost 1, heuristic [\d.]+\] .*needle", answer.stderr)
    assert "Search tree" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (['"open', "example.com"], 2, "never closed"),
        (["two", "words"], 2, "'words' is not a web address"),
        (["x"], 2, "holds no web address"),
        (["x", "example.com", "--goal", "many"], 2, "goal"),
        (["x", "example.com", "--gaol", "1"], 2, "--goal"),
        (["x", "--seeds", "/no/such/file"], 2, "No such file"),
        (["x", "example.com", "--header", "nocolon"], 2, "NAME: VALUE"),
        (["x", "example.com", "--cron", "61 * * * *"], 2, "cron"),
        (["x", "example.com", "--notify", "nowhere"], 2, "Apprise"),
        (["x", "example.com", "--redis", "http://:hush@x"], 2, "not a Redis URL"),
        (["x", "example.com", "--redis", f"redis://:hush@127.0.0.1:{free_port()}"], 3, "cannot reach Redis"),
    ],
)
def test_bad_input_gets_one_clear_line(arguments, status, cause):
    answer = run("hunt", *arguments)
    assert (answer.returncode, answer.stdout, answer.stderr.count("\n")) == (status, "", 1)
    assert cause in answer.stderr and "hush" not in answer.stderr


def test_a_cluster_with_no_workers_or_another_password_is_named(stack):
    answer = run("hunt", "x", "example.com", "--redis", stack.url)
    assert answer.returncode == 3 and "no coordinator or worker is running" in answer.stderr
    assert PASSWORD not in answer.stderr
    assert "refused the password" in run("jobs", "list", "--redis", stack.url.replace(PASSWORD, "wrong")).stderr


def test_options_beat_variables_which_beat_the_file(serve, cli, tmp_path):
    (tmp_path / "settings.toml").write_text('\ufeffContact = "file@x.org"\r\nDELAY = "0s"\r\nmax-pages = 1\r\n')
    site, home = serve({"/": page()}), {"WEBHUNTER_HOME": str(tmp_path)}
    cli("hunt", "x", site.url, env=home)
    cli("hunt", "x", site.url, env=home | {"WEBHUNTER_CONTACT": "variable@x.org"})
    cli("hunt", "x", site.url, "--contact", "option@x.org", env=home | {"WEBHUNTER_CONTACT": "variable@x.org"})
    assert [asked.headers["From"] for asked in site.log[1:]] == ["file@x.org", "variable@x.org", "option@x.org"]
    (tmp_path / "settings.toml").write_text("dealy = 2")
    assert "did you mean 'delay'" in cli("hunt", "x", site.url, env=home).stderr


def test_a_detached_job_is_managed_from_elsewhere(serve, cli, client):
    pages = {f"/{number}": Reply(page(f"needle {number}"), wait=0.2) for number in range(200)}
    site = serve({"/": page("", *pages), **pages})
    job = cli("hunt", "needle", site.url, "--goal", "all", "--delay", 0, "--detach").stdout.strip()
    wait_for(lambda: client.status(job).results)
    cli("jobs", "pause", job)
    wait_for(lambda: not client.status(job).leased)
    paused = client.status(job).results
    assert re.search(rf"{job} +hunt +paused", cli("jobs", "list").stdout)
    assert len(cli("jobs", "results", job, "--format", "jsonl").stdout.splitlines()) == paused == len(site.paths) - 1
    cli("jobs", "resume", job)
    wait_for(lambda: client.status(job).results > paused)
    cli("jobs", "stop", job)
    assert "Stopped" in cli("jobs", "show", job).stdout
    assert f"fetched  0      {site.url}" in cli("jobs", "show", job, "--pages").stdout.replace("fetched   ", "fetched")
    assert "already finished" in cli("jobs", "resume", job).stderr
    cli("jobs", "delete", job)
    assert cli("jobs", "show", job).returncode == 2


def test_completion():
    assert "_webhunter_completion" in run("completion", "bash").stdout
    words = {"_WEBHUNTER_COMPLETE": "bash_complete", "COMP_WORDS": "webhunter hunt --strategy be", "COMP_CWORD": "3"}
    assert run(env=words).stdout.split() == ["plain,best-first", "plain,beam"]


def test_every_option_is_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    commands = [*webhunter.commands.values()]
    commands += [command for group in commands for command in getattr(group, "commands", {}).values()]
    names = {option.opts[0] for command in commands for option in command.params if option.opts[0].startswith("--")}
    assert {name for name in names if name not in manual} == set()

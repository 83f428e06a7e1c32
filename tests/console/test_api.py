import io
import json
import zipfile
from dataclasses import fields

import pytest
import requests

from crawler import Hunt, Mirror
from crawler.jobs import part_of
from tests.support.processes import processes_with, wait_for
from tests.support.site import page


def test_every_request_needs_the_token_and_its_own_host_and_origin(console):
    for path in ("/", "/api/jobs", "/api/openapi.json", "/nowhere"):
        assert requests.get(console.origin + path).status_code == 401
        assert requests.get(console.origin + path, {"token": "é" + console.token}).status_code == 401
    shell = requests.get(console.link)
    assert shell.ok and "default-src 'none'" in shell.headers["Content-Security-Policy"] and not shell.cookies
    for headers in ({"Host": "rebound.test"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert console.send("GET", "jobs", headers=headers).status_code == 403
    assert console.send("GET", "jobs", headers={"Origin": console.origin}).ok
    assert requests.get(f"{console.origin}/static/..%2fapp.py").status_code == 404
    assert (console.home / "console-token").stat().st_mode & 0o077 == 0


def test_the_description_covers_the_api_and_every_type_in_it(console):
    described = console.get("openapi.json")
    text = json.dumps(described)
    named = {part.partition('"')[0] for part in text.split("#/components/schemas/")[1:]}
    assert {"Job", "Course", "SearchResults"} <= named <= set(described["components"]["schemas"])
    assert all(operation["description"] for path in described["paths"].values() for operation in path.values())


def test_every_command_line_option_is_offered_or_withheld_on_purpose(console):
    withheld = {"proxy", "searxng", "model", "public_only"}
    for form in console.get("kinds"):
        options = {each.name for each in fields(part_of(form["kind"], "request"))}
        assert options - withheld == {field["name"] for field in form["main"] + form["more"]}


@pytest.mark.parametrize(
    ("kind", "options", "field"),
    [
        ("hunt", {"query": '"open', "seeds": "example.com"}, "query"),
        ("hunt", {"query": "x"}, "seeds"),
        ("hunt", {"query": "x", "seeds": ["/etc"]}, "seeds"),
        ("hunt", {"query": "x", "seeds": ["file:///etc/"]}, "seeds"),
        ("hunt", {"query": "x", "seeds": [5]}, "seeds"),
        ("hunt", {"query": "x", "seeds": "example.com", "max_pages": "many"}, "max_pages"),
        ("hunt", {"query": "x", "seeds": "example.com", "goal": [1]}, "goal"),
        ("hunt", {"query": "x", "seeds": "example.com", "proxy": "http://proxy.test"}, None),
        ("hunt", {"query": "x", "seeds": "example.com", "public_only": False}, None),
        ("hunt", {"query": "x", "seeds": "example.com", "allow_private": True}, None),
        ("hunt", {"query": "x", "seeds": "127.0.0.1:9"}, "seeds"),
        ("hunt", {"query": "x", "seeds": "example.com", "reserve": ["localhost:9"]}, "reserve"),
        ("hunt", {"query": "x", "seeds": "example.com", "notify": ["json://127.0.0.1:9/"]}, "notify"),
        ("hunt", {"query": "x", "seeds": "example.com", "notify": ["syslog://"]}, "notify"),
        ("hunt", {"query": "x", "seeds": "example.com", "notify": ["slack://a/b/c?template=notes.txt"]}, "notify"),
        ("hunt", {"query": "x", "seeds": "example.com", "exclude": ["re:("]}, "exclude"),
        ("hunt", {"query": "x", "seeds": "example.com", "extract": {"p": "[["}}, "extract"),
        ("shop", {"query": "kettle", "seeds": "example.com", "gtin": "123"}, "gtin"),
        ("mirror", {"seeds": "example.com", "warc": "false"}, "warc"),
        ("mirror", {"seeds": "example.com", "out": "../outside"}, "out"),
        ("mirror", {"seeds": "example.com", "out": "/tmp/outside"}, "out"),
        ("index", {"seeds": "example.com", "db": "../outside"}, "db"),
        ("watch", {"seeds": "example.com", "name": "../outside"}, "name"),
        ("shop", {"query": "kettle", "seeds": "example.com", "recipes": "/some/file.toml"}, "recipes"),
        ("shop", {"query": "kettle", "seeds": "example.com", "rates": 5}, None),
        ("other", {}, None),
    ],
)
def test_a_bad_order_is_refused_at_its_field(strict_console, kind, options, field):
    # A schedule for a far day passes the same checks as a job, and sends nothing if one of them lets it through.
    order = {"kind": kind, "options": options, "cron": "0 0 29 2 *"}
    answer = strict_console.send("POST", "schedules", order)
    assert (answer.status_code, answer.json().get("field")) == (400, field), answer.text


def test_bad_requests_get_clear_answers(console):
    assert console.send("POST", "jobs", data=b"{").status_code == 400
    assert console.send("POST", "jobs", data=b"[" * 100_000).status_code == 400
    assert console.send("GET", "jobs?limit=0").json()["field"] == "limit"
    for path in ("jobs/nothing", "indexes/none/search?query=x", "watches/none/pages"):
        assert console.send("GET", path).status_code == 404


def test_a_public_only_job_reaches_no_private_address_by_seed_or_notification(serve, client, cluster):
    site, hook = serve({"/": "needle"}), serve(lambda request: "")
    job = client.submit(Hunt("needle", site.url, public_only=True, notify=[f"json://{hook.origin[7:]}/"]))
    wait_for(
        lambda: any("notification failed" in each.output and job in each.output for each in cluster.processes[1:2])
    )
    assert client.status(job).outcomes == {"private-address": 1} and site.log == hook.log == []
    client.delete(job)


def test_seeds_are_not_added_to_an_operators_job(strict_console, client, serve):
    job = client.submit(Hunt("x", serve({"/": page("", "a")}).url, delay=600))
    refused = strict_console.send("PATCH", f"jobs/{job}", {"seeds": ["name.invalid"]})
    assert refused.status_code == 400 and "jobs steer" in refused.json()["error"]
    client.delete(job)


def test_a_mirror_is_kept_in_the_data_folder_and_only_such_a_one_is_a_download(console, serve, client, tmp_path):
    site = serve({"/": page("home", "a"), "/a": "a"})
    job = console.finish("mirror", seeds=[site.url], out="my copy", warc=True)
    with zipfile.ZipFile(io.BytesIO(console.send("GET", f"jobs/{job.id}/download/zip").content)) as archive:
        assert sorted(name.rpartition("/")[2] for name in archive.namelist()) == ["a.html", "index.html"]
    assert (
        console.send("GET", f"jobs/{job.id}/download/warc").content
        == (console.home / "archives/my copy.warc.gz").read_bytes()
    )
    assert console.send("GET", f"jobs/{job.id}/download/csv").text.startswith("url,file,change")
    list(elsewhere := client.run(Mirror(site.url, out=tmp_path, delay=0)))
    assert console.send("GET", f"jobs/{elsewhere.id}/download/zip").status_code == 400


def test_results_come_in_pages(console, serve):
    site = serve({"/": page("", *"abcde")} | {f"/{name}": f"needle {name}" for name in "abcde"})
    job, found, cursor = console.finish("hunt", query="needle", seeds=[site.url], links_only=True), [], "0"
    while (answer := console.get(f"jobs/{job.id}/results", cursor=cursor, limit=2))["cursor"] != cursor:
        found, cursor = found + answer["results"], answer["cursor"]
    assert sorted(hit["url"][-1] for hit in found) == list("abcde")


def test_a_console_on_its_own_fires_schedules_and_leaves_nothing_running(lone_console, serve):
    order = {"kind": "index", "options": {"seeds": serve({"/": "needle"}).url, "db": "notes"}, "every": "1h"}
    schedule = lone_console.send("POST", "schedules", order).json()["id"]
    (run,) = wait_for(lambda: [job for job in lone_console.get("jobs", schedule=schedule) if job["ended"]])
    assert (run["results"], lone_console.get(f"jobs/{run['id']}")["index"]) == (1, "notes")
    assert lone_console.get("overview")["flower_url"] == ""
    lone_console.process.terminate()
    wait_for(lambda: not processes_with(f"WEBHUNTER_HOME={lone_console.home}"))

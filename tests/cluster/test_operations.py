import json
import shutil
import sys
from pathlib import Path

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from crawler import Client
from crawler.frontier.connection import Connection
from crawler.runtime.redis_server import server_command
from tests.support.processes import PASSWORD, ROOT, WEBHUNTER, Process, free_port, run, wait_for
from tests.support.site import page

SITE = {"/": page("", "a", "gone"), "/a": page("needle")}
QUICK = ("--delay", 0, "--goal", 1)


def test_a_hunt_through_the_procfile(serve, tmp_path):
    shutil.copy(ROOT / "Procfile", tmp_path)
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    ports = {"REDIS_PORT": str(free_port()), "FLOWER_PORT": str(free_port()), "CONSOLE_PORT": "0"}
    honcho = Process(["env", "-C", tmp_path, Path(WEBHUNTER).with_name("honcho"), "start"], tmp_path / "log", ports)
    try:
        wait_for(
            lambda: all(event in honcho.output for event in ("worker ready", "leading", "Flower started", "?token=")),
            60,
        )
        written = dict(line.split("=") for line in (tmp_path / ".env").read_text().split())
        assert "«needle»" in run("hunt", "needle", serve(SITE).url, *QUICK, env=written).stdout
    finally:
        honcho.terminate()
    assert written["REDIS_PASSWORD"] not in honcho.output
    assert not Connection(written["WEBHUNTER_REDIS_URL"]).answers()


def test_health_and_metrics(stack, serve):
    port = free_port()
    stack.coordinator(port)
    stack.worker()
    with Client(stack.staffed().url) as client:
        list(client.hunt("needle", serve(SITE).url, delay=0, links_only=True))
    address = f"http://127.0.0.1:{port}"
    assert requests.get(f"{address}/health").json() == {"status": "ok", "leader": True, "workers": 1}
    families = text_string_to_metric_families(requests.get(f"{address}/metrics").text)
    values = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert values["webhunter_pages_total",] == 3 and values["webhunter_outcomes_total", "not-found"] == 1
    assert values["webhunter_fetch_seconds_count",] == 4
    assert values["webhunter_frontier_urls",] == values["webhunter_leases",] == values["webhunter_ready_hosts",] == 0
    stack.redis.kill()
    down = requests.get(f"{address}/health")
    assert down.status_code == 503 and PASSWORD not in down.text


def test_flower_needs_a_login_off_loopback(stack):
    assert "needs a login" in run("flower", "--host", "0.0.0.0", "--redis", stack.url).stderr
    port = free_port()
    flower = stack.spawn("flower", [WEBHUNTER, "flower", "--port", port], WEBHUNTER_FLOWER_LOGIN="ann:pw")
    wait_for(lambda: "Flower started" in flower.output)
    for path in ("", "metrics", "api/workers"):
        assert requests.get(f"http://127.0.0.1:{port}/{path}").status_code == 401
        assert requests.get(f"http://127.0.0.1:{port}/{path}", auth=("ann", "pw")).status_code == 200


def test_flower_shows_workers_and_shifts_but_no_password(stack, serve, browser):
    port = free_port()
    stack.coordinator()
    stack.worker(processes=2)
    flower = stack.staffed(2).spawn("flower", [WEBHUNTER, "flower", "--port", port])
    wait_for(lambda: "Flower started" in flower.output)
    with Client(stack.url) as client:
        tab = browser.new_page()
        tab.goto(f"http://127.0.0.1:{port}/")
        tab.get_by_role("link", name="worker-").nth(1).wait_for()
        tab.get_by_role("link", name="worker-").first.click()
        seen = tab.content()
        hunt = client.hunt("needle", serve(SITE).url, delay=0, links_only=True)
        list(hunt)

        def shift_listed():
            tab.goto(f"http://127.0.0.1:{port}/tasks", wait_until="networkidle")
            return f"{{'job': '{hunt.id}', 'pages': " in tab.inner_text("body")

        wait_for(shift_listed)
        tab.goto(f"http://127.0.0.1:{port}/broker")
        seen += tab.content()
    assert "broker_url" in seen
    assert PASSWORD not in seen + "".join(process.output for process in stack.processes)


@pytest.mark.parametrize("command", ["worker", "coordinator"])
def test_a_redis_in_a_newer_format_is_refused(stack, command):
    stack.connection.redis.set("wh:format", 99)
    answer = run(command, "--redis", stack.url)
    assert answer.returncode == 3 and "format 99" in answer.stderr


@pytest.mark.skipif(not shutil.which("redis-server"), reason="the bundled server has no TLS")
def test_rediss_with_a_password(stack, serve, authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "redis.pem")
    port = free_port()
    tls = ["--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    stack.spawn(
        "tls", [*server_command(tmp_path, tmp_path / "s"), "--bind", "127.0.0.1", "--requirepass", "p@ss/word", *tls]
    )
    untrusting = f"rediss://:p%40ss%2Fword@127.0.0.1:{port}/3"
    stack.url = f"{untrusting}?ssl_ca_certs={tmp_path}/ca.pem"
    coordinator, worker = stack.coordinator(), stack.worker()
    wait_for(lambda: "worker ready" in worker.output and "leading" in coordinator.output)
    answer = run("hunt", "needle", serve(SITE).url, *QUICK, "--format", "jsonl", "--redis", stack.url)
    assert json.loads(answer.stdout)["snippet"] == "needle"
    refused = run("jobs", "list", "--redis", untrusting).stderr
    assert "CERTIFICATE_VERIFY_FAILED" in refused
    assert "ss%2Fword" not in refused + worker.output + coordinator.output

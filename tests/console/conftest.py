import re
from types import SimpleNamespace

import pytest
import requests

from tests.support.processes import WEBHUNTER, Process, wait_for


class Console:
    def __init__(self, cluster, home, *options):
        self.home = home
        variables = {"WEBHUNTER_HOME": str(home)} | ({"WEBHUNTER_REDIS_URL": cluster.url} if cluster else {})
        self.process = Process([WEBHUNTER, "serve", "--port", 0, *options], home / "log", variables)
        printed = wait_for(lambda: re.search(r"(http://\S+)/\?token=(\S+)\n", self.process.output))
        self.link, self.origin, self.token = printed[0].strip(), printed[1], printed[2]

    def send(self, method, path, body=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | options.pop("headers", {})
        return requests.request(method, f"{self.origin}/api/{path}", json=body, headers=headers, timeout=30, **options)

    def get(self, path, **parameters):
        answer = self.send("GET", path, params=parameters)
        assert answer.ok, answer.text
        return answer.json()

    def start(self, kind, **options):
        return self.send("POST", "jobs", {"kind": kind, "options": options})

    def finish(self, kind, **options):
        started = self.start(kind, delay=0, **options)
        assert started.status_code == 201, started.text
        path = f"jobs/{started.json()['id']}"
        return SimpleNamespace(**wait_for(lambda: (job := self.get(path))["ended"] and job))


def _console(*options):
    @pytest.fixture(scope="module")
    def fixture(cluster, tmp_path_factory):
        console = Console(cluster, tmp_path_factory.mktemp("console"), *options)
        yield console
        console.process.kill()

    return fixture


console = _console("--allow-private")
strict_console = _console()


@pytest.fixture
def lone_console(tmp_path):
    """On a stack of its own."""
    console = Console(None, tmp_path, "--allow-private")
    yield console
    console.process.kill()

from types import SimpleNamespace

import pytest

from crawler import Client


@pytest.fixture
def client(cluster, tmp_path):
    with Client(cluster.url, home=tmp_path) as client:
        yield client


@pytest.fixture
def watch(client):
    """One run to its end, with what it reported as sorted (change, path) pairs."""

    def watch(seeds, **options):
        seeds = [getattr(seed, "url", seed) for seed in (seeds if isinstance(seeds, list) else [seeds])]
        run = client.watch(seeds, **{"delay": 0, "per_host": 4} | options)
        changes = list(run)
        told = sorted((each.change, "/" + each.url.split("/", 3)[3]) for each in changes)
        return SimpleNamespace(changes=changes, told=told, status=run.status)

    return watch

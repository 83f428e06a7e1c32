import os
from types import SimpleNamespace

import pytest
import trustme
from hypothesis import settings

from crawler import Client, JobFailedError
from tests.support.browser import CHROMIUM, chromium
from tests.support.processes import Stack
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WEBHUNTER_")]:
            patch.delenv(name)
        patch.setenv("WEBHUNTER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("no_proxy", "127.0.0.0/8,localhost")
        yield


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, authority, clean_environment):
    """Redis, a coordinator and two worker processes, shared by the tests that do them no harm."""
    folder = tmp_path_factory.mktemp("cluster")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    with Stack(folder) as stack:
        stack.coordinator()
        stack.worker(processes=2, REQUESTS_CA_BUNDLE=str(folder / "ca.pem"))
        yield stack.staffed(2)


@pytest.fixture
def stack(tmp_path):
    """A Redis of the test's own, to which it adds the processes that it needs."""
    with Stack(tmp_path) as stack:
        yield stack


@pytest.fixture
def client(cluster):
    with Client(cluster.url) as client:
        yield client


@pytest.fixture
def serve():
    sites = []

    def serve(routes=None, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield serve
    for site in sites:
        site.close()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def hunt(client):
    """Hunts to the end on the shared cluster: every hit, no delay and links only, unless the test says otherwise."""

    def hunt(query, seeds, **options):
        seeds = [getattr(seed, "url", seed) for seed in (seeds if isinstance(seeds, list) else [seeds])]
        run = client.hunt(query, seeds, **{"goal": "all", "delay": 0, "links_only": True} | options)
        hits, failure = [], None
        try:
            hits.extend(run)
        except JobFailedError as error:
            failure = str(error)
        pages = list(client.pages(run.id))
        return SimpleNamespace(
            hits=hits,
            found=sorted("/" + hit.url.split("/", 3)[3] for hit in hits),
            outcomes={"/" + page.url.split("/", 3)[3]: page.outcome for page in pages},
            pages=pages,
            status=run.status,
            failure=failure,
        )

    return hunt

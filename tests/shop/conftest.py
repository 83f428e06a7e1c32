import pytest

from crawler import Shop


@pytest.fixture
def shop(client, tmp_path):
    """Runs a comparison to its end, in a data folder of the test's own, and gives the answers in their order."""
    client.home = tmp_path

    def shop(query, sites, **options):
        sites = sites if isinstance(sites, list) else [sites]
        request = Shop(query, [getattr(site, "url", site) for site in sites], **{"delay": 0} | options)
        return request.ranked(client.run(request))

    return shop

import pytest

from tests.shop.nine import routes, row
from tests.shop.second_set import CASES


@pytest.mark.parametrize("name", CASES)
def test_a_shop_of_another_build(serve, shop, name):
    case = CASES[name]
    [offer] = shop(case.query, site := serve(routes(case)))
    assert (row(offer) if offer.price else (offer.status,)) == case.expected, site.paths
    assert not [path for path in site.paths if "cart" in path or "buy_now" in path]

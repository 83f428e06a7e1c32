import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.jobs.shop.matching import ADD_ON, DOUBTFUL, Wanted, gtin_of
from crawler.jobs.shop.money import amounts_in, stated_amount
from crawler.jobs.shop.quoting import Quoter
from crawler.jobs.shop.recipes import Recipe
from crawler.web.page import Page
from crawler.web.site_search import Search, search_forms
from tests.shop.second_set import ld

SAME = {
    "Echo Dot 5": ["Echo Dot 5th Gen", "Echo Dot (5. Generation)"],
    "Acme 990 2TB": ["Acme 990 NVMe M.2 SSD 2TB"],
    "Acme flask 1.5 l": ["Acme Flask 1.50 l"],
    "Sony WH-1000XM5": [
        "Sony WH1000XM5 Wireless Noise Cancelling Headphones, Black",
        "SONY WH-1000XM5 Kopfhörer",
        "WH-1000XM5 Headphones with Carrying Case",
        "Sony WH-1000XM5/B",
        "Sony WH-1000XM5 Over-Ear Headphones - 30 Hour Battery Life",
    ],
    "iPhone 15": ["Apple iPhone 15 128GB Black", "Apple iPhone 15 (128 GB) - Blue", "iPhone 15 5G"],
    "AirPods Pro 2": ["Apple Air Pods Pro 2 with MagSafe Case"],
    "Aurora K2 kettle": ["Kettle Aurora K2 1,7 l", "Aurora K-2 Kettles", "Aurora K2 Kettle 3000W", "Aurora K2"],
    "Fluent Python": ["Fluent Python, 2nd Edition", "Fluent Python: Clear, Concise, and Effective Programming"],
    "iPhone 15 case": ["Silicone Case for iPhone 15", "iPhone 15 Clear Case"],
    "Acme Widget 3000": ["Acme Widget 3000™", "ACME Widget 3000 – Blue", "The Acme Widget 3000 by Acme Corp"],
    "KitchenAid Artisan": ["KitchenAid Artisan Stand Mixer 4.8L"],
    "Raspberry Pi 5 8GB": ["Raspberry Pi 5 - 8 GB RAM", "Raspberry Pi 5 Model B 8GB"],
    "Baratza Encore": ["Baratza Encore Conical Burr Coffee Grinder"],
    "Stagg EKG kettle": ["Fellow Stagg EKG Electric Pour-Over Kettle"],
    "Aurora K2 2200W": ["Aurora K2 2,200 W", "Aurora K2 2.200 Watt"],
    "Trail 2 lamp": ["Trail 2 Lamp 400 Lumen"],
    "Lego 10281": ["LEGO Icons 10281 Bonsai Tree Set, 878 Pieces"],
}
OTHER = {
    "Echo Dot 5": ["Echo Dot (4th Gen)", "Echo Dot 5 Gen 2"],
    "Sony WH-1000XM5": [
        "Sony WH-1000XM4",
        "Sony WF-1000XM5",
        "Sony WH-1000XM50",
        "Ear Pads for Sony WH-1000XM5",
        "Sony WH-1000XM5 Carrying Case",
        "Sony WH-1000XM5 Headphone Stand",
        "Sony WH-1000XM5 + Case Bundle",
        "Sony WH-1000XM5 Ersatzpolster",
        "Sony WH-1000XM5 - Hard Case",
        "Sony WH-1000XM5 earpads (pair)",
    ],
    "iPhone 15": ["iPhone 15 Pro", "iPhone 15 Plus", "iPhone 15e", "iPhone 14 15W", "iPhone 150", "Coque iPhone 15"],
    "Galaxy S24": ["Galaxy S24+", "Galaxy S24 Ultra", "Galaxy S24 FE", "Galaxy A24"],
    "Aurora K2 kettle": [
        "Aurora K2 Toaster",
        "Aurora K2S Kettle",
        "Aurora K2 Kettle Thermometer",
        "Borealis K2 Kettle",
    ],
    "Stagg Kettle": [
        "Stagg Kettle 2",
        "Stagg Kettle Mk II",
        "Stagg Kettle (2nd Gen)",
        "Stagg Kettle V2",
        "Stagg Kettle 2-pack",
    ],
    "Acme Widget 3000": ["Acme Widget 3000X", "Acme Widget 3000 S", "Acme Widget 4000", "Acme Widget 3000 Gift Card"],
    "iPhone 15 case": ["iPhone 15", "Case for iPhone 15 Pro"],
    "Acme X200 drill": ["Acme X200 Drill Bits", "Acme X200 Battery for Drill"],
    "Pixel 9 Pro": ["Pixel 9", "Pixel 9 Pro XL", "Pixel 9 Pro Fold", "Pixel 8 Pro 9 GB"],
}


def pairs(table):
    return [(query, name) for query, names in table.items() for name in names]


def quoted(markup, query="Aurora K2", url="https://shop.example/p", country=None, **codes):
    quotes = Quoter(Page(url, markup), Wanted(query, **codes), country, None).own_quotes(is_results=False)
    return min(quotes, key=lambda quote: quote.rank, default=None)


def product(**offer):
    offer = {"price": "50", "priceCurrency": "EUR"} | offer
    return ld({"@type": "Product", "name": "Aurora K2", "offers": offer})


@pytest.mark.parametrize(("query", "name"), pairs(SAME))
def test_the_same_product(query, name):
    assert Wanted(query).fit(name) is not None


@pytest.mark.parametrize(("query", "name"), pairs(OTHER))
def test_another_product(query, name):
    assert Wanted(query).fit(name) is None


@pytest.mark.parametrize(
    ("name", "fit"), [("Kart Racer - Nintendo Switch", DOUBTFUL), ("Nintendo Switch Wireless Controller", ADD_ON)]
)
def test_what_is_sold_under_a_platforms_name_is_in_doubt(name, fit):
    wanted = Wanted("Nintendo Switch")
    assert wanted.fit("Nintendo Switch Console, Neon") < wanted.fit(name) == fit


def test_a_camera_comes_before_an_unknown_thing_of_its_name():
    wanted = Wanted("Canon EOS R50")
    assert wanted.fit("Canon EOS R50 Mirrorless Camera") < wanted.fit("Canon EOS R50 Eyecup")


def test_a_number_after_an_unknown_word_is_in_doubt():
    assert Wanted("Raspberry Pi 5").fit("Raspberry Pi Compute Module 5") == DOUBTFUL


def test_a_code_overrules_the_name():
    assert gtin_of("ISBN 0-306-40615-2") == gtin_of("9780306406157") == "09780306406157"
    assert gtin_of("9780306406158") is None
    assert quoted(product(gtin13="4006381333931"), "Kessel", gtin="4006381333931").fit == 0
    assert quoted(product(gtin13="9780306406157"), gtin="4006381333931") is None
    assert quoted(product(sku="ak2-17"), "AK217").fit == 0
    assert quoted(product(sku="their-own"), sku="AK217").fit == 1


@given(
    st.integers(1, 10**9),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "\u202f,", "'."]),
    st.sampled_from(["{} €", "€{}", "€ {}", "{}€", "EUR {}", "{} EUR"]),
    st.booleans(),
)
def test_any_local_spelling(cents, marks, layout, whole):
    amount = Decimal(cents) if whole else Decimal(cents) / 100
    written = format(amount, ",.0f" if whole else ",.2f").translate(str.maketrans(",.", marks))
    assert [money for money, *_ in amounts_in(f"K2: {layout.format(written)} each")] == [(amount, "EUR")]


@pytest.mark.parametrize(
    ("value", "amount"), [(1299.5, "1299.50"), ("49.900", "49.90"), ("1.299,00", "1299.00"), ("1,299", "1299.00")]
)
def test_amounts_in_structured_data(value, amount):
    assert str(stated_amount(value)) == amount


@pytest.mark.parametrize(
    "shown",
    [
        "<del>$70</del> $50",
        "Was $70, now $50",
        '<span class="price">$70</span> <span class="price">$50</span>',
        "<p>Regular price: $70<p>Sale price: $50",
        '<p>Save $20<p class="oldPrice">$70<p>$50',
        "<p>$5/month<p>$50",
        '<p>Try <a href="/t">Descaler</a> <span class="price">$3</span></p><p>$50',
        "<p>$70 RRP<p>$50",
        "<p>50:-",
        '<span class="price">50,00 €</span><span class="sale amount">−20,00 €</span>',
        "<p>Earn $2.50 in rewards<p>As low as $5 with Affirm<p>$50",
        "<p>$40 with code SPRING<p>$50",
        "<p>$50</p><h2>Trending now</h2><p class='sale price'>$5",
        '<div class="price-list price-list--lg"><span class="price">$50</span></div><p>Engraving $5',
        '<p class="text-xl before:mr-1">$50',
        '<span class="price-including-tax">$50</span> <span class="price-excluding-tax">$42</span>',
        '<p class="price--withTax">$50<p class="price--withoutTax">$42',
        "<p>M.R.P.: ₹70<p>Deal ₹50",
        '<p class="price">50.00',
        "<p>Shipping $5<p>$50",
        "<p>Free shipping on orders over $75<p>$50",
        '<p style="display:none">$1</p><p>$50',
        "<p>$50</p><h2>Customers also bought</h2><p class='sale price'>$5",
        "<dl><dt>List price<dd>$70<dt>Price<dd>$50</dl>",
        '<span class="price">Price: <span>50</span> <span>USD</span></span>',
        '<p>Price: <b>$50</b></p><aside><b>Filter</b> <span class="price">$5</span></aside>',
        '<div><a href="/brand/aurora">Aurora Home</a> <span class="price">$50</span></div>',
    ],
)
def test_the_price_to_pay(shown):
    assert quoted(f"<h1>Aurora K2</h1>{shown}").price == 50


@pytest.mark.parametrize(
    ("shown", "shipping"),
    [
        ("", None),
        ("Free shipping", 0),
        ("Free shipping over $75", None),
        ("Spend $75 for free delivery", None),
        ("Free returns", None),
        ("<b>Free shipping</b><br>On all orders over $75", None),
        ("<b>Free shipping</b><br>On all orders", 0),
        ("Add $25.00 more to get FREE shipping!", None),
        ("Free shipping with $75 purchase", None),
        ("Darmowa dostawa od 200 zł", None),
        ("$50.00 + Free shipping", 0),
        ("Hassle-free delivery", None),
        ("Free delivery to store<br>Home delivery $4.50", Decimal("4.5")),
        ("Express delivery $9<br>Standard delivery $4.50", Decimal("4.5")),
        ("Shipping calculated at checkout", None),
        ("Shipping from $3", None),
        ("Shipping: $4.50, free over $75", Decimal("4.5")),
        ("+ $4.50 shipping", Decimal("4.5")),
        ("Shipping: €4.50", None),
    ],
)
def test_visible_shipping(shown, shipping):
    quote = quoted(f"<header>Free shipping</header><div><h1>Aurora K2</h1><p>$50</p><p>{shown}</p></div>")
    assert (quote.price, quote.shipping) == (50, shipping)


@pytest.mark.parametrize(
    ("shown", "availability"),
    [
        ("12 in stock (can be backordered)", "in-stock"),
        ("Not in stock", "out-of-stock"),
        ("Not currently in stock", "out-of-stock"),
        ("0 in stock", "out-of-stock"),
        ("10 in stock", "in-stock"),
        ("<table><tr><td>In stock:<td>No</table>", "out-of-stock"),
        ("Ce produit n'est plus en stock", "out-of-stock"),
        ("Non disponible", "out-of-stock"),
        ("Almost sold out! Only 2 left", "in-stock"),
        ("<label>Red <span class=visually-hidden>Variant sold out or unavailable</span></label>", "unknown"),
        ("Click and collect not available<p>In stock", "in-stock"),
        ("<select><option>Red - sold out</select>", "unknown"),
    ],
)
def test_visible_availability(shown, availability):
    assert quoted(f"<h1>Bobs</h1><div><h2>Aurora K2</h2>$50</div><p>{shown}").availability == availability


def test_shipping_that_depends_on_the_country():
    details = [
        {"shippingRate": {"value": rate, "currency": "EUR"}, "shippingDestination": {"addressCountry": country}}
        for rate, country in ((0, "DE"), (9, "AT"), (19, "AT"))
    ]
    rates = [quoted(product(shippingDetails=details), country=each).shipping for each in ("DE", "AT", "US", None)]
    assert rates == [0, 9, None, None]


def test_structured_data_that_lags_behind_a_sale():
    assert quoted(product() + "<h1>Aurora K2</h1><s>50 €</s> 40 €").price == 40


@pytest.mark.parametrize(
    ("stated", "shown", "price"),
    [("1.290", "1.290,00", 1290), ("49.995", "50,00", 50), (4900, "49,00", 49), ("49.900", "49,90", Decimal("49.9"))],
)
def test_the_page_settles_the_scale_of_a_stated_amount(stated, shown, price):
    assert quoted(product(price=stated) + f"<h1>Aurora K2</h1>{shown} €").price == price


@pytest.mark.parametrize(
    "terms", [{"priceCurrency": "GBP"}, {"eligibleQuantity": {"minValue": 10}}, {"priceValidUntil": "2020-01-01"}]
)
def test_a_lower_number_on_other_terms_is_not_the_offer(terms):
    usual = {"price": 50, "priceCurrency": "EUR"}
    described = ld({"@type": "Product", "name": "Aurora K2", "offers": [usual | {"price": 45} | terms, usual]})
    assert quoted(described + "<h1>Aurora K2</h1>50 €").price == 50


@pytest.mark.parametrize(
    ("price", "postage", "shipping"),
    [
        ("<del>$70</del> <ins>$50</ins>", "Ships in 2-3 days", None),
        ("<b>50</b>", "Free, in 2 days", 0),
        ("$50", "Free with a $75 purchase", None),
        ("$50", "In 2 days for $4", 4),
        ("$50", "4", 4),
    ],
)
def test_what_a_recipe_selects_may_say_more_than_the_amount(price, postage, shipping):
    page = Page("https://shop.example/", f"<div><a href=/p>Aurora K2</a><p>{price}</p><q>{postage}</q></div>")
    recipe = Recipe("shop.example", item="div", price="p", shipping="q")
    [quote] = Quoter(page, Wanted("Aurora K2"), None, recipe).own_quotes(is_results=True)
    assert (quote.price, quote.shipping) == (50, shipping)


def test_results_that_describe_themselves_as_the_product_are_no_offer():
    summary = ld({"@type": "Product", "name": "Aurora K2", "offers": {"@type": "AggregateOffer", "lowPrice": 9}})
    page = Page("https://shop.example/search", f"{summary}<h1>Aurora K2</h1><li><a href=/f>Aurora K2 Filter</a> $9")
    assert Quoter(page, Wanted("Aurora K2"), None, None).own_quotes(is_results=True) == []


def test_another_products_page_gives_nothing():
    assert quoted("<h1>Aurora K3</h1><p>$9</p>" + product(url="/other")) is None
    assert quoted("<h1>Borealis Toaster</h1><p>$9</p>" + product()) is None


def test_a_shared_sign_is_read_by_the_shops_country():
    hosts = ("shop.example.ca", "shop.example.com")
    assert [quoted("<h1>Aurora K2</h1>$50", url=f"https://{host}/").currency for host in hosts] == ["CAD", "USD"]


_KEY_NAMES = """@type @id @graph @value name offers price priceSpecification shippingDetails shippingRate value brand
    hasVariant url gtin properties availability itemOffered shippingDestination addressCountry priceCurrency"""
_KEYS = st.sampled_from(_KEY_NAMES.split())
_LEAVES = (
    st.none() | st.floats() | st.integers() | st.sampled_from(["Product", "Offer", "Aurora K2", "5", "\ud800", ""])
)


@given(st.recursive(_LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner), max_leaves=20))
def test_no_structured_data_hides_the_visible_price(data):
    script = f'<script type="application/ld+json">{json.dumps([data, {"offers": data, "name": "x"}])}</script>'
    assert quoted(f"{script}<h1>Aurora K2</h1><p>$50</p>").price > 0


@pytest.mark.parametrize(
    "form",
    [
        '<form method="post" action="/go"><input name="q"></form>',
        '<form method="post" action="/newsletter" class="search"><input name="s"></form>',
        '<form action="/cart/add"><input name="q"></form>',
        '<form method="post" class="search-bar"><input name="a"><button>Subscribe</button></form>',
        '<form method="post"><input type="search" name="q"><input type="hidden" name="do" value="login"></form>',
        '<form action="/stores/search"><input name="postcode"></form>',
    ],
)
def test_forms_that_are_no_product_search(form):
    assert search_forms(Page("http://shop.example/", form), "x") == []


def test_a_form_is_sent_as_a_browser_would():
    form = """<form method="POST" action="/cart/search.php?a=1"><select name="in"><option>one
        <option selected value="all"></select><input type="checkbox" name="off">
        <input name="w"><button name="go" value="1">Go</button></form>"""
    expected = Search("http://shop.example/cart/search.php?a=1", "in=all&w=a%26b&go=1")
    assert search_forms(Page("http://shop.example/", form), "a&b") == [expected]

"""Search results, links and codes in many layouts."""
# ruff: noqa: E501

import pytest

from tests.shop.nine import routes, row
from tests.shop.second_set import Case, ld, one, searched

QUERY = "Trailblazer X200 Headlamp"
PRODUCT = "<h1>Trailblazer X200 Headlamp</h1><p>$49.00</p>"
FOUND = ("49.00", None, "USD", "unknown")
IN_STOCK = (*FOUND[:3], "in-stock")


def product(name, price, **more):
    return {
        "@type": "Product",
        "name": name,
        "offers": {"@type": "Offer", "price": price, "priceCurrency": "USD"},
        **more,
    }


CASES = {
    "ld-variants-url": Case(
        QUERY,
        IN_STOCK,
        one(
            QUERY,
            f"<h1>{QUERY}</h1>"
            + ld(
                {
                    "@type": "Product",
                    "name": QUERY,
                    "url": "/p/1",
                    "offers": [
                        {
                            "price": 39,
                            "priceCurrency": "USD",
                            "availability": "http://schema.org/OutOfStock",
                            "url": "/p/1?variant=1",
                        },
                        {
                            "price": 49,
                            "priceCurrency": "USD",
                            "availability": "http://schema.org/InStock",
                            "url": "/p/1?variant=2",
                        },
                    ],
                }
            ),
        ),
    ),
    "microdata in results": Case(
        QUERY,
        IN_STOCK,
        searched(
            f'<h1>Search</h1><div itemscope itemtype="http://schema.org/Product"><a href="/p/1"><span itemprop=name>{QUERY}</span></a><div itemprop=offers itemscope itemtype="http://schema.org/Offer"><span itemprop=price content=49>$49</span></div></div>',
            PRODUCT + "<p>In stock",
        ),
    ),
    "name cut off": Case(
        QUERY, FOUND, searched('<div><a href="/p/1">Trailblazer Rechargeable X2...</a> $49</div>', PRODUCT)
    ),
    "breadcrumb-box": Case(
        QUERY,
        FOUND,
        one(
            QUERY,
            f'<h1>{QUERY}</h1><div class=buy><a href="/headphones">All headphones</a><p>$49.00</p><button>Add to cart</button></div>',
        ),
    ),
    "gallery": Case(
        QUERY, FOUND, one(QUERY, f'<h1>{QUERY}</h1><div><a href="/img/big.jpg"><img src=s.jpg></a><p>$49.00</p></div>')
    ),
    "seller": Case(
        QUERY, FOUND, one(QUERY, f'<h1>{QUERY}</h1><div><p>$49.00</p><a href="/seller/1"><img src=s.jpg></a></div>')
    ),
    "li-price": Case(
        QUERY, FOUND, one(QUERY, f'<h1>{QUERY}</h1><ul><li>$49.00 <a href="/match">Price match</a></li></ul>')
    ),
    "trade-in": Case(
        QUERY,
        FOUND,
        one(QUERY, f"<h1>{QUERY}</h1><p>Trade in and get up to $20</p><p>Buy 2 get $10 off</p><p>$49.00</p>"),
    ),
    "related row": Case(
        QUERY,
        ("not-found",),
        {"/": "<h1>Tent</h1><p>$99</p><h2>You may also like</h2><p>Trailblazer X200 Headlamp $49</p>"},
    ),
    "all-in-link": Case(
        QUERY,
        FOUND,
        searched(
            '<a href="/p/2"><div>Trailblazer X200 Headlamp Strap</div><div>$5</div></a><a href="/p/1"><span>Sale</span><div>Trailblazer</div><div>X200 Headlamp</div><div>4.5 stars (12 reviews)</div><div>$49.00</div><button>Add to cart</button></a>',
            PRODUCT,
        ),
    ),
    "img-only": Case(
        QUERY,
        FOUND,
        searched(
            '<div><a href="/p/1"><img src=x></a><div class="t">Trailblazer X200 Headlamp</div><div>$49.00</div></div><div><a href="/p/2"><img src=x></a><div class="t">Trailblazer X100 Headlamp</div><div>$9.00</div></div>',
            PRODUCT,
        ),
    ),
    "nobrand": Case(
        QUERY,
        FOUND,
        searched(
            '<div><a href="/p/1">X200 Headlamp</a> $49</div>',
            "<h1>X200 Headlamp</h1>" + ld(product("X200 Headlamp", "49", brand="Trailblazer")),
        ),
    ),
    "nobrand-visible": Case(
        QUERY,
        FOUND,
        searched(
            '<div><a href="/p/1">X200 Headlamp</a> $49</div>',
            "<div><p class=vendor>Trailblazer</p><h1>X200 Headlamp</h1>$49</div>",
        ),
    ),
    "itemlist": Case(
        QUERY,
        FOUND,
        searched(
            ld(
                {
                    "@type": "ItemList",
                    "itemListElement": [
                        {"@type": "ListItem", "url": "/p/2", "name": "Strap"},
                        {"@type": "ListItem", "url": "/p/1", "name": QUERY},
                    ],
                }
            )
            + "<div id=app></div>",
            PRODUCT,
        ),
    ),
    "mark": Case(
        QUERY,
        FOUND,
        searched('<li><a href="/p/1"><mark>Trail</mark>blazer <mark>X</mark>200 Headlamp</a></li>', PRODUCT),
    ),
    "gtin": Case(
        "4006381333931",
        FOUND,
        searched(
            '<nav><a href="/c">Lamps</a></nav><div><a href="/p/1">Lampe</a></div>',
            "<h1>Lampe</h1>" + ld(product("Lampe", "49", gtin13="4006381333931")),
        ),
    ),
    "gtin-nosearch": Case(
        "4006381333931",
        FOUND,
        {
            "/": '<a href="/c">Lamps</a>',
            "/c": '<li><a href="/p/2">A</a> $3</li><li><a href="/p/1">B</a> $49</li>',
            "/p/2": "<h1>A</h1>$3",
            "/p/1": "<h1>B</h1><p>$49<p>EAN: 4006381333931",
        },
    ),
    "sku": Case(
        "TB-X200-BLK",
        FOUND,
        searched('<div><a href="/p/1">Trailblazer X200 Headlamp</a> $49</div>', PRODUCT + "<p>SKU: TB-X200-BLK</p>"),
    ),
    "sku-num": Case(
        "88213",
        FOUND,
        searched('<div><a href="/p/1">Trailblazer X200 Headlamp</a> $49</div>', PRODUCT + "<p>SKU: 88213</p>"),
    ),
    "searchpage": Case(
        QUERY,
        FOUND,
        {
            "/": '<a href="/about">About</a><a href="/find">Search</a>',
            "/find": '<form action="/r"><input name=q></form>',
            "/r": '<a href="/p/1">Trailblazer X200 Headlamp</a>',
            "/p/1": PRODUCT,
        },
    ),
    "js-search": Case(
        QUERY,
        FOUND,
        searched(
            '<div id="results"></div><script src=s.js></script>',
            PRODUCT,
            form='<form action="/search"><input name=q></form><a href="/c">Lighting</a>',
            **{"/c": '<a href="/p/1">Trailblazer X200 Headlamp</a>'},
        ),
    ),
    "js-search-only": Case(
        QUERY,
        ("needs-javascript",),
        searched(
            '<nav><a href="/">Home</a></nav><div id="results"></div><noscript>Please enable JavaScript</noscript><script src=s.js></script>',
            PRODUCT,
        ),
    ),
    "js-search-bigpage": Case(
        QUERY,
        FOUND,
        searched(
            '<header><a href="/cart">Cart $0.00</a> <a href="/ship">Free shipping over $50</a> 0 items</header><div id="results"></div><script src=s.js></script>',
            PRODUCT,
            form='<form action="/search"><input name=q></form><a href="/c">Lighting</a>',
            **{"/c": '<a href="/p/1">Trailblazer X200 Headlamp</a>'},
        ),
    ),
    "search403": Case(QUERY, ("blocked",), searched((403, "no"), PRODUCT)),
    "inline-results": Case(
        QUERY,
        FOUND,
        searched(
            "<h1>Results</h1><div class=hit><span class=n>Trailblazer X200 Headlamp Strap</span><span>$5</span></div><div class=hit><span class=n>Trailblazer X200 Headlamp</span> <span>$49.00</span></div>",
            PRODUCT,
        ),
    ),
    "echo": Case(
        QUERY,
        ("not-found",),
        searched(
            '<p>No results for <b>Trailblazer X200 Headlamp</b>. Popular: <a href="/p/9">Tent</a> $99</p>', PRODUCT
        ),
    ),
    "echo2": Case(
        QUERY,
        ("not-found",),
        searched(
            '<div><p>You searched: <b>Trailblazer X200 Headlamp</b></p><div><a href="/p/9">Tent</a> $99</div></div>',
            PRODUCT,
        ),
    ),
    "echo3": Case(
        QUERY,
        FOUND,
        searched(
            '<p>Sort: <a href="/search?q=Trailblazer+X200+Headlamp&s=1">price</a></p><div><a href="/p/1?q=Trailblazer+X200+Headlamp">Trailblazer X200 Headlamp</a> $55</div>',
            PRODUCT,
        ),
    ),
    "blog": Case(
        QUERY,
        FOUND,
        searched(
            '<h2><a href="/blog/x">Trailblazer X200 Headlamp</a></h2><h2><a href="/p/1">Trailblazer X200 Headlamp</a></h2>',
            PRODUCT,
            **{
                "/blog/x": "<article><h1>Trailblazer X200 Headlamp</h1><p>When it launched it cost $30, and we loved it.</p></article>"
            },
        ),
    ),
    "deep": Case(
        QUERY,
        FOUND,
        {
            "/": "".join(f'<a href="/c{n}/">Dept {n}</a>' for n in range(6)),
            "/c": "".join(f'<li><a href="/i{n}">Thing {n}</a> $4</li>' for n in range(40)),
            "/c5/": '<a href="/c5/b">Gear</a>',
            "/c5/b": '<a href="/p/1">Trailblazer X200 Headlamp</a>',
            "/p/1": PRODUCT,
            "/i": "<h1>Thing</h1>",
        },
    ),
    "cheaper-second": Case(
        QUERY,
        FOUND,
        searched(
            '<div><a href="/p/2">Trailblazer X200 Headlamp - Red</a> $59</div><div><a href="/p/1">Trailblazer X200 Headlamp - Blue</a> $49</div>',
            PRODUCT,
        ),
    ),
    "form-shop-name": Case(
        QUERY,
        FOUND,
        searched(
            '<a href="/p/1">Trailblazer X200 Headlamp</a>',
            PRODUCT,
            form='<form action="/search" class="header-search cart-adjacent"><input name=q><input type=text name=hp style="display:none"></form>',
        ),
    ),
    "paged": Case(
        QUERY,
        FOUND,
        {
            "/": '<a href="/all">All</a>',
            "/all": '<a href="/all?page=2">2</a>',
            "/all?page=2": '<a href="/p/1">Trailblazer X200 Headlamp</a>',
            "/p/1": PRODUCT,
        },
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_way_to_the_product(serve, shop, name):
    case = CASES[name]
    [offer] = shop(case.query, site := serve(routes(case)))
    assert (row(offer) if offer.price else (offer.status,)) == case.expected, site.paths

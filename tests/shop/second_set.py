"""Shops of other builds, with other products. Each is written out by itself, and shares no template with the nine."""
# ruff: noqa: E501

import json
from typing import NamedTuple
from urllib.parse import unquote_plus


class Case(NamedTuple):
    query: str
    expected: tuple
    """Price, shipping, currency and availability; or the status."""
    pages: dict
    """By the start of the path and query. The longest that fits is served."""

    def __call__(self, target):
        fitting = [
            start for start in self.pages if unquote_plus(target).startswith(start) and (start != "/" or target == "/")
        ]
        page = self.pages[max(fitting, key=len)] if fitting else (404, "")
        return page if isinstance(page, tuple) else (200, page)


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def searched(results, product, form='<form action="/search"><input name="q"></form>', **more):
    return {"/": f"<h1>Welcome</h1>{form}", "/search": results, "/p/1": product} | more


def one(name, product):
    return searched(f'<h1>Results</h1><ul><li><a href="/p/1">{name}</a></li></ul>', product)


CASES = {
    "BigCommerce": Case("Sonos Era 100", ("219.00", None, "USD", "unknown"), {
        "/": """<form class="form" action="/search.php"><label for="nav-quick-search">Search</label>
            <input name="search_query" id="nav-quick-search"></form>""",
        "/search.php": """<h1>3 results for 'Sonos Era 100'</h1><ul class="productGrid">
            <li><article class="card"><a href="/mount/" aria-label="Sonos Era 100 Wall Mount, $69.00"><img alt=""></a>
            <h3><a href="/mount/">Sonos Era 100 Wall Mount</a></h3><span>$69.00</span></article>
            <li><article class="card"><h3><a href="/pair/">Sonos Era 100 (Pair)</a></h3><span>$418.00</span></article>
            <li><article class="card"><a href="/era/" aria-label="Sonos Era 100 Smart Speaker, Was:$249.00, Now:$219.00">
            <img alt=""></a><h3><a href="/era/">Sonos Era 100 Smart Speaker</a></h3><span>$219.00</span></article></ul>""",
        "/era/": """<div class="productView-product"><h1>Sonos Era 100 Smart Speaker</h1><div class="productView-price">
            <div class="rrp-price--withoutTax">MSRP: <span class="price price--rrp">$279.00</span></div>
            <div class="non-sale-price--withoutTax">Was: <span class="price price--non-sale">$249.00</span></div>
            <div><span>Now:</span> <span class="price price--withoutTax">$219.00</span></div>
            <div class="price-section--saving price">(You save <span>$60.00</span>)</div></div>
            <dl><dt>Shipping:</dt><dd>Calculated at Checkout</dd></dl></div>""",
    }),
    "Shopware": Case("Bosch GSR 12V-15", ("1079.90", "5.95", "EUR", "in-stock"), searched(
        """<div class="product-box"><a href="/p/2" title="Akku für Bosch GSR 12V-15">Akku für Bosch GSR 12V-15</a>29,90 €*</div>
        <div class="product-box"><a href="/p/3">Bosch GSR 12V-35 Akkuschrauber</a> 119,00 €*</div>
        <div class="product-box"><a href="/p/1">Bosch Professional GSR 12V-15 Akkuschrauber</a> 1.079,90 €*</div>""",
        """<html lang="de"><div class="product-detail"><div class="row"><h1>Bosch Professional GSR 12V-15 Akkuschrauber</h1></div>
        <div class="buy"><p class="product-detail-price with-list-price">1.079,90&nbsp;€*</p>
        <span class="list-price-price">1.199,00&nbsp;€*</span> (9.93% gespart)
        <p><a href="/widgets/cms/1">Preise inkl. MwSt.</a> zzgl. 5,95 € Versandkosten</p>
        <p>Versandkostenfrei ab 2.000 €</p><p>Sofort verfügbar, Lieferzeit: 1-3 Tage</p></div></div>""",
        '<form action="/search"><input type="search" name="search" placeholder="Suchbegriff eingeben"></form>',
    )),
    "OpenCart, whose search is a script": Case("Canon EOS 5D", ("98.00", None, "USD", "in-stock"), {
        "/": """<div id="search"><input name="search"></div><nav><a href="/index.php?route=checkout/cart">Cart</a>
            <a href="/index.php?route=product/category&path=20">Desktops</a>
            <a href="/index.php?route=product/category&path=33">Cameras</a></nav>""",
        "/index.php?route=product/category&path=20": "<h2>Desktops</h2>",
        "/index.php?route=product/category&path=33": """<div class="product-thumb"><h4>
            <a href="/index.php?route=product/product&product_id=30">Canon EOS 5D</a></h4><p>$98.00</p></div>""",
        "/index.php?route=product/product": """<div class="col-sm-4"><h1>Canon EOS 5D</h1><ul><li>Brand:
            <a href="/index.php?route=product/manufacturer">Canon</a><li>Availability: In Stock</ul><ul>
            <li><span style="text-decoration: line-through;">$122.00</span><li><h2>$98.00</h2><li>Ex Tax: $80.00
            <li>10 or more $88.00</ul></div>""",
    }),
    "osCommerce tables": Case("Matrox G400", ("499.99", None, "GBP", "unknown"), {
        "/": """<form name="quick_find" action="advanced_search_result.php"><input name="keywords">
            <input type="hidden" name="osCsid" value="abc"><input type="image" src="f.gif" alt="Quick Find"></form>""",
        "/advanced_search_result.php": """<table><tr><td><a href="product_info.php?products_id=2">Matrox G400 32MB</a>
            <td>£499.99<td><a href="x.php?action=buy_now&products_id=2">Buy Now</a></table>""",
        "/product_info.php": """<title>Hardware Barn</title><table><tr><td><table><tr><td class="infoBoxHeading">Specials
            <tr><td><a href="product_info.php?products_id=9">Blade Runner</a><br><s>£35.99</s><br>£30.00</table>
            <td><table><tr><td class="pageHeading">Matrox G400 32MB<td class="pageHeading">£499.99</table></table>""",
    }),
    "ASP.NET": Case("Ortlieb Back-Roller Classic", ("129.50", "0.00", "GBP", "out-of-stock"), {
        "/": """<form method="post" action="./Default.aspx" id="aspnetForm"><input type="hidden" name="__VIEWSTATE" value="dDw+">
            <input name="ctl00$txtSearch"><input type="submit" name="ctl00$btnGo" value="Go"></form>""",
        "/Default.aspx?__VIEWSTATE=dDw+&ctl00$txtSearch=Ortlieb": (302, "/Results.aspx?k=1"),
        "/Results.aspx": """<div class="r"><b>Ortlieb Back Roller Classic Panniers</b> £129.50
            <a href="Item.aspx?i=7">More info</a></div><div class="r"><b>Ortlieb Back Roller Plus</b> £99
            <a href="Item.aspx?i=8">More info</a></div>""",
        "/Item.aspx?i=7": """<h1>Ortlieb Back Roller Classic Panniers</h1><span id="lblRRP">RRP £150.00</span>
            <span id="lblPrice">£129.50</span><p>FREE UK delivery</p><p>Sorry, this item is currently out of stock</p>""",
    }),
    "a graph with variants": Case("Fjallraven Kanken 16L", ("899.00", "49.00", "SEK", "in-stock"), one(
        "Fjällräven Kånken 16 L",
        "<h1>Fjällräven Kånken 16 L</h1>" + ld({"@graph": [
            {"@type": "OfferShippingDetails", "@id": "#post", "shippingRate": {"value": 49, "currency": "SEK"}},
            {"@type": "ProductGroup", "name": "Kånken 16 L", "brand": {"name": "Fjällräven"}, "hasVariant": [
                {"@type": "Product", "name": colour, "offers": {"price": price, "priceCurrency": "SEK",
                 "availability": stock, "shippingDetails": {"@id": "#post"}}}
                for colour, price, stock in (("Ochre", 799, "OutOfStock"), ("Navy", 899, "InStock"), ("Red", 949, "InStock"))
            ]},
        ]}),
    )),
    "a bookshop, by ISBN": Case("0-306-40615-2", ("31.00", "2.80", "GBP", "in-stock"), searched(
        '<div><h3><a href="/p/1">Error-Correction Coding</a></h3><p>Paperback</p><p>£31.00</p></div>',
        """<h1>Error-Correction Coding</h1><p class="price">£31.00 <small>+ £2.80 P&amp;P</small></p><p>3 in stock</p>
        <table><tr><th>ISBN-13<td>978-0-306-40615-7</table>""",
    )),
    "cents raised": Case("Logitech MX Master 3S", ("89.99", None, "USD", "in-stock"), searched(
        """<div><a href="/p/2">Logitech MX Master 3 Mouse</a> $59.99</div><div><a href="/p/3">Hard Case Compatible with
        Logitech MX Master 3S</a> $12.99</div><div><a href="/p/1">Logitech MX Master 3S - Wireless Performance Mouse, Ergo,
        8K DPI, Quiet Clicks, USB-C, Graphite</a> $89.99</div>""",
        """<h1>Logitech MX Master 3S - Wireless Performance Mouse, Ergo, 8K DPI, Quiet Clicks, USB-C, Graphite</h1>
        <div><span class="a-price"><span>$</span><span class="whole">89</span><span class="fraction">99</span></span>
        <p>or 4 interest-free payments of $22.50</p><p>Add a 2-year protection plan for $9.99</p><p>In Stock</p></div>""",
    )),
    "Swiss": Case("Jura E8", ("1299.00", "0.00", "CHF", "in-stock"), one(
        "JURA E8 Kaffeevollautomat",
        """<h1>JURA E8 Kaffeevollautomat</h1><div><span>statt CHF 1'499.–</span> <strong>CHF 1'299.–</strong></div>
        <div>Gratis Lieferung</div><div>Sofort lieferbar</div>""",
    )),
    "French, with instalments": Case("Moulinex Cookeo", ("1249.90", None, "EUR", "out-of-stock"), one(
        "Multicuiseur Moulinex Cookeo 6 L",
        """<h1>Multicuiseur Moulinex Cookeo 6 L</h1><div><p>ou 4x 312,48 €</p><p>1 249<sup>€90</sup></p>
        <p>dont 0,50 € d'éco-part.</p><p>Livraison offerte dès 1 500 €</p><p>Rupture de stock</p></div>""",
    )),
    "Japanese": Case("Zojirushi NS-ZCC10", ("24800", None, "JPY", "in-stock"), one(
        "Zojirushi 炊飯器 NS-ZCC10", "<h1>Zojirushi 炊飯器 NS-ZCC10</h1><p>価格：24,800円（税込）</p><p>在庫あり</p>"
    )),
    "a search that jumps to the product": Case("Lodge L8SK3", ("19.90", None, "USD", "preorder"), searched(
        (302, "/p/1"),
        """<h1>Lodge L8SK3 10.25 Inch Cast Iron Skillet</h1><script type="application/ld+json">{"name": "broken",}}</script>
        <div class="product-price">$19.90</div><button>Pre-order</button>""",
    )),
    "a price list": Case("Hario V60 02", ("7.50", None, "GBP", "in-stock"), {
        "/": '<center><h1>Beans</h1><a href="list.htm">Price list</a></center>',
        "/list.htm": """<h2>Equipment</h2><table><tr><td>Hario V60 02 filter papers<td>£4.00<td>In stock
            <tr><td>Hario V60 01 dripper<td>£6.00<td>Sold out<tr><td>Hario V60 02 dripper<td>£7.50<td>In stock</table>""",
    }),
    "only as a related product": Case("Nintendo Switch OLED", ("not-found",), searched(
        '<div><a href="/p/1">Nintendo Switch Lite</a> $199</div>',
        '<h1>Nintendo Switch Lite</h1><p>$199</p><div class="related"><b>Nintendo Switch OLED</b> $349</div>',
    )),
    "a carousel before the price": Case("Kindle Paperwhite", ("149.99", "4.99", "USD", "in-stock"), searched(
        """<div><a href="/p/2">Kindle Paperwhite Signature Edition</a> $129.99</div>
        <div><a href="/p/3">Kindle Paperwhite Fabric Cover</a> $29.99</div>
        <div><a href="/p/1">Kindle Paperwhite (16 GB) – 7" glare-free display, weeks of battery life</a> $149.99</div>""",
        """<div id="top">Basket: $0.00</div><h1>Kindle Paperwhite (16 GB) – 7" glare-free display, weeks of battery life</h1>
        <div class="c1"><div><a href="/p/3"><img alt="Cover"></a><span class="price">$29.99</span></div></div>
        <div class="c2"><span class="x1">$149.99</span><div>Delivery</div><div>$4.99</div><div>Only 3 left</div></div>""",
    )),
    "related products in microdata": Case("Weber Q1200", ("259.00", None, "CAD", "in-stock"), one(
        "Weber Q 1200 Gas Grill",
        """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Weber Q 1200 Gas Grill</h1>
        <div itemprop="offers" itemscope itemtype="https://schema.org/AggregateOffer"><span itemprop="lowPrice">259</span>
        <meta itemprop="priceCurrency" content="CAD"><link itemprop="availability" href="http://schema.org/InStock"></div></div>
        <div itemscope itemtype="https://schema.org/Product"><a href="/p/2" itemprop="name">Weber Q1200 Griddle</a>
        <p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><span itemprop="price">49</span></p></div>""",
    )),
    "an unlisted accessory": Case("Dyson V15 Detect", ("599.00", None, "GBP", "unknown"), searched(
        """<div><a href="/p/2">Dyson V15 Detect Wand</a> £35.00</div>
        <div><a href="/p/1">Dyson V15 Detect Absolute Cordless Vacuum Cleaner</a> £599.00</div>""",
        "<h1>Dyson V15 Detect Absolute Cordless Vacuum Cleaner</h1><p>£499.17 ex. VAT</p><p>£599.00 inc. VAT</p>",
        **{"/p/2": "<h1>Dyson V15 Detect Wand</h1><p>£35.00</p>"},
    )),
    "on the second page of results": Case("iPhone 15 128GB", ("699.00", None, "EUR", "unknown"), {
        "/": '<form action="/zoeken"><input name="tekst" placeholder="Zoek"></form>',
        "/zoeken?tekst": """<div><a href="/a">Apple iPhone 15 Pro 128GB</a> € 999,-</div><div><a href="/b">Apple iPhone 15
            256GB</a> € 799,-</div><a href="/zoeken?p=2&tekst=iPhone+15+128GB">Volgende</a>""",
        "/zoeken?p=2": '<div><a href="/c">Apple iPhone 15 128 GB Zwart</a> € 699,-</div>',
        "/c": '<h1>Apple iPhone 15 128 GB Zwart</h1><style>.v{text-decoration:line-through}</style><p><i class="v">€ 849,-</i> <i>€ 699,-</i>',
    }),
    "a single-page app": Case("Sonos Era 100", ("needs-javascript",), {
        "/": '<title>Shop</title><div id="root"></div><script src="/main.js"></script>'
    }),
    "a price that a script fills in": Case("Sonos Era 100", ("needs-javascript",), one(
        "Sonos Era 100", '<h1>Sonos Era 100</h1><span id="price"></span><script src="/price.js"></script>'
    )),
    "a challenge with status 200": Case("Sonos Era 100", ("blocked",), {
        "/": "<title>Robot Check</title><p>Enter the characters you see below. We need to make sure you're not a robot."
    }),
    "closed by robots.txt": Case("Sonos Era 100", ("blocked",), {"/robots.txt": "User-agent: *\nDisallow: /", "/": "Hi"}),
}  # fmt: skip

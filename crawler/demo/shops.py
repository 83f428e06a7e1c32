"""Three made-up shops for `webhunter demo`, with the search and markup of Shopify, WooCommerce and Magento.

A shop is a function from a request's path and query to a status and a page.
"""

import json
from collections.abc import Callable
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

QUERY = "Aurora K2 kettle"
Storefront = Callable[[str], tuple[int, str]]
_NOT_FOUND = (404, "<h1>Page not found</h1>")


class Item(NamedTuple):
    name: str
    price: str
    was: str = ""
    in_stock: bool = True
    shipping: str = ""

    @property
    def slug(self) -> str:
        return "-".join("".join(letter if letter.isalnum() else " " for letter in self.name.lower()).split())

    @property
    def availability(self) -> str:
        return f"https://schema.org/{'InStock' if self.in_stock else 'OutOfStock'}"


def beside(kettle: Item) -> list[Item]:
    """The kettle, after the things that could be mistaken for it."""
    return [
        Item("Limescale Filter for Aurora K2 Kettle", "6.50"),
        Item("Aurora K2 Kettle Replacement Lid", "9.00"),
        Item("Aurora K2 Pro Kettle", "89.00"),
        Item("Aurora K3 Kettle", "39.00"),
        kettle,
        Item("Aurora T4 Toaster", "35.00"),
    ]


def matching(items: list[Item], target: str, field: str) -> list[Item]:
    words = parse_qs(urlsplit(target).query).get(field, [""])[0].lower().split()
    return [item for item in items if any(word in item.name.lower() for word in words)]


def document(title: str, header: str, main: str, head: str = "", language: str = "en") -> tuple[int, str]:
    return 200, (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f"{head}</head><body><header>{header}</header><main>{main}</main><footer>"
        '<form action="/contact" method="post"><input type="email" name="email"><button>Subscribe</button></form>'
        "</footer></body></html>"
    )


def json_ld(item: Item, offer: dict[str, object], currency: str) -> str:
    offer = {"@type": "Offer", "priceCurrency": currency, "availability": item.availability, **offer}
    if item.shipping:
        rate = {"@type": "MonetaryAmount", "value": item.shipping, "currency": currency}
        offer["shippingDetails"] = {"@type": "OfferShippingDetails", "shippingRate": rate}
    product = {"@context": "https://schema.org", "@type": "Product", "name": item.name, "offers": [offer]}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def shopify(items: list[Item]) -> Storefront:
    header = (
        '<p class="announcement-bar">Free shipping on orders over $75</p><a href="/cart">Cart</a>'
        '<form action="/search" method="get" role="search"><input type="search" name="q">'
        '<input type="hidden" name="options[prefix]" value="last"></form>'
    )

    def price(item: Item) -> str:
        return (
            f'<div class="price{" price--sold-out" * (not item.in_stock)}"><div class="price__sale">'
            + f'<s class="price-item price-item--regular">${item.was}</s> ' * bool(item.was)
            + f'<span class="price-item price-item--sale">${item.price} USD</span></div>'
            '<span class="badge price__badge-sold-out">Sold out</span></div>'
        )

    def grid(shown: list[Item]) -> str:
        cards = (f'<li class="card"><h3><a href="/products/{i.slug}">{i.name}</a></h3>{price(i)}</li>' for i in shown)
        return f"<ul>{''.join(cards)}</ul>" if shown else "<p>No results found.</p>"

    def answer(target: str) -> tuple[int, str]:
        path = urlsplit(target).path
        if path == "/":
            return document("Harbour Home", header, f"<h2>Featured</h2>{grid(items[-1:])}")
        if path == "/search":
            return document("Search", header, f"<h1>Search results</h1>{grid(matching(items, target, 'q'))}")
        for item in items:
            if path == f"/products/{item.slug}":
                main = (
                    f"<section><h1>{item.name}</h1>{price(item)}</section><h2>You may also like</h2>{grid(items[:2])}"
                )
                return document(item.name, header, main, json_ld(item, {"price": item.price}, "USD"))
        return _NOT_FOUND

    return answer


def woocommerce(items: list[Item]) -> Storefront:
    header = (
        '<form role="search" method="get" class="woocommerce-product-search" action="/">'
        '<input type="search" name="s"><input type="hidden" name="post_type" value="product"></form>'
    )

    def price(item: Item) -> str:
        amount = (
            '<span class="amount"><bdi><span class="woocommerce-Price-currencySymbol">$</span>{}</bdi></span>'.format
        )
        return f"<del>{amount(item.was)}</del> <ins>{amount(item.price)}</ins>" if item.was else amount(item.price)

    def loop(shown: list[Item]) -> str:
        cards = (
            f'<li class="product"><a href="/product/{item.slug}/"><h2>{item.name}</h2><span class="price">{price(item)}'
            f'</span></a><a href="?add-to-cart={number}" aria-label="{item.name}">Add to cart</a></li>'
            for number, item in enumerate(shown)
        )
        return f'<ul class="products">{"".join(cards)}</ul>' if shown else "<p>No products were found.</p>"

    def answer(target: str) -> tuple[int, str]:
        path = urlsplit(target).path
        if path == "/":
            return document("The Tea Shed", header, loop(matching(items, target, "s") if "?" in target else items[-1:]))
        for item in items:
            if path == f"/product/{item.slug}/":
                listed = [{"price": item.was, "priceType": "https://schema.org/ListPrice"}] * bool(item.was)
                data = json_ld(item, {"priceSpecification": [*listed, {"price": item.price}]}, "USD")
                summary = f'<div class="summary"><h1>{item.name}</h1><p class="price">{price(item)}</p></div>'
                return document(
                    item.name, header, f'{summary}<section class="related">{loop(items[:2])}</section>', data
                )
        return _NOT_FOUND

    return answer


def magento(items: list[Item]) -> Storefront:
    header = '<form id="search_mini_form" action="/catalogsearch/result/" method="get"><input name="q"></form>'

    def price(item: Item) -> str:
        old = f'<span class="old-price">Regular Price <span class="price">${item.was}</span></span>' * bool(item.was)
        return f'<span class="special-price"><span data-price-type="finalPrice">${item.price}</span></span> {old}'

    def grid(shown: list[Item]) -> str:
        cards = (f'<li><a class="product-item-link" href="/{i.slug}.html">{i.name}</a> {price(i)}</li>' for i in shown)
        return f"<ol>{''.join(cards)}</ol>" if shown else "<p>Your search returned no results.</p>"

    def answer(target: str) -> tuple[int, str]:
        path = urlsplit(target).path
        if path in ("/", "/catalogsearch/result/"):
            return document("Kitchen Depot", header, grid(items[-1:] if path == "/" else matching(items, target, "q")))
        for item in items:
            if path == f"/{item.slug}.html":
                main = (
                    f'<div itemscope itemtype="http://schema.org/Product"><h1><span itemprop="name">{item.name}</span>'
                    f'</h1><div itemprop="offers" itemscope itemtype="http://schema.org/Offer">{price(item)}'
                    f'<meta itemprop="price" content="{item.price}"><meta itemprop="priceCurrency" content="USD"></div>'
                    f'<div class="stock">{"In stock" if item.in_stock else "Out of stock"}</div></div>'
                    f'<div class="block upsell">{grid(items[:2])}</div>'
                )
                return document(item.name, header, main)
        return _NOT_FOUND

    return answer


SHOPS: dict[str, Storefront] = {
    "Harbour Home": shopify(beside(Item("Aurora K2 Electric Kettle", "54.00", was="69.00", shipping="0"))),
    "The Tea Shed": woocommerce(beside(Item("Aurora K2 Kettle, 1.7 L", "49.50", was="59.00", shipping="6.95"))),
    "Kitchen Depot": magento(beside(Item("Aurora K2 Kettle (Steel)", "44.99", was="64.99", in_stock=False))),
}

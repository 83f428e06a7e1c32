"""Products as pages describe them to machines: schema.org in JSON-LD, microdata or RDFa, and OpenGraph."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any

import lxml.html
from extruct.jsonld import JsonLdExtractor
from extruct.w3cmicrodata import MicrodataExtractor

from crawler.jobs.shop.matching import MAX_NAME, gtin_of
from crawler.jobs.shop.money import currency_code, read_amount, stated_amount
from crawler.jobs.shop.records import Availability
from crawler.web.page import Page, plain

Node = dict[str, Any]
MAX_ITEMS = 500
_MAX_DEPTH = 12
_MAX_ATTRIBUTES = 5000
_GTINS = ("gtin", "gtin8", "gtin12", "gtin13", "gtin14", "isbn", "productID")
_PRODUCTS = {"Product", "Book", "IndividualProduct"}
_ELSEWHERE = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "review", "addOn")
_NOT_THE_PRICE = re.compile("List|Strikethrough|MSRP|SRP|Invoice|MinimumAdvertised|Installment|Subscription|Downpay")
_AVAILABILITY: dict[str, Availability] = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "availablefororder"), "in-stock"),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "oos", "reserved"), "out-of-stock"),
    **dict.fromkeys(("preorder", "presale"), "preorder"),
    **dict.fromkeys(("backorder", "madetoorder"), "backorder"),
}


@dataclass(slots=True)
class Described:
    """One offer of one product."""

    name: str
    source: str
    price: Decimal | None = None
    currency: str = ""
    shipping: Decimal | None = None
    ships: bool = False
    """Whether anything is said of shipping, even if it gives no one rate."""
    availability: Availability = "unknown"
    used: bool = False
    url: str = ""
    brand: str = ""
    gtins: list[str] = field(default_factory=list)
    skus: list[str] = field(default_factory=list)
    in_list: bool = False
    family: str = ""
    """The name that its variants share."""


def described_products(page: Page, country: str | None) -> list[Described]:
    """The most trusted source first. The page's own tree has lost its scripts, so this parses its own."""
    if not re.search(r"(?i)ld\+json|itemscope|typeof=|price:amount", page.markup):
        return []
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.document_fromstring(page.markup.encode(errors="replace"), parser)
    open_graph = list(_open_graph(root))
    sources = {"json-ld": _json_ld(root), "microdata": _microdata(root), "rdfa": _rdfa(root)}
    found = (each for source, items in sources.items() for each in _Graph(items, source, country).products())
    return [*islice(found, MAX_ITEMS), *open_graph]


def _json_ld(root: Any) -> list[Any]:
    items = []
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            script.set("type", "application/ld+json")
            script.text = re.sub(r"(?:/\*\s?)?(?:<!\[CDATA\[|\]\]>)(?:\s?\*/)?", "", script.text or "")
            with suppress(ValueError, RecursionError, IndexError):
                items += JsonLdExtractor().extract_items(script)
    return items


def _microdata(root: Any) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if 0 < root.xpath("count(//@itemscope) + count(//@itemprop)") <= _MAX_ATTRIBUTES:
            return list(MicrodataExtractor().extract_items(root, ""))
    return []


def _rdfa(root: Any) -> list[Any]:
    """RDFa as shops write it is microdata under other names. A full RDFa parser takes many times as long."""
    if not root.xpath("boolean(//@typeof)"):
        return []
    for element in root.iter("*"):
        attributes = element.attrib
        for name in ("itemscope", "itemprop", "itemref"):
            attributes.pop(name, None)
        if "typeof" in attributes:
            attributes.update({"itemscope": "", "itemtype": attributes["typeof"]})
        if link := attributes.get("property") or attributes.get("rel"):
            typed = [] if "typeof" in attributes else [child for child in element if child.get("typeof")]
            for holder in typed or [element]:
                holder.set("lent" if typed else "itemprop", link)
            if "resource" in attributes and "content" not in attributes:
                attributes["content"] = attributes["resource"]
        elif "lent" in attributes:
            attributes["itemprop"] = attributes["lent"]
    return _microdata(root)


def _open_graph(root: Any) -> Iterator[Described]:
    tags: Node = {}
    for meta in root.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").lower()
        if name.startswith(("og:", "product:")):
            tags.setdefault(name.partition(":")[2], meta.get("content", ""))
    kind = "sale_price" if stated_amount(tags.get("sale_price:amount", "")) else "price"
    currency = currency_code(tags.get(f"{kind}:currency") or tags.get("price:currency", ""))
    if price := stated_amount(tags.get(f"{kind}:amount", ""), currency):
        yield Described(
            _text(tags.get("title")),
            "opengraph",
            price,
            currency,
            stated_amount(tags.get("shipping_cost:amount", ""), currency),
            availability=_availability(tags.get("availability")),
            used=tags.get("condition", "").lower() in ("used", "refurbished"),
            brand=_text(tags.get("brand")),
            gtins=[gtin for name in ("ean", "upc", "isbn", "gtin") if (gtin := gtin_of(tags.get(name, "")))],
            skus=[tags[name] for name in ("retailer_item_id", "mfr_part_no") if name in tags],
        )


class _Graph:
    def __init__(self, items: list[Any], source: str, country: str | None) -> None:
        self._source, self._country = source, country
        self._by_id: dict[str, Node] = {}
        self._roots = self._simplified(items, 0)

    def products(self) -> Iterator[Described]:
        return self._within(self._roots, in_list=False)

    def _simplified(self, value: Any, depth: int) -> Any:
        """One shape for all three syntaxes: plain dictionaries whose keys have no vocabulary prefix."""
        if depth > _MAX_DEPTH:
            return None
        if isinstance(value, list):
            return [self._simplified(each, depth + 1) for each in value[:MAX_ITEMS]]
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("properties"), dict):
            value = {"@type": value.get("type"), **value["properties"]}
        node = {_last_part(key): self._simplified(each, depth + 1) for key, each in value.items()}
        if isinstance(node.get("@id"), str) and len(node) > 2:
            self._by_id.setdefault(node["@id"], node)
        return node.get("@value", node)

    def _nodes(self, value: Any) -> list[Node]:
        nodes = [each for each in _listed(value) if isinstance(each, dict)]
        return [self._by_id.get(str(node.get("@id")), node) if len(node) <= 2 else node for node in nodes]

    def _within(self, value: Any, in_list: bool) -> Iterator[Described]:
        for node in _listed(value):
            if not isinstance(node, dict):
                continue
            kinds = {_last_part(kind) for kind in _listed(node.get("@type"))}
            if variants := self._nodes(node.get("hasVariant") or node.get("workExample")):
                shared = {key: node[key] for key in ("name", "brand", "url", "offers") if key in node}
                for variant in variants:
                    name = _variant_name(_text(node.get("name")), _text(variant.get("name")))
                    yield from self._offers(shared | variant | {"name": name, "@family": node.get("name")}, in_list)
            elif (
                "offers" in node
                or kinds & _PRODUCTS
                or (in_list and {"name", "url"} <= node.keys() and "item" not in node)
            ):
                yield from self._offers(node, in_list)
            elif "Offer" in kinds and (offered := self._nodes(node.get("itemOffered"))):
                yield from self._offers(offered[0] | {"offers": node}, in_list)
            else:
                for key, inner in node.items():
                    if key not in _ELSEWHERE:
                        yield from self._within(inner, in_list or key == "itemListElement")

    def _offers(self, product: Node, in_list: bool) -> Iterator[Described]:
        outer = self._nodes(product.get("offers"))
        offers = [
            {"priceCurrency": offer.get("priceCurrency")} | inner
            for offer in outer
            for inner in self._nodes(offer.get("offers")) or [offer]
        ]
        # Many shops let the date of their only offer lapse.
        offers = [each for each in offers if self._applies(each) and not _has_lapsed(each)] or offers
        brand = next((node.get("name") for node in self._nodes(product.get("brand"))), product.get("brand"))
        for offer in offers or [product]:
            price, currency = self._price(offer)
            offered = next(iter(self._nodes(offer.get("itemOffered"))), {})
            holders = (offer, offered, product)
            name = _text(product.get("name"))
            if len(offers) > 1:
                name = _variant_name(name, _text(offer.get("name") or offered.get("name")))
            yield Described(
                name,
                self._source,
                price,
                currency,
                self._shipping(offer, currency),
                "shippingDetails" in offer,
                _availability(offer.get("availability")),
                bool(re.search("Used|Refurb|Damaged", _text(offer.get("itemCondition", product.get("itemCondition"))))),
                _text(offer.get("url") or product.get("url"), 2000),
                _text(brand),
                next(filter(None, map(_gtins, holders)), []),
                [code for holder in holders for key in ("sku", "mpn") if (code := _text(holder.get(key)))],
                in_list,
                _text(product.get("@family") or product.get("name")),
            )

    def _price(self, offer: Node) -> tuple[Decimal | None, str]:
        specifications = list(filter(self._applies, self._nodes(offer.get("priceSpecification"))))
        taxed = [each for each in specifications if _text(each.get("valueAddedTaxIncluded")).lower() != "false"]
        named = (currency_code(_text(each.get("priceCurrency"))) for each in (offer, *specifications))
        currency = next(filter(None, named), "")
        for group in ([offer], taxed, specifications):
            stated = [value for each in group for value in _listed(each.get("price", each.get("lowPrice")))]
            if prices := [price for value in stated if (price := stated_amount(_scalar(value), currency))]:
                written = read_amount(_text(stated))
                return min(prices), currency or (written.currency if written else "")
        return None, currency

    def _applies(self, specification: Node) -> bool:
        """Whether anyone who buys one today pays this."""
        least = next((each.get("minValue") for each in self._nodes(specification.get("eligibleQuantity"))), None)
        today = date.today().isoformat()
        return not (
            _NOT_THE_PRICE.search(_text(specification.get("priceType")))
            or "Delivery" in _text(specification.get("@type"))
            or specification.keys() & {"validForMemberTier", "referenceQuantity", "billingDuration"}
            or (stated_amount(least) or 0) > 1
            or _text(specification.get("validFrom"))[:10] > today
        )

    def _shipping(self, offer: Node, currency: str) -> Decimal | None:
        """The cheapest way to the buyer's country. With no country given, all destinations must agree."""
        cheapest: dict[str, Decimal] = {}
        for details in self._nodes(offer.get("shippingDetails"))[:50]:
            rate = next(iter(self._nodes(details.get("shippingRate"))), {"value": details.get("shippingRate")})
            amount = stated_amount(_scalar(rate.get("value", rate.get("maxValue", rate.get("price")))), currency)
            foreign = currency_code(_text(rate.get("currency"))) not in ("", currency)
            if amount is None or _text(details.get("doesNotShip")).lower() == "true" or (foreign and amount):
                continue
            regions = self._nodes(details.get("shippingDestination"))
            for place in [_text(each) for region in regions for each in _listed(region.get("addressCountry"))] or [""]:
                cheapest[place.upper()] = min(amount, cheapest.get(place.upper(), amount))
        if self._country:
            return cheapest.get(self._country, cheapest.get(""))
        rates = set(cheapest.values())
        return rates.pop() if len(rates) == 1 else None


def _has_lapsed(offer: Node) -> bool:
    return "" < _text(offer.get("priceValidUntil"))[:10] < date.today().isoformat()


def _variant_name(product: str, variant: str) -> str:
    if variant.lower() in product.lower() or variant == "Default Title":
        return product
    return variant if product.lower() in variant.lower() else f"{product} - {variant}"


def _gtins(node: Node) -> list[str]:
    return [gtin for key in _GTINS for value in _listed(node.get(key)) if (gtin := gtin_of(_text(value)))]


def _availability(value: Any) -> Availability:
    return _AVAILABILITY.get(re.sub("[^a-z]", "", _last_part(_text(value)).lower()), "unknown")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _scalar(value: Any) -> Any:
    first = next(iter(_listed(value)), "")
    return first.get("name", first.get("@id", "")) if isinstance(first, dict) else first


def _text(value: Any, length: int = MAX_NAME) -> str:
    scalar = _scalar(value)
    text = "" if scalar is None else plain(html.unescape(str(scalar)[:length]))
    return text.encode(errors="replace").decode()


def _last_part(name: Any) -> str:
    return re.split("[/:#]", str(name).rstrip("/"))[-1]

"""Reads the wanted product's price from one page: by recipe, from structured data, or as a reader would."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from lxml import etree
from lxml.etree import _Element as Element
from parsel import Selector
from rapidfuzz.fuzz import token_set_ratio

from crawler.jobs.shop import phrases
from crawler.jobs.shop.matching import MAX_NAME, Wanted, folded, gtins_in, says_used
from crawler.jobs.shop.money import Money, may_be_same, read_amount, settled_currency
from crawler.jobs.shop.recipes import Recipe
from crawler.jobs.shop.records import Quote
from crawler.jobs.shop.structured import MAX_ITEMS, Described, described_products
from crawler.jobs.shop.visible import Seen, Sight, availability_in
from crawler.web.page import Page, plain, reader_text
from crawler.web.selectors import select_each, xpath_of
from crawler.web.urls import host_of, is_web, path_of, resolve

_PRICE_MARKUP = 5000
_LABELLED_GTIN = re.compile(
    r"(?i)\b(?:isbn(?:-?1[03])?|ean(?:-?13)?|gtin(?:-?1[234])?|upc|barcode)\W{0,4}(\d[\dX -]{7,19})"
)
_LABELLED_SKU = re.compile(
    r"(?i)\b(?:sku|mpn|model|r[eé]f(?:[eé]rence)?|(?:item|part|product|cat|art)\.?[ -]?(?:code|no|nr|number|#)"
    r"|artikelnummer)(?![a-z])\W{0,4}(\w[\w./-]{2,40})"
)


class Quoter:
    def __init__(self, page: Page, wanted: Wanted, country: str | None, recipe: Recipe | None) -> None:
        self.page, self.wanted, self.sight = page, wanted, Sight(page)
        self._recipe = recipe
        self.described = described_products(page, country)
        self._heading = self._find_heading()
        self._title = "" if self._heading is None else self.sight.name_in(self._heading)[:MAX_NAME]
        self._seen = None if self._heading is None else self.sight.product(self._heading)
        language = page.root.get("lang", "").lower().replace("_", "-").split("-")
        self._places = [host_of(page.url).rpartition(".")[2], *reversed(language)]
        self._own = [each for each in self.described if self._is_own(each)]

    @property
    def names_the_product(self) -> bool:
        return any(self._fit(each) is not None for each in self._own or [self._as_shown()])

    @property
    def is_a_product(self) -> bool:
        return bool(self._own or (self._seen and self._seen.price))

    @property
    def is_sold_out(self) -> bool:
        stated = (each.availability for each in (*self._own, self._as_shown()) if each.availability != "unknown")
        return next(stated, None) == "out-of-stock"

    def own_quotes(self, is_results: bool) -> list[Quote]:
        """For the product that the page is about. The heading of a page of results may only echo the query."""
        if self._recipe and self._recipe.price and (made := list(self._by_recipe(self._recipe, is_results))):
            return self._quotes(made)
        priced = [each for each in self._own if each.price and (not is_results or _is_particular(each))]
        if priced:
            chosen = [each for each in priced if each.source == priced[0].source]
            quotes = self._quotes([self._completed(each, alone=len(chosen) == 1) for each in chosen])
            return self._in_one_currency(quotes)
        shown = self._as_shown()
        if is_article(self.page.url) or (is_results and not _is_particular(shown)):
            return []
        return self._quotes([self._completed(shown, alone=True)])

    def listed_quotes(self) -> list[Quote]:
        """For products that the page describes among others."""
        return self._quotes([each for each in self.described if not self._is_own(each)])

    def listed_names(self) -> Iterator[tuple[str, str, int]]:
        """The URL, name and fit of each that is described without a price."""
        for each in self.described:
            url = resolve(self.page.base, each.url) if each.url and each.in_list and not each.price else None
            if url and is_web(url) and (fit := self._fit(each)) is not None:
                yield url, each.name, fit

    def card_quote(self, element: Element, name: str, url: str) -> Quote | None:
        card = self.sight.card(element)
        return next(iter(self._quotes([_described(name, card, url)])), None) if card else None

    def rows(self) -> Iterator[Quote]:
        """From a price list, whose products have no pages of their own."""
        cells = self.page.root.iter("td", "th", "li", "dt", "h2", "h3", "h4", "b", "strong", "p", "span", "div")
        for cell in islice(cells, 5000) if self.sight.amounts else ():
            name = self.sight.name_in(cell)
            if 0 < len(name) < 100 and self.wanted.fit(name) is not None and not self.sight.is_aside(cell):
                linked = next(cell.iter("a"), None) is not None or next(cell.iterancestors("a"), None) is not None
                if (
                    not linked
                    and self.sight.heads_a_row(cell)
                    and (quote := self.card_quote(cell, name, self.page.url))
                ):
                    yield quote

    def _in_one_currency(self, quotes: list[Quote]) -> list[Quote]:
        """Amounts in different currencies cannot be compared. The one that the page shows is kept, else the first."""
        shown = settled_currency(self._seen.price.currency, self._places) if self._seen and self._seen.price else ""
        stated = [each.currency for each in quotes if each.currency]
        kept = shown if shown in stated else next(iter(stated), "")
        return [each for each in quotes if each.currency in ("", kept)]

    def _find_heading(self) -> Element | None:
        """The element that names the page's subject. Some shops give their own name the `h1`."""
        root, title = self.page.root, folded(self.page.title)
        shown = [each for each in islice(root.iter("h1"), 20) if self.sight.text_of(each)]
        plain_ones = [each for each in shown if next(each.iter("a"), None) is None and not _in_banner(each)]
        for heading in plain_ones or shown:
            if self.wanted.share(self.sight.text_of(heading)) >= 0.5:
                return heading
        subject = re.split(" [-|–] ", self.page.title)[0]
        lesser = (each for each in root.iter("h2", "h3", "b", "strong", "font", "div", "span", "td") if not len(each))
        for element in islice(lesser, 3000):
            text = folded(self.sight.text_of(element))
            in_title = len(text) > 5 and text in title and next(element.iterancestors("a", "nav"), None) is None
            is_subject = in_title and self.wanted.share(text) >= max(self.wanted.share(title), 0.5)
            if is_subject and not self.sight.is_aside(element) and not self.wanted.is_other(subject):
                return element
        second = next((each for each in root.iter("h2") if self.sight.text_of(each)), None)
        if second is not None and self._is_subject(second) and not any(map(self._is_near_miss, shown)):
            return second
        return next(iter(plain_ones or shown or [each for each in root.iter("h2") if self.sight.text_of(each)]), None)

    def _is_subject(self, heading: Element) -> bool:
        linked = heading.xpath("ancestor::a | .//a")
        first = not any(
            each.meaning == "price" and each.end <= self.sight.spans[heading][0] for each in self.sight.amounts
        )
        named = self.wanted.fit(self.sight.name_in(heading)) is not None
        return named and first and not linked and not self.sight.is_aside(heading)

    def _is_near_miss(self, heading: Element) -> bool:
        return self.wanted.is_other(self.sight.text_of(heading))

    def _is_own(self, product: Described) -> bool:
        if product.in_list:
            return False
        if product.source == "opengraph":
            return True
        url = resolve(self.page.url, product.url) if product.url else None
        # An address on another host is the shop's public one, and says nothing of which page this is.
        url = url if url and is_web(url) and host_of(url) == host_of(self.page.url) else None
        names = {each.family for each in self.described if each.source == product.source and not each.in_list}
        if url and self._is_here(url):
            return True
        alike = token_set_ratio(folded(product.family), folded(self._title or self.page.title)) >= 90
        shown = self._seen and self._seen.price
        same_price = not (self._seen and shown) or product.price in (None, shown.amount, *self._seen.former)
        same_kind = self.wanted.is_other(product.family) == self.wanted.is_other(self._title)
        agrees = not self._title or (same_kind and (alike or same_price))
        return agrees and (len(names) == 1) + alike + (not url) >= 2

    def _is_here(self, url: str) -> bool:
        canonical = (link.get("href", "") for link in self.page.root.iterfind("head/link[@rel='canonical']"))
        here = [self.page.url, *filter(None, (resolve(self.page.url, href) for href in canonical))]
        # A script such as product.php shows many products; any other path shows one, whatever its query.
        by_query = re.search(r"(?:\.(?:php|aspx?|cgi|jsp)|^/)$", path_of(url))
        return any(url == each if by_query else path_of(url) == path_of(each) for each in here if is_web(each))

    def _as_shown(self) -> Described:
        shown = _described(self._title, self._seen, "") if self._seen else Described("", "page")
        if self._heading is not None:
            start = self.sight.spans[self._heading][0]
            shown.brand = self.wanted.maker_in(self._title, self.sight.text[max(start - 40, 0) : start + 200])
        for each in self._own:
            shown.gtins, shown.skus = each.gtins or shown.gtins, [*shown.skus, *each.skus]
            shown.brand = each.brand or shown.brand
        return shown

    def _completed(self, product: Described, alone: bool) -> Described:
        """Fills the gaps in one source from the others."""
        shown = self._as_shown()
        if not product.name or (product.source == "opengraph" and self._title):
            product.name = self._title
        elif alone and self._fit(product) is None and not self.wanted.is_other(product.name):
            product.name = self._title if self.wanted.fit(self._title) is not None else product.name
        for other in (*self._own, shown):
            product.currency, product.brand = product.currency or other.currency, product.brand or other.brand
            if product.shipping is None and not product.ships and may_be_same(product.currency, other.currency):
                product.shipping, product.ships = other.shipping, other.ships
            if alone:
                product.gtins, product.skus = product.gtins or other.gtins, [*product.skus, *other.skus]
                product.availability = other.availability if product.availability == "unknown" else product.availability
        if product.price and shown.price and may_be_same(product.currency, shown.currency):
            on_page = any(each.money.amount == product.price for each in self.sight.amounts)
            product.price = shown.price if _is_misscaled(product.price, shown.price) and not on_page else product.price
        # Structured data may lag behind a sale.
        if alone and self._seen and product.price in self._seen.former and shown.price and product.price:
            product.price = min(product.price, shown.price)
        return product

    def _fit(self, product: Described) -> int | None:
        return self.wanted.fit(product.name, product.brand, product.gtins, product.skus)

    def _quotes(self, products: list[Described]) -> list[Quote]:
        quotes = []
        for each in products:
            if each.price and (fit := self._fit(each)) is not None:
                url = resolve(self.page.base, each.url) if each.url else None
                own = any(each is other for other in self._own)
                usable = (
                    url and is_web(url) and host_of(url) == host_of(self.page.url) and (not own or self._is_here(url))
                )
                currency = self._recipe.currency.upper() if self._recipe else ""
                beside = (amount.money.currency for amount in self.sight.amounts if amount.money.amount == each.price)
                currency = currency or settled_currency(each.currency or next(beside, ""), self._places)
                quote = Quote(url if url and usable else self.page.url, each.name, each.price, currency, each.source)
                quote.shipping, quote.availability, quote.fit = each.shipping, each.availability, fit
                quote.used = each.used or says_used(each.name)
                quotes.append(quote)
        return quotes

    def _by_recipe(self, recipe: Recipe, is_results: bool) -> Iterator[Described]:
        whole = Selector(text=self.page.markup, type="html")
        items = _select(whole, recipe.item)[:MAX_ITEMS]
        for item in items or [whole] * (not is_results):
            name, shipping, stock = (
                _selected(item, each) for each in (recipe.name, recipe.shipping, recipe.availability)
            )
            link = next(iter(self.recipe_links(item, recipe.link or "a")), None) if items else None
            if money := self._selected_price(item, recipe.price):
                name = name or (link[1] if link else self._title)
                product = Described(name, "recipe", *money, url=link[0] if link else "")
                product.shipping, product.availability = _shipping_in(shipping), availability_in(stock)
                yield product if items else self._completed(product, alone=True)

    def _selected_price(self, item: Selector, selector: str) -> Money | None:
        """The selected element may hold the former price too."""
        for found in _select(item, selector)[:1]:
            if isinstance(found.root, etree._Element) and len(found.root):
                amounts = Sight(Page(self.page.url, found.get()[:_PRICE_MARKUP])).amounts
                if prices := [each for each in amounts if each.meaning == "price"]:
                    return max(prices, key=lambda each: each.weight).money
        return read_amount(_selected(item, selector))

    def recipe_links(self, within: Selector, selector: str) -> Iterator[tuple[str, str]]:
        """Each URL with its text."""
        for found in _select(within, selector)[:MAX_ITEMS]:
            is_element = isinstance(found.root, etree._Element)
            href = found.xpath("descendant-or-self::*/@href").get() if is_element else found.get()
            if href and (url := resolve(self.page.base, href)) and is_web(url):
                yield url, reader_text(found.root)[:MAX_NAME] if is_element else ""


def is_article(url: str) -> bool:
    """Its prices are told of, not asked."""
    return bool(re.search(r"/(?:blogs?|news|reviews?|magazine?|forums?)/(?!.*\b(?:products?|shop)/)", path_of(url)))


def _is_particular(product: Described) -> bool:
    """A page of results may describe itself as a product, named for the query and priced as its cheapest item."""
    return bool(product.gtins or product.skus) or product.availability != "unknown"


def _is_misscaled(stated: Decimal, shown: Decimal) -> bool:
    """Structured data may count in cents, and its `1.290` or `49.995` can be read in two ways."""
    return stated == 100 * shown or 1000 * stated == shown or abs(stated / 1000 - shown) < Decimal("0.01")


def _described(name: str, seen: Seen, url: str) -> Described:
    product = Described(name, "page", shipping=seen.shipping, availability=seen.availability, url=url)
    product.price, product.currency = seen.price or (None, "")
    product.gtins = [gtin for code in _LABELLED_GTIN.findall(seen.text) for gtin in gtins_in(code)]
    product.skus = _LABELLED_SKU.findall(seen.text)[:3]
    return product


def _select(within: Selector, selector: str) -> list[Selector]:
    if not selector or not isinstance(within.root, etree._Element):
        return []
    return select_each(within.root, [re.sub("^//", ".//", xpath_of("the recipe", selector))])[0]


def _selected(item: Selector, selector: str) -> str:
    found = _select(item, selector)[:1]
    texts = (reader_text(each.root) if isinstance(each.root, etree._Element) else plain(each.get()) for each in found)
    return next(texts, "")[:MAX_NAME]


def _shipping_in(text: str) -> Decimal | None:
    cost = read_amount(text)
    # A whole number among words, as in `ships in 2 days`, is no money.
    if cost and not (cost.currency or re.search(r"\d[.,]\d\d(?![\d.])|^\d+$", text)):
        cost = None
    if phrases.FREE.search(text):
        return None if phrases.CONDITION.search(text) or (cost and cost.amount) else Decimal("0.00")
    return cost and cost.amount


def _in_banner(heading: Element) -> bool:
    return bool(heading.xpath("ancestor::header[parent::body]"))

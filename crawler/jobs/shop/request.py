"""A price comparison as its caller asks for it, and the offers that it gives back."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, cast

import msgspec
from msgspec import Meta

from crawler.errors import UsageError
from crawler.frontier.records import FIRST, Extra, JobStatus, Offer, PageRecord, Plan, offer
from crawler.jobs.crawl import MAX_LISTED, Crawl, from_settings
from crawler.jobs.shop.matching import Wanted, gtin_of, tokens
from crawler.jobs.shop.money import Money, currency_code, settled_currency, spelled, typed_amount
from crawler.jobs.shop.recipes import Recipe, read_recipes
from crawler.jobs.shop.records import Availability, Lead, Purpose
from crawler.units import Duration, counted
from crawler.web.seeds import Seed, parse_seed
from crawler.web.urls import canonical, digest

MAX_QUERY = 200
Status = Literal["offer", "not-found", "no-price", "blocked", "needs-javascript", "failed"]
Alert = Literal["drop", "below", "restock", "lost"]
# The engine's retries wait for seconds, which would hold up the table. An errand tries again at once, and only once.
_NO_RETRIES = 100


@dataclass(frozen=True, slots=True)
class ShopOffer:
    """One shop's answer: its best offer, or why it has none."""

    store: str
    url: str
    """The product's page, or else a page to visit by hand."""
    name: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    shipping: Decimal | None = None
    """None when unknown."""
    total: Decimal | None = None
    """None when shipping is unknown."""
    availability: Availability | None = None
    used: bool = False
    status: Status = "offer"
    reason: str | None = None
    converted: Decimal | None = None
    """`least` in the currency that the user chose, if there is a rate."""
    source: str | None = None
    """Where the price was read: json-ld, microdata, rdfa, opengraph, page or recipe."""
    requests: int = 0
    alerts: tuple[Alert, ...] = ()
    previous: Decimal | None = None
    """After a drop, what it cost before."""

    @property
    def least(self) -> Decimal | None:
        """The total, or the price where shipping is unknown."""
        return self.price if self.total is None else self.total

    @property
    def store_name(self) -> str:
        return self.store.partition("://")[2].removeprefix("www.").rstrip("/")

    @property
    def cost(self) -> str:
        """In words."""
        return "" if self.least is None else spelled(self.least, self.currency) + " + shipping" * (self.total is None)

    @property
    def remarks(self) -> list[str]:
        said = {
            "drop": f"down from {spelled(self.previous or Decimal(), self.currency)}",
            "below": "below your limit",
            "restock": "back in stock",
            "lost": "no offer for several runs",
        }
        return [said[alert] for alert in self.alerts]


class Step(NamedTuple):
    """Travels with a request as its tag."""

    store: int
    purpose: Purpose
    turn: int

    @classmethod
    def of(cls, tag: str) -> Self:
        store, purpose, turn = tag.split()
        return cls(int(store), cast("Purpose", purpose), int(turn))

    def offer(self, lead: Lead, role: str) -> Offer:
        """The errand keeps track of what it has asked, so each of its requests is new to the frontier."""
        tag = f"{self.store} {self.purpose} {self.turn}"
        request = offer(lead.url, FIRST)
        request.fingerprint, request.beside = digest(tag), not lead.goes_deeper
        request.extra = Extra(role, tries=_NO_RETRIES, form=lead.form, tag=tag)
        return request


@dataclass
class Shop(Crawl[ShopOffer]):
    """Asks each shop in `seeds` for one product. docs/shop.md describes the options."""

    kind: ClassVar[str] = "shop"
    noun: ClassVar[str] = "shop"
    result_type: ClassVar[type] = ShopOffer

    query: str = ""
    seeds: Sequence[str] = field(default=(), repr=False)
    _: KW_ONLY
    gtin: str | None = None
    sku: str | None = None
    currency: str | None = None
    rates: Mapping[str, Any] = field(default_factory=dict)
    country: str | None = None
    below: Any = None
    """A number, or text such as `49,90 EUR`."""
    recipes: Any = ()
    """Paths of TOML files, or `Recipe` objects."""
    per_store: Annotated[int, Meta(ge=1, le=1000)] = 30
    patience: Duration = 10
    timeout: Duration = from_settings("timeout", 20)

    def __post_init__(self) -> None:
        given = [self.recipes] if isinstance(self.recipes, str | PurePath | Recipe) else self.recipes
        recipes = [
            r for each in given for r in (read_recipes(str(each)) if isinstance(each, str | PurePath) else [each])
        ]
        rates, below = self.rates, self.below
        self.recipes, self.rates, self.below = (), {}, None
        super().__post_init__()
        self.recipes = self._recipes = msgspec.convert(recipes, list[Recipe], from_attributes=True)
        self.query = " ".join(self.query.split())
        if not tokens(self.query) or len(self.query) > MAX_QUERY:
            raise UsageError(f"the query must name a product, in at most {MAX_QUERY} characters")
        if self.query.startswith(("http://", "https://")):
            raise UsageError("the product's name comes first, and then the shops")
        if self.gtin is not None and not gtin_of(self.gtin):
            raise UsageError(f"{self.gtin[:40]!r} is not a GTIN or an ISBN: its length or its check digit is wrong")
        if self.sku is not None and not (tokens(self.sku) and len(self.sku) <= MAX_QUERY):
            raise UsageError(f"sku must have some letters or digits, in at most {MAX_QUERY} characters")
        if self.country is not None and not re.fullmatch("[A-Za-z]{2}", self.country):
            raise UsageError(f"country must be a code of two letters, such as DE or US, not {self.country[:40]!r}")
        self.country = self.country and self.country.upper().replace("UK", "GB")
        self.currency = None if self.currency is None else _code(self.currency)
        self.rates = {_code(code): _rate(code, rate) for code, rate in rates.items()}
        if self.rates and not self.currency:
            raise UsageError("a rate needs --currency, as in --currency EUR --rate USD=0.92")
        self.below = f"{below:.2f}" if isinstance(below, float | Decimal) else None if below is None else str(below)
        if (limit := self.limit()) and self.currency and self.converted(*limit) is None:
            raise UsageError(f"below is in {limit.currency}, for which there is no rate")
        if not self.patience:
            raise UsageError("patience must be more than 0")
        if self.reserve:
            raise UsageError("shop asks all its shops at once, and takes no --reserve")

    @property
    def kept(self) -> bool:
        return True

    def wanted(self) -> Wanted:
        return Wanted(self.query, self.gtin, self.sku)

    def searches(self) -> list[str]:
        """What to type into a shop's search: the query, and then what to try if that finds nothing."""
        codes = [
            re.sub(r"[^\dX]", "", code.upper().rpartition(":")[2])
            for code in (self.query, self.gtin)
            if code and gtin_of(code)
        ]
        first = codes[0] if gtin_of(self.query) else self.query
        if gtin := gtin_of(self.query):
            codes.append(gtin[1:] if len(first) == 10 else first)
        return list(dict.fromkeys(filter(None, [first, *codes, self.sku, self.wanted().model])))[:2]

    def limit(self) -> Money | None:
        if self.below is None:
            return None
        amount, currency = typed_amount(str(self.below), "below")
        return Money(amount, settled_currency(currency, [(self.country or "").lower()]) or self.currency or "")

    def converted(self, amount: Decimal, currency: str | None) -> Decimal | None:
        if currency == self.currency:
            return amount if currency else None
        rate = self.rates.get(currency or "")
        return None if rate is None else (amount * Decimal(rate)).quantize(Decimal("0.01"))

    def ranked(self, offers: Iterable[ShopOffer]) -> list[ShopOffer]:
        """Cheapest first, with a run for each currency that has no rate; then what is sold out; then the rest."""
        listed = list(offers)
        sizes = Counter(each.currency for each in listed)

        def place(each: ShopOffer) -> tuple[object, ...]:
            if each.least is None:
                return 2, each.status, each.store
            run = (0, 0, "") if each.converted is not None else (1, -sizes[each.currency], each.currency or "")
            cost = each.least if each.converted is None else each.converted
            return each.availability == "out-of-stock", run, cost, each.total is None, each.store

        return sorted(listed, key=place)

    def recipe_for(self, store: str) -> Recipe | None:
        return next((recipe for recipe in self._recipes if recipe.covers(store)), None)

    def first_lead(self, store: str) -> Lead:
        if (recipe := self.recipe_for(store)) and recipe.search:
            url, form = recipe.search_for(self.searches()[0], store)
            return Lead(url, "search", 0, form)
        return Lead(store, "home", 0)

    def starting_points(self) -> list[Seed]:
        if len(self.seeds) > MAX_LISTED:
            raise UsageError(f"there are {len(self.seeds):,} shops; the limit is {MAX_LISTED:,}")
        seeds = list(map(parse_seed, self.seeds or [recipe.store for recipe in self._recipes]))
        if not seeds:
            raise UsageError("shop needs a STORE: the address of a shop")
        return list({canonical(seed.url): seed for seed in seeds}.values())

    def plan(self) -> Plan:
        plan = super().plan()
        for recipe in self._recipes:
            recipe.check()
        for number, seed in enumerate(self.starting_points()):
            lead = self.first_lead(seed.url)
            plan.seeds[number] = Step(number, lead.purpose, 0).offer(
                lead, "guessed-seed" if seed.guessed_https else "seed"
            )
        return plan

    def title(self) -> str:
        return self.query

    def own_limits(self) -> dict[str, Any]:
        return {"goal": len(self.starting_points()), "reports_failures": True}

    def news(self, results: Iterable[ShopOffer]) -> Iterable[str]:
        for each in self.ranked(each for each in results if each.alerts):
            what = f"{each.name}, {each.cost}" if each.name else each.reason
            yield f"{each.store_name}: {what} ({', '.join(each.remarks)}) {each.url}"

    def headline(self, count: int) -> str:
        return counted(count, "price alert")

    def report(self, status: JobStatus, results: Sequence[ShopOffer], pages: Iterable[PageRecord]) -> str:
        from crawler.jobs.reports import render_report

        return render_report(status, offers=self.ranked(results), currency=self.currency)


def _code(written: str) -> str:
    code = settled_currency(currency_code(written), [])
    if len(code) != 3:
        raise UsageError(f"a currency is a code of three letters, such as EUR, not {written[:40]!r}")
    return code


def _rate(code: str, written: object) -> str:
    text = (f"{written:.12f}" if isinstance(written, float) else str(written)).strip()
    if not re.fullmatch(r"[0-9]{1,9}(?:[.,][0-9]{1,20})?", text) or not Decimal(text.replace(",", ".")):
        raise UsageError(f"the rate for {code} must be a number above 0, such as 0.92, not {text[:40]!r}")
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise UsageError(f"the rate {text} is ambiguous; write {text.replace(',', '.')} or {text.replace(',', '')}")
    return text.replace(",", ".")


REQUEST = Shop

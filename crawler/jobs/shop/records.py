"""What a worker tells the keeper of one page of a shop."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

Availability = Literal["in-stock", "preorder", "backorder", "out-of-stock", "unknown"]
Purpose = Literal["home", "description", "search", "product", "sitemap", "browse"]


class Quote(Struct):
    """A price for the wanted product."""

    url: str
    name: str
    price: Decimal
    currency: str
    source: str
    shipping: Decimal | None = None
    availability: Availability = "unknown"
    used: bool = False
    fit: int = 1

    @property
    def rank(self) -> tuple[bool, bool, int, Decimal]:
        """Within one shop, the lowest is the one to buy."""
        return self.used, self.availability == "out-of-stock", self.fit, self.price + (self.shipping or 0)


class Lead(Struct):
    """A request that may be worth making."""

    url: str
    purpose: Purpose
    rank: float
    """The lowest goes first."""
    form: str | None = None
    sure: bool = False
    """Whether the link bears the product's name."""
    barred: bool = False
    """By robots.txt."""

    @property
    def goes_deeper(self) -> bool:
        """Asking a search or a sitemap does not count towards --depth."""
        return self.purpose in ("product", "browse")


class Reading(Struct):
    quotes: list[Quote] = []
    """From the product's own page."""
    listed: list[Quote] = []
    """From a list of products. They stand in if the product's own page gives no price."""
    leads: list[Lead] = []
    answered: bool = False
    """Whether it is a search's answer: a list of products, or word that there are none."""
    obstacle: Literal["", "blocked", "needs-javascript", "no-price", "other-product"] = ""
    crawl_delay: float = 0.0
    sold_out: bool = False
    """Whether the product's page says so in place of a price."""

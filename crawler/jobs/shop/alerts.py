"""What is worth telling of a shop's answer, given its earlier ones."""

from dataclasses import replace

from crawler.jobs.shop.history import Past
from crawler.jobs.shop.request import Alert, Shop, ShopOffer

MISSES_BEFORE_TELLING = 3


def limit_met(shop: Shop, offer: ShopOffer) -> str:
    """The user's limit, if the offer can be bought for less; else empty."""
    limit = shop.limit()
    if limit is None or offer.least is None or offer.availability == "out-of-stock":
        return ""
    if limit.currency in ("", offer.currency):
        return str(shop.below) * (offer.least < limit.amount)
    bound = shop.converted(*limit)
    return str(shop.below) * (bound is not None and offer.converted is not None and offer.converted < bound)


def with_alerts(offer: ShopOffer, past: Past, under: str) -> ShopOffer:
    before, previous = past.offer, None
    alerts: list[Alert] = []
    if offer.price is None:
        return replace(offer, alerts=("lost",)) if before and past.misses + 1 == MISSES_BEFORE_TELLING else offer
    if before and offer.availability != "out-of-stock":
        # Shipping that has become unknown is no saving.
        both_totals = offer.total is not None and before.total is not None
        now, then = (offer.total, before.total) if both_totals else (offer.price, before.price)
        if now and then and now < then and (offer.currency, offer.used) == (before.currency, before.used):
            alerts.append("drop")
            previous = then
        waited = before.availability in ("preorder", "backorder") and offer.availability == "in-stock"
        if before.availability == "out-of-stock" or waited:
            alerts.append("restock")
    if under and under != past.under:
        alerts.append("below")
    return replace(offer, alerts=tuple(alerts), previous=previous)

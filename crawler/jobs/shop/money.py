"""Amounts of money, in the ways that shops and people write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from price_parser.parser import parse_number

from crawler.errors import UsageError

_CODES = """AED ARS AUD BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JOD JPY KES KRW KWD
    MXN MYR NGN NOK NZD OMR PHP PKR PLN RON RSD RUB SAR SEK SGD THB TND TRY TWD UAH USD VND ZAR"""
_WRITTEN = """EUR:€ EUR:Euro EUR:euro EUR:euros GBP:£ INR:₹ INR:Rs. INR:Rs USD:US$ CAD:C$ CAD:CA$ AUD:A$ AUD:AU$ NZD:NZ$
    BRL:R$ HKD:HK$ SGD:S$ MXN:MX$ TWD:NT$ PLN:zł CZK:Kč HUF:Ft RON:lei KRW:₩ KRW:원 JPY:円 CNY:元 RUB:₽ RUB:руб UAH:₴
    UAH:грн TRY:₺ TRY:TL ILS:₪ THB:฿ VND:₫ PHP:₱ NGN:₦ IDR:Rp CHF:Fr. $:$ ¥:¥ ¥:￥ kr:kr kr:kr. kr:Kr kr:Kr."""
_SIGNS = {code: code for code in _CODES.split()} | {
    sign: code for code, sign in (each.split(":") for each in _WRITTEN.split())
}
# A sign that several countries use: what it means by a shop's country or language, and what it means otherwise.
_SHARED_SIGNS = {
    "$": {"ca": "CAD", "au": "AUD", "nz": "NZD", "mx": "MXN", "sg": "SGD", "hk": "HKD", "ar": "ARS", "cl": "CLP"},
    "¥": {"cn": "CNY", "zh": "CNY"},
    "kr": {"se": "SEK", "sv": "SEK", "no": "NOK", "nb": "NOK", "dk": "DKK", "da": "DKK", "is": "ISK"},
}
_USUALLY = {"$": "USD", "¥": "JPY"}
_IN_THOUSANDTHS = ("BHD", "JOD", "KWD", "OMR", "TND")
_SIGN = "(?:" + "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))) + ")"
_NUMBER = (
    r"(?:\d{1,3}(?:,\d\d){0,3}(?:[.,'’ \u00a0\u202f\u2009]\d{3}(?!\d)){1,4}|\d{1,12})(?:[.,]\d{1,3}|[.,:][-–—]+)?(?!\d)"
)
_AMOUNT = re.compile(
    rf"(?:(?<![A-Za-z])|(?=[$€£¥]))(?P<before>{_SIGN})\s{{0,3}}(?P<first>{_NUMBER})"
    r"(?: ?(?P<code>[A-Z]{3})\b(?! ?\d))?"
    rf"|(?<![A-Za-z\d.,])(?P<whole>\d{{1,3}}[ .]\d{{3}}|\d{{1,6}})€(?P<cents>\d\d)(?![\d.,])"
    rf"|(?<![A-Za-z\d.,])(?P<crowns>\d{{1,3}}(?: \d{{3}})?|\d{{4,6}}):-"
    # In `Model 2 € 49`, the sign belongs to the second number.
    rf"|(?<![A-Za-z\d.,])(?P<second>{_NUMBER})[^\S\n]{{0,3}}(?P<after>{_SIGN})(?![A-Za-z\d])"
    rf"(?:(?<=[.,]\d\d .)|(?! (?>{_NUMBER})(?! ?(?:{_SIGN}|%))))"
)
_PLAIN_NUMBER = re.compile(_NUMBER)
_MACHINE_NUMBER = re.compile(r"\d{1,12}(?:\.\d{1,20})?")
_CENT = Decimal("0.01")


class Money(NamedTuple):
    amount: Decimal
    currency: str
    """An ISO 4217 code, a sign that several currencies share, or empty."""


def amounts_in(text: str) -> Iterator[tuple[Money, int, int]]:
    """Each number that stands beside a currency, with its place in the text."""
    for found in _AMOUNT.finditer(text):
        coded = found["code"] in _SIGNS
        currency = _SIGNS[
            found["code"] if coded else found["before"] or found["after"] or ("€" if found["whole"] else "kr")
        ]
        number = found["first"] or found["second"] or found["crowns"] or f"{found['whole']},{found['cents']}"
        if (amount := _number(number, currency)) is not None:
            yield (
                Money(amount, currency),
                found.start(),
                found.end("first") if found["code"] and not coded else found.end(),
            )


def read_amount(text: str) -> Money | None:
    """For text that is known to be a price, and so needs no currency."""
    if money := next((money for money, _, _ in amounts_in(text)), None):
        return money
    found = _PLAIN_NUMBER.search(text)
    amount = _number(found[0], "") if found else None
    return None if amount is None else Money(amount, "")


def stated_amount(value: object, currency: str = "") -> Decimal | None:
    """From structured data, where a point is a decimal point. Shops put local spellings there too."""
    text = str(value).strip()[:60]
    # Three decimals that are not whole cents, as in 1.299, are a thousands separator.
    grouped = isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d\d[1-9]", text)
    if _MACHINE_NUMBER.fullmatch(text) and (currency in _IN_THOUSANDTHS or not grouped):
        return _tidy(Decimal(text), currency)
    money = None if text.startswith("-") or "e+" in text.lower() else read_amount(text)
    return money and money.amount


def currency_code(written: str) -> str:
    text = written.strip()
    return _SIGNS.get(text) or (text.upper() if re.fullmatch("[A-Za-z]{3}", text) else "")


def settled_currency(currency: str, places: list[str]) -> str:
    """`places` are codes of countries and languages, the most telling first."""
    meanings = _SHARED_SIGNS.get(currency, {})
    return next((meanings[place] for place in places if place in meanings), _USUALLY.get(currency, currency))


def may_be_same(first: str, second: str) -> bool:
    """Whether two ways of naming a currency can mean one, as `$` and `CAD` can."""
    meant = [{each, _USUALLY.get(each, each), *_SHARED_SIGNS.get(each, {}).values()} for each in (first, second)]
    return bool(meant[0] & meant[1]) or not (first and second)


def typed_amount(typed: str, name: str) -> Money:
    """An amount that the user gave, which must be all of the text."""
    text = typed.strip()
    found = re.fullmatch(rf"(\D{{0,4}}?) ?({_NUMBER}) ?(\D{{0,5}})", text)
    sign = found[1] or found[3] if found else ""
    currency = currency_code(found[3] or found[1]) if found else ""
    amount = _number(found[2], currency) if found else None
    if not amount or (sign and not currency_code(sign)):
        raise UsageError(f"{name} must be an amount above 0, such as 49.90 or '49,90 EUR', not {text[:40]!r}")
    return Money(amount, currency)


def spelled(amount: Decimal, currency: str | None) -> str:
    return f"{amount:,} {currency or ''}".strip()


def _number(written: str, currency: str) -> Decimal | None:
    digits = re.sub(r"['’\s]|[.,:][-–—]+$", "", written)
    fraction = re.search(r"([.,])\d{3}$", digits)
    in_thousandths = fraction and (currency in _IN_THOUSANDTHS or digits.startswith(("0.", "0,")))
    amount = parse_number(digits, fraction[1] if fraction and in_thousandths else None)
    return None if amount is None else _tidy(amount, currency)


def _tidy(amount: Decimal, currency: str) -> Decimal:
    if currency in ("JPY", "KRW", "VND", "CLP", "ISK", "¥") and amount == int(amount):
        return Decimal(int(amount))
    return amount.quantize(Decimal("0.001") if currency in _IN_THOUSANDTHS else _CENT)

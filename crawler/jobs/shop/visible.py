"""Prices as a reader sees them: beside the product's name, not struck out, and not another product's."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from crawler.jobs.shop import phrases
from crawler.jobs.shop.money import Money, amounts_in, may_be_same, read_amount
from crawler.jobs.shop.records import Availability
from crawler.web.documents import may_have_text
from crawler.web.page import WORD_BREAKING, Page
from crawler.web.urls import is_web, path_of, resolve, target_of

MAX_ELEMENTS = 60_000
MAX_TEXT = 500_000
CARD_LENGTH = 600
_REGION_LENGTH = 20_000
_CONTEXT = 45
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = ("head", "select", "noscript", "svg", "iframe", "textarea", "dialog")
_STYLE_RULE = re.compile(r"\.([\w-]{1,60})\s{0,9}\{[^{}]{0,300}line-through")

Span = tuple[int, int]
Meaning = Literal["price", "former", "shipping", "other"]


class Amount(NamedTuple):
    money: Money
    start: int
    end: int
    meaning: Meaning
    weight: int
    """How many signs there are that this is the price to pay."""


@dataclass(slots=True)
class Seen:
    price: Money | None
    former: list[Decimal]
    shipping: Decimal | None
    availability: Availability
    text: str


class Sight:
    """A page's visible text, with the stretch of it that each element holds and the amounts in it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._struck_classes = set(_STYLE_RULE.findall(page.markup)) if "line-through" in page.markup else set()
        self.spans: dict[Element, Span] = {}
        self._owners: list[Element] = []
        self._starts: list[int] = []
        self._elsewhere = _Mask([])
        self.text = self._lay_out()
        found = list(islice(amounts_in(self.text[:MAX_TEXT]), 5000))
        ends = [0, *(end for _, _, end in found)]
        self.amounts = [self._judged(*each, after=before) for each, before in zip(found, ends, strict=False)]
        self._amount_starts = [amount.start for amount in self.amounts]

    def text_of(self, element: Element) -> str:
        start, end = self.spans.get(element, (0, 0))
        return " ".join(self.text[start : min(end, start + CARD_LENGTH)].split())

    def name_in(self, element: Element) -> str:
        """The element's text up to its first amount."""
        start, end = self.spans.get(element, (0, 0))
        end = next((amount.start for amount in self._within((start, min(end, start + CARD_LENGTH)))), end)
        return " ".join(self.text[start : min(end, start + CARD_LENGTH)].split()).strip(" -–—:.|")

    def lines_in(self, element: Element) -> list[str]:
        start, end = self.spans.get(element, (0, 0))
        lines = self.text[start : min(end, start + CARD_LENGTH)].split("\n")
        return [name for line in lines if (name := line[: next((at for _, at, _ in amounts_in(line)), None)].strip())]

    def heads_a_row(self, element: Element) -> bool:
        """Whether the element begins a line, and the next price is its own and not that of a link between them."""
        start, end = self.spans[element]
        price = next((each for each in self._within((start, end + 100)) if each.meaning == "price"), None)
        if price is None or start in self._elsewhere or "\n" not in self.text[start - 1 : start + 1]:
            return False
        owners = self._owners[bisect_right(self._starts, start) : bisect_right(self._starts, price.start)]
        return not any(owner.xpath("ancestor-or-self::a") for owner in owners)

    def card(self, element: Element) -> Seen | None:
        """What is said of the product that this element names in a list: its nearest container with a price."""
        for holder in islice((element, *element.iterancestors()), 7):
            start, end = self.spans.get(holder, (0, 0))
            if end - start > CARD_LENGTH or holder.tag in ("body", "main", "table", "tbody", "ul", "ol"):
                return None
            if any(amount.meaning == "price" for amount in self._within((start, end))):
                return self._seen(holder, [])
        return None

    def product(self, heading: Element) -> Seen:
        """What is said of the product that the page is about."""
        holders = [each for each in heading.iterancestors() if each in self.spans]
        foreign = self._foreign(heading, set(holders))
        masked = self._elsewhere = _Mask(foreign)
        priced = [each.start for each in self.amounts if each.meaning == "price" and each.start not in masked]
        level = next((n for n, each in enumerate(holders) if _any_within(priced, self.spans[each])), len(holders) - 1)
        near = self._seen(holders[level], foreign, heading)
        # Stock, shipping and codes often stand a little further from the name than the price does.
        for holder in holders[level + 1 : level + 4]:
            beyond = [(0, self.spans[heading][0]), (self.spans[holders[level]][1] + CARD_LENGTH // 2, len(self.text))]
            wider = self._seen(holder, foreign + beyond * (holder.tag in ("body", "html")), heading)
            near.text = max(near.text, wider.text, key=len)
            near.shipping = wider.shipping if near.shipping is None else near.shipping
            near.availability = wider.availability if near.availability == "unknown" else near.availability
        near.price = near.price or self._bare_price(heading, masked)
        return near

    def _bare_price(self, heading: Element, masked: "_Mask") -> Money | None:
        """A number that is marked as the price, whose currency is left to a style sheet or an image."""
        for element, (start, end) in self.spans.items():
            if 0 <= start - self.spans[heading][1] < CARD_LENGTH and end - start < 15 and start not in masked:
                is_number = re.fullmatch(r"\d[\d .,]*", self.text_of(element))
                if is_number and "price" in _classes(element) and not self._strikes(element):
                    return read_amount(self.text_of(element))
        return None

    def is_aside(self, element: Element) -> bool:
        return any(map(_is_aside, islice((element, *element.iterancestors()), 8)))

    def _lay_out(self) -> str:
        pieces, length, opened = ["\n"], 1, dict[Element, int]()

        def add(text: str | None, owner: Element, edge: str = " ") -> None:
            nonlocal length
            if text := re.sub(r"\s+", " ", text or "") if edge else text:
                if pieces[-1][-1].isspace():
                    text = text.lstrip(" ")
                elif pieces[-1][-1].isalnum() and text[0].isalnum():
                    text = (edge if pieces[-1][-1].isdigit() and text[0].isdigit() else " ") + text
            if text and not (text == "\n" and pieces[-1] == "\n"):
                self._owners.append(owner)
                self._starts.append(length)
                pieces.append(text)
                length += len(text)

        walk = etree.iterwalk(self._page.root, events=("start", "end", "comment", "pi"))
        for event, element in islice(walk, 2 * MAX_ELEMENTS):
            if element.tag in WORD_BREAKING:
                add("\n", element, edge="")
            if event != "start":
                if element in opened:
                    self.spans[element] = (opened.pop(element), length)
                add(element.tail, next(element.iterancestors(), element))
            elif _is_unseen(element):
                walk.skip_subtree()
            else:
                opened[element] = length
                raised = element.tag == "sup" or phrases.CENTS_CLASS.search(element.get("class", ""))
                is_cents = raised and re.fullmatch(r"\d\d", element.text or "")
                add(element.text, element, "." if is_cents else "\n")
        self.spans |= {element: (start, length) for element, start in opened.items()}
        return "".join(pieces)

    def _owner(self, position: int) -> Element:
        return self._owners[max(bisect_right(self._starts, position) - 1, 0)]

    def _judged(self, money: Money, start: int, end: int, after: int) -> Amount:
        before, following = self.text[max(start - _CONTEXT, after) : start], self.text[end : end + _CONTEXT]
        if after > max(start - _CONTEXT, 0) and phrases.LABEL_AFTER.match(before):
            # In `£70 RRP` on a line of its own, the word belongs to the earlier amount.
            before = before[before.index("\n") :]
        owner = self._owner((start + end) // 2)
        # A class tells of an amount only on an element that holds little else.
        close = [each for each in islice((owner, *owner.iterancestors()), 5) if self._length(each) < end - start + 25]
        close = [each for each in close if len(list(amounts_in(self.text_of(each)))) < 2]
        labels = " ".join(map(_labels, close))
        struck = any(map(self._strikes, islice((owner, *owner.iterancestors()), 5)))
        shipping_before = phrases.SHIPPING_BEFORE.search(before)
        promises = phrases.FREE_SHIPPING.finditer(before)
        meaning: Meaning = "price"
        if (
            struck
            or phrases.FORMER_CLASS.search(labels)
            or phrases.FORMER_BEFORE.search(before)
            or phrases.FORMER_AFTER.match(following)
        ):
            meaning = "former"
        elif (shipping_before and not any(each.end() > shipping_before.start() for each in promises)) or (
            phrases.SHIPPING_AFTER.match(following) and not phrases.SHIPPING_BEFORE.search(self._up_to_next(end))
        ):
            meaning = "shipping"
        elif (
            not money.amount
            or phrases.OTHER_BEFORE.search(before.rpartition("\n")[2])
            or phrases.OTHER_AFTER.match(following)
            or re.search(r"(?:^|\s)[-−+]$", before)
            or re.search("saving|shipping", labels)
            or (phrases.SHIPPING_WORD.search(self._line(start)) and phrases.CONDITION.search(before[-14:]))
        ):
            meaning = "other"
        weight = (
            2 * bool(re.search("(?i)price|preis|prix|precio|prijs|amount|money", f"{labels} {before[-12:]}"))
            + bool(phrases.SALE_CLASS.search(labels) or phrases.SALE_BEFORE.search(before) or owner.tag == "ins")
            + any(phrases.TAXED_CLASS.search(each.get("class", "")[:200]) for each in close)
            - bool(phrases.REGULAR_BEFORE.search(before) or "regular" in labels)
            - 3 * bool(phrases.UNTAXED_AFTER.match(following) or phrases.UNTAXED_BEFORE.search(before))
            - 2 * (len(self._line(start)) > 150)
            - 3 * (next(owner.iterancestors("aside"), None) is not None)
        )
        return Amount(money, start, end, meaning, weight)

    def _up_to_next(self, position: int) -> str:
        """The words between here and the next amount on this line."""
        following = self.text[position : position + _CONTEXT].partition("\n")[0]
        return next((following[:start] for _, start, _ in amounts_in(following)), "")

    def _line(self, position: int) -> str:
        before, after = self.text[max(position - 200, 0) : position], self.text[position : position + 200]
        return before.rpartition("\n")[2] + after.partition("\n")[0]

    def _length(self, element: Element) -> int:
        start, end = self.spans.get(element, (0, 0))
        return end - start

    def _strikes(self, element: Element) -> bool:
        styled = "line-through" in element.get("style", "")
        return element.tag in ("del", "s", "strike") or styled or bool(self._struck_classes & _classes(element))

    def _within(self, span: Span) -> list[Amount]:
        starts = self._amount_starts
        return self.amounts[bisect_right(starts, span[0] - 1) : bisect_right(starts, span[1] - 1)]

    def _foreign(self, heading: Element, holders: set[Element]) -> list[Span]:
        """The stretches that are about the shop or about other products."""
        found = []
        heading_end = self.spans[heading][1]
        for element, (start, end) in self.spans.items():
            if element in holders or element is heading:
                continue
            if _is_aside(element) or element.tag in ("nav", "footer", "header"):
                found.append((start, end))
            elif (
                element.tag in _HEADINGS
                and start >= heading_end
                and phrases.ASIDE_HEADING.search(self.text_of(element))
            ):
                found.append((start, self._section_end(element)))
            elif element.tag == "a" and self._leads_to_a_product(element, self.text_of(heading)):
                found += self._card_span(element, holders)
        return found

    def _section_end(self, title: Element) -> int:
        end = self.spans[title][1]
        section = next((each for each in title.iterancestors() if self.spans[each][1] > end + 1), title)
        following = (each for each in title.itersiblings(str(title.tag)) if each in self.spans)
        return next((self.spans[each][0] for each in following), self.spans[section][1])

    def _leads_to_a_product(self, link: Element, subject: str) -> bool:
        # A link that repeats a word of the product's name is its maker or its category.
        if (text := self.text_of(link)) and text.lower() in subject.lower().split():
            return False
        url = resolve(self._page.url, link.get("href", ""))
        if not url or not is_web(url) or url == self._page.url or not may_have_text(url):
            return False
        words = f"{self.text_of(link)} {target_of(url).removeprefix(path_of(self._page.url))}"
        service = (phrases.ACTION, phrases.NO_PRODUCTS, phrases.SHIPPING_WORD, phrases.SMALL_PRINT)
        return path_of(url) != "/" and not any(pattern.search(words) for pattern in service)

    def _card_span(self, link: Element, holders: set[Element]) -> Iterator[Span]:
        """A link that leads up to a price, or says `View` beside one, marks another product's card."""
        for holder in islice((link, *link.iterancestors()), 5):
            span = self.spans.get(holder, (0, 0))
            if holder in holders or span[1] - span[0] > CARD_LENGTH // 2:
                return
            if amounts := self._within(span):
                text = self.text_of(link)
                leading = self.spans[link][0] <= amounts[0].start and not phrases.CATALOGUE.match(text)
                titled = list(link.iterancestors(*_HEADINGS))
                if holder is link or titled or leading or phrases.SAYS_NOTHING.fullmatch(text):
                    yield span
                return

    def _seen(self, holder: Element, foreign: list[Span], heading: Element | None = None) -> Seen:
        start, end = self.spans[holder]
        named_at = self.spans[heading][0] if heading is not None else start
        start, end = max(start, named_at - CARD_LENGTH), min(end, named_at + _REGION_LENGTH)
        masked = _Mask(foreign)
        amounts = [amount for amount in self._within((start, end)) if amount.start not in masked]
        prices = [amount for amount in amounts if amount.meaning == "price"]
        best = max(prices, key=lambda each: (each.weight - 3 * (each.start < named_at), -each.start), default=None)
        if best:
            # Of two prices side by side, with nothing to tell them apart, the higher is the former one.
            twins = [each for each in prices if each.weight == best.weight and 0 <= each.start - best.end < 3]
            best = min([best, *(each for each in twins if each.money[1] == best.money[1])], key=lambda each: each.money)
        text = masked.applied(self.text, start, end)
        own = masked.applied(self.text, named_at, end)
        former = [amount.money.amount for amount in amounts if amount.meaning == "former"]
        costs = [each for each in amounts if each.meaning == "shipping" and each.start >= named_at]
        costs = [each for each in costs if not best or may_be_same(each.money.currency, best.money.currency)]
        shipping = self._shipping(own, costs, [*former, best.money.amount] if best else former)
        return Seen(best and best.money, former, shipping, self._availability(holder, text), text)

    def _shipping(self, text: str, costs: list[Amount], prices: list[Decimal]) -> Decimal | None:
        if any(_is_unconditional(found, prices) for found in islice(phrases.FREE_SHIPPING.finditer(text), 20)):
            return Decimal("0.00")
        firm = [each for each in costs if not phrases.CONDITION.search(self.text[each.start - 12 : each.start])]
        usual = [each for each in firm if not phrases.EXPRESS.search(self.text[max(each.start - 25, 0) : each.start])]
        return (usual or firm)[0].money.amount if firm else None

    def _availability(self, holder: Element, text: str) -> Availability:
        for badge in islice(holder.iterfind(".//*[@class]"), 2000):
            # Some themes send a `Sold out` badge with every product, and leave it to the style sheet to hide.
            if re.search("badge.{0,3}sold", badge.get("class", "")) and not self._marks_sold_out(badge):
                text = text.replace(self.text_of(badge), "", 1)
        return availability_in(text)

    def _marks_sold_out(self, badge: Element) -> bool:
        return any("sold" in each.get("class", "") for each in islice(badge.iterancestors(), 3))


def availability_in(text: str) -> Availability:
    """The first short line that speaks of stock decides."""
    kinds: dict[Availability, re.Pattern[str]] = {
        "out-of-stock": phrases.OUT_OF_STOCK,
        "preorder": phrases.PREORDER,
        "backorder": phrases.BACKORDER,
        "in-stock": phrases.IN_STOCK,
    }
    for line in phrases.DENIED_STOCK.sub("out of stock", text).split("\n"):
        for sentence in line.strip().split(". ") if len(line) < 300 else ():
            said = [(found.start(), kind) for kind, pattern in kinds.items() if (found := pattern.search(sentence))]
            if said and not phrases.SERVICE.search(sentence[: min(said)[0]]):
                return min(said)[1]
    return "unknown"


class _Mask:
    def __init__(self, spans: list[Span]) -> None:
        self._edges: list[int] = []
        for start, end in sorted(spans):
            if self._edges and start <= self._edges[-1]:
                self._edges[-1] = max(end, self._edges[-1])
            else:
                self._edges += (start, end)

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1

    def applied(self, text: str, start: int, end: int) -> str:
        edges = [start, *(edge for edge in self._edges if start < edge < end), end]
        return "\n".join(text[first:last] for first, last in pairwise(edges) if first not in self)


def _is_unconditional(promise: re.Match[str], prices: list[Decimal]) -> bool:
    """In any language, an amount in the sentence is a threshold, unless it is the price that leads up to it."""
    text = promise.string
    before = re.split(r"[\n·|]|\. ", text[max(promise.start() - 50, 0) : promise.start()])[-1]
    following = text[promise.end() : promise.end() + 80]
    after = re.split(r"[\n·|]|\. ", following[:60])[0]
    # A badge has its terms on the line below.
    below = "" if after.strip(" !:") else following.partition("\n")[2].partition("\n")[0]
    return not (
        phrases.CONDITION.search(f"{before} {after}")
        or re.search(r"\*|\d\+", after)
        or any(money.amount not in prices for money, _, _ in amounts_in(before))
        or any(amounts_in(after))
        or (phrases.CONDITION.search(below) and any(amounts_in(below)))
    )


def _any_within(positions: list[int], span: Span) -> bool:
    return bisect_right(positions, span[1] - 1) > bisect_right(positions, span[0] - 1)


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _labels(element: Element) -> str:
    written = " ".join(element.get(name, "")[:200] for name in ("class", "id", "data-price-type", "data-testid"))
    words = re.sub("(?<=[a-z])(?=[A-Z])", "-", written).lower()
    # `has-old-price` tells what stands beside the element, not what it is.
    return re.sub(r"\b(?:has|with|without|no|non)[-_](?!sale)\S*", "", words)


def _is_aside(element: Element) -> bool:
    return element.tag not in ("body", "html", "main") and bool(phrases.ASIDE_CLASS.search(_labels(element)))


def _is_unseen(element: Element) -> bool:
    styled = re.search(r"display:\s*none", element.get("style", "")) or phrases.HIDDEN_CLASS.search(
        element.get("class", "")[:300]
    )
    return element.tag in _UNSEEN or (
        element.tag not in ("html", "body") and bool(styled or "hidden" in element.attrib)
    )

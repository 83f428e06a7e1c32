"""Runs an errand for each shop, and gives each shop's answer as soon as it has one."""

import time
from collections.abc import Sequence
from statistics import median_high

import msgspec

from crawler.frontier.parcels import Ending, Parcel
from crawler.frontier.records import PageRecord
from crawler.jobs.crawl import DEFAULT_DELAY
from crawler.jobs.keeping import Desk, Keeper
from crawler.jobs.shop.alerts import limit_met, with_alerts
from crawler.jobs.shop.errand import Errand, Trouble
from crawler.jobs.shop.history import Ledger
from crawler.jobs.shop.matching import ADD_ON, is_priced_like_a_part
from crawler.jobs.shop.money import spelled
from crawler.jobs.shop.records import Quote, Reading
from crawler.jobs.shop.request import Shop, ShopOffer, Step
from crawler.units import counted, seconds, spoken
from crawler.web.outcomes import Outcome
from crawler.web.urls import canonical

_CUT_SHORT = {"time-limit": "the time limit came first", "max-pages": "the page budget was spent first"}


class ShopKeeper(Keeper[Shop]):
    def __init__(self, shop: Shop, desk: Desk) -> None:
        super().__init__(shop, desk)
        self._ledger = Ledger(desk.home, shop, desk.job, desk.schedule)
        self._errands = [Errand(shop, n, lambda url: not desk.scope.refusal(url)) for n in range(len(shop.seeds))]
        self._answers = {offer.store: offer for offer in self._ledger.answers()}
        self._redirects: dict[str, str] = {}
        """Each redirect's target, with the tag of the first request that led there."""
        self._doubtful: dict[str, tuple[Errand, Quote]] = {}
        """Offers that wait to be compared with the other shops' prices."""
        self._heard_at = time.monotonic()
        for offer in self._answers.values():
            desk.found(offer, offer.store)
        for parcel in self._ledger.pages():
            self._advance(parcel)

    def take(self, parcels: Sequence[Parcel]) -> None:
        self._heard_at = time.monotonic()
        for parcel in parcels:
            if self._ledger.note(parcel):
                self._advance(parcel)
        self._settle_doubts()

    def wait(self) -> None:
        """Gives up on the shops that keep the others' answers waiting."""
        patience = seconds(self.crawl.patience, "patience")
        delay = DEFAULT_DELAY if self.crawl.delay is None else seconds(self.crawl.delay, "delay")
        for errand in self._open() if self._answers or self._doubtful else ():
            if time.monotonic() - self._heard_at > patience + max(delay, errand.crawl_delay):
                cause = f"no answer {spoken(patience)} after the other shops; --patience waits longer"
                self._settle(errand, errand.answer(cause))
        self._settle_doubts()

    def finish(self, reason: str) -> Ending:
        for errand in self._open():
            self._settle(errand, errand.answer(_CUT_SHORT.get(reason, "the job ended first")))
        self._settle_doubts()
        self._ledger.drop_pages()
        offers = [offer for offer in self._answers.values() if offer.price is not None]
        notes = [f"{counted(len(offers), 'offer')} from {counted(len(self._answers), 'shop')}"]
        runs = {self.crawl.currency if offer.converted is not None else offer.currency for offer in offers}
        if len(runs) > 1:
            notes.append("Currencies are ranked apart; --currency and --rate rank them together")
        return Ending(notes, faulted=not offers)

    def close(self) -> None:
        self._ledger.close()

    def _open(self) -> list[Errand]:
        return [each for each in self._errands if each.store not in self._answers and each.store not in self._doubtful]

    def _advance(self, parcel: Parcel) -> None:
        page = parcel.page
        errand = self._errands[Step.of(page.tag).store]
        goes_on = page.outcome == Outcome.REDIRECTED and self._is_followed(page)
        falls_back_to_http = page.role == "guessed-seed" and page.outcome in (
            Outcome.CONNECTION_FAILED,
            Outcome.TIMED_OUT,
        )
        if errand.store in self._answers or (falls_back_to_http and not errand.requests):
            return
        if goes_on:
            errand.redirected(page)
            return
        reading = msgspec.msgpack.decode(parcel.data, type=Reading) if parcel.data else None
        if request := errand.advance(page, reading):
            # A first page that is asked for again may still redirect to another site.
            role = "seed" if request.lead.purpose == "home" else request.lead.purpose
            self.desk.pending.links.setdefault(request.parent.number, []).append(request.step.offer(request.lead, role))
        elif isinstance(answer := errand.answer(), Quote) and answer.fit >= ADD_ON:
            self._doubtful[errand.store] = errand, answer
        else:
            self._settle(errand, answer)

    def _is_followed(self, page: PageRecord) -> bool:
        """The engine drops a redirect that leaves the scope, or whose target another has led to before."""
        scope = self.desk.scope
        refusal = scope.prohibition(page.target) if page.role.endswith("seed") else scope.refusal(page.target)
        return not refusal and self._redirects.setdefault(canonical(page.target), page.tag) == page.tag

    def _settle_doubts(self) -> None:
        if not self._doubtful or self._open():
            return
        quoted: list[Quote | ShopOffer] = [*self._answers.values(), *(quote for _, quote in self._doubtful.values())]
        while self._doubtful:
            errand, quote = self._doubtful.popitem()[1]
            usual = median_high(each.price for each in quoted if each.price and (each.currency or "") == quote.currency)
            if is_priced_like_a_part(quote.fit, quote.price, usual):
                reason = f"{quote.name!r}, at {spelled(quote.price, quote.currency)}, looks like an accessory"
                self._settle(errand, Trouble("not-found", reason, quote.url))
            else:
                self._settle(errand, quote)

    def _settle(self, errand: Errand, answer: Quote | Trouble) -> None:
        offer = self._offer(errand, answer)
        under = limit_met(self.crawl, offer)
        offer = self._answers[errand.store] = with_alerts(offer, self._ledger.past(errand.store), under)
        self._ledger.record(offer, under)
        self.desk.found(offer, errand.store)

    def _offer(self, errand: Errand, answer: Quote | Trouble) -> ShopOffer:
        if isinstance(answer, Trouble):
            return ShopOffer(
                errand.store, answer.url, status=answer.status, reason=answer.reason, requests=errand.requests
            )
        total = None if answer.shipping is None else answer.price + answer.shipping
        return ShopOffer(
            errand.store,
            answer.url,
            answer.name,
            answer.price,
            answer.currency or None,
            answer.shipping,
            total,
            answer.availability,
            answer.used,
            converted=self.crawl.converted(total or answer.price, answer.currency),
            source=answer.source,
            requests=errand.requests,
        )


KEEPER = ShopKeeper

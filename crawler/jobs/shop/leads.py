"""Where to go from a page of a shop, and in what order."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from urllib.parse import unquote_plus

from lxml.etree import _Element as Element

from crawler.jobs.shop import phrases
from crawler.jobs.shop.matching import Wanted, gtins_in, says_used
from crawler.jobs.shop.quoting import Quoter, is_article
from crawler.jobs.shop.records import Lead, Quote
from crawler.web.documents import may_have_text
from crawler.web.links import Link
from crawler.web.scope import site_of
from crawler.web.urls import is_web, path_of, target_of

# Ranks. What the shop's search names comes first, and guesswork last.
FOUND = 0
SEARCH = 100
NAMED = 200
DESCRIPTION = 300
LIKELY = 400
NEXT_RESULTS = 450
OTHER_WORDS = 460
SITEMAP = 500
BROWSE = 600
MAX_LINKS = 3000
_FIRST_RESULTS = 3


def link_leads(quoter: Quoter, is_results: bool, words: str) -> Iterator[tuple[Lead, Quote | None]]:
    """Each link that is worth a request, with the price that stands beside it."""
    page, wanted, sight = quoter.page, quoter.wanted, quoter.sight
    site, unnamed = site_of(page.url), 0
    links = (link for link in page.links()[0] if is_web(link.url) and site_of(link.url) == site)
    for link in islice(links, MAX_LINKS):
        address = unquote_plus(target_of(link.url))
        if link.url == page.url or not may_have_text(link.url) or _acts(link.url, page.url):
            continue
        is_next = any("next" in each.get("rel", "") for each in link.elements) or phrases.NEXT_PAGE.match(link.anchor)
        if is_results and (is_next or words.lower() in address.partition("?")[2].lower().split("=")[-1:]):
            if is_next:
                yield Lead(link.url, "search", NEXT_RESULTS), None
                continue
            if path_of(link.url) == path_of(page.url):
                continue
        names = _names(quoter, link)
        fits = [(fit, name) for name in names if (fit := wanted.fit(name)) is not None]
        element = link.elements[0]
        if fits and not wanted.is_other(names[0]):
            fit, name = min(fits)
            quote = quoter.card_quote(element, name, link.url)
            yield named_lead(link.url, fit, name, quote, is_results and not sight.is_aside(element)), quote
        elif is_results and _is_cut_off(wanted, link):
            yield Lead(link.url, "product", LIKELY + 10), None
        elif any(map(wanted.is_other, names[:1])) and not wanted.gtin:
            continue
        elif lead := address_lead(wanted, link.url, " ".join(names)):
            yield lead, None
        elif sight.card(element):
            # A search for a code lists the product under a name that the query does not have.
            if is_results and wanted.coded and not sight.is_aside(element) and unnamed < _FIRST_RESULTS:
                unnamed += 1
                yield Lead(link.url, "product", NAMED + 50 + unnamed), None
            elif wanted.coded and not is_results:
                yield Lead(link.url, "browse", BROWSE + 40), None
        elif not link.nofollow:
            text = f"{link.anchor} {address}"
            promise = 60 * wanted.share(text) + 10 * bool(phrases.CATALOGUE.search(text)) + 15 * bool(is_next)
            in_results = is_results and wanted.coded and element.xpath("parent::h2|parent::h3|parent::li|parent::td")
            if in_results and not phrases.NO_PRODUCTS.search(text) and not _in_menu(link) and unnamed < _FIRST_RESULTS:
                unnamed += 1
                yield Lead(link.url, "product", NAMED + 55 + unnamed), None
            else:
                yield (
                    Lead(link.url, "browse", BROWSE + 30 - promise / 3 + 60 * bool(phrases.NO_PRODUCTS.search(text))),
                    None,
                )


def named_lead(url: str, fit: int, name: str, quote: Quote | None, in_results: bool) -> Lead:
    """Of several that bear the product's name: new before used, in stock, the closest name, and then the cheapest."""
    sold_out = quote is not None and quote.availability == "out-of-stock"
    dearness = float(quote.price / (quote.price + 100)) if quote else 1
    doubt = 40 * says_used(name) + 20 * sold_out + 10 * (quote is None) + 2 * fit + dearness + 25 * is_article(url)
    return Lead(url, "product", (FOUND if in_results else NAMED) + doubt, sure=True)


def address_lead(wanted: Wanted, url: str, anchor: str = "") -> Lead | None:
    """For a link whose address, or a part of whose text, suggests the product."""
    path = unquote_plus(path_of(url)).rstrip("/")
    if wanted.gtin and wanted.gtin in gtins_in(re.sub(r"\D", " , ", target_of(url))):
        return Lead(url, "product", NAMED, sure=True)
    slug = re.sub(r"^\d+-(?:\d+-)?|(?:[-_]p?\d{3,})?\.\w{3,4}$", "", path.rpartition("/")[2]).replace("_", "-")
    # An address spells 1.7 as 1-7 or 17.
    spellings = (slug, re.sub(r"(?<![a-z\d])(\d)-(\d)(?!\d)", r"\1.\2", slug))
    if fits := [fit for each in spellings if (fit := wanted.fit(each)) is not None]:
        return Lead(url, "product", NAMED + 60 + min(fits) + 20 * says_used(slug), sure=True)
    share = max(wanted.share(slug), wanted.share(anchor))
    if share > 0.5 and not phrases.NO_PRODUCTS.search(path):
        return Lead(url, "product", LIKELY + 10 * (1 - share) + 300 * wanted.is_other(spellings[1]))
    return None


def sitemap_lead(url: str) -> Lead:
    name = target_of(url).lower()
    unlikely = re.search("blog|post|page|image|news|tag|author|collection|categor|product_cat|cms", name)
    return Lead(url, "sitemap", BROWSE + 50 if unlikely else SITEMAP + ("produ" not in name))


def _names(quoter: Quoter, link: Link) -> list[str]:
    """The ways in which the page names a link's target, the most telling first."""
    elements, sight = link.elements[:4], quoter.sight
    inner = [each for element in elements for each in islice(element.iterdescendants("*"), 30)]
    titles = [
        each for each in inner if re.match(r"h\d", str(each.tag)) or re.search("title|name", each.get("class", ""))
    ]
    names = [sight.name_in(each) for each in titles] + [_name_among(quoter, each) for each in elements]
    labels = [each.get(name, "") for each in (*elements, *inner) for name in ("title", "aria-label", "alt")]
    if all(not name or phrases.SAYS_NOTHING.fullmatch(name) for name in names):
        # The link is a picture, or says only `View`, beside the name.
        for holder in islice(elements[0].iterancestors(), 3):
            targets = {
                href for each in islice(holder.iter("a"), 9) if not phrases.ACTION.search(href := each.get("href", ""))
            }
            if (
                len(sight.text_of(holder)) < 300
                and len(targets) == 1
                and quoter.wanted.share(name := _name_among(quoter, holder))
            ):
                names = [name]
                break
    names += labels
    return list(dict.fromkeys(filter(None, names)))[:6]


def _name_among(quoter: Quoter, element: Element) -> str:
    """Of a card's lines, the one that is most like the query. The maker may have a line of its own above it."""
    lines = quoter.sight.lines_in(element)[:8]
    return max([*lines, *map(" ".join, pairwise(lines))], key=quoter.wanted.share, default="")


def _is_cut_off(wanted: Wanted, link: Link) -> bool:
    """Whether the link's text might have gone on to name the product."""
    start = link.anchor.rpartition(" ")[0]
    return link.anchor.endswith(("...", "…")) and wanted.share(start) > 0 and not wanted.is_other(start)


def _in_menu(link: Link) -> bool:
    return next(link.elements[0].iterancestors("nav", "header", "footer", "aside"), None) is not None


def _acts(url: str, page_url: str) -> bool:
    """Whether a link might fill a basket or end a session. A word within a product's own name does not count."""
    path, _, query = target_of(url).partition("?")
    shared = set(path_of(page_url).split("/")[:-1])
    parts = [re.sub(r"\.\w+$", "", part) for part in path.split("/") if part not in shared]
    acting = phrases.ACTION
    return any(acting.fullmatch(part) for part in [*parts, *re.split("[&=/]", unquote_plus(query))])

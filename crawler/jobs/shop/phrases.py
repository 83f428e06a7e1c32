"""What shops say around a price, and how they name the parts of a page. All patterns ignore case."""

import re


def _any(alternatives: str, before: str = r"(?<![^\W\d_])", after: str = r"(?![^\W\d_])") -> re.Pattern[str]:
    """Alternatives are split by commas. A space in one stands for any short gap."""
    each = (part.strip().replace(" ", r"[\W_]{0,3}") for part in re.split(r",\s", alternatives))
    return re.compile(f"{before}(?:{'|'.join(each)}){after}", re.IGNORECASE)


# In classes and ids.
FORMER_CLASS = _any(
    """old, was, compare, strike\\w*, struck, crossed, line through, rrp, msrp, uvp, (?<!price-)list price,
    before(?!:), price--list, original, previous, former, oldprice, wasprice, streich\\w*, barr[eé]"""
)
SALE_CLASS = _any("sale, special, final, current, now, new, offer, our, reduced, discounted, actual, promo")
TAXED_CLASS = _any("(?:with|incl?|including) (?:tax|vat)")
ASIDE_CLASS = _any(
    """related, up sells?, cross sells?, xsell, recommend\\w*, similar, also, recently, accessories, suggest\\w*,
    complementary, mini cart, mini basket, cart (?:drawer|total|summary), announcement, breadcrumbs?,
    site footer, page footer, ^footer, reviews, add ons?, bought together, newsletter, cookie\\w*, promo bar,
    top bar, unit price, price per, per unit, tier"""
)
HIDDEN_CLASS = re.compile(r"(?:^|\s)(?:hidden|d-none|hide)(?:\s|$)(?!.*(?:md|lg|sm)[:-])")
CENTS_CLASS = _any("cents?, fraction, decimals?, pence")

ASIDE_HEADING = _any(
    """related, you (?:may|might) (?:also|like), best sellers, popular, goes with, also (?:bought|viewed|like),
    customers (?:also|who), similar, recommended, frequently bought, goes well, recently viewed, more from,
    trending, new arrivals, (?:our|top) picks,
    other products, accessories, complete the, see also, ähnliche, zubehör, kunden kauften, könnte \\w+ auch,
    vous aimerez, produits similaires, accessoires, también, relacionados, correlati, gerelateerde"""
)

# Just before an amount, and just after it.
FORMER_BEFORE = _any(
    """was, rrp, msrp, srp, list price, list, compare at, originally, original price, old price, previously,
    before, instead of, retail price, normally, usually, uvp, statt, vorher, bisher, avant, au lieu de,
    prix conseillé, antes, pvp, pvpr, adviesprijs, van, ord pris, tidigare""",
    after=r"[\W_]{0,4}(?:price[\W_]{0,4})?$",
)
REGULAR_BEFORE = _any("regular price, regular, reg, normal price, m r p", after=r"[\W_]{0,4}$")
SALE_BEFORE = _any("now, sale price, special price, our price, sale, only, jetzt, nur, nu, ahora", after=r"\W{0,4}$")
OTHER_BEFORE = _any(
    """save, saving, savings, up to, discount, over, above, under, spend, orders of, payments? of,
    instal+ments? of, deposit, subtotal, basket, cart, worth, sparen, sie sparen, ersparnis, économisez,
    économie, dont, ahorras?, tax of, members?, member price, trade in, \\d x, \\d for, unit price,
    grundpreis, earn, warranty, gift wrap\\w*, 30 (?:days|tage\\w*)""",
    after=r"[\W_]{0,4}$",
)
LABEL_AFTER = re.compile(r"[^\n:]{1,25}\n")
FORMER_AFTER = re.compile(r"[ (]{0,2}(?:RRP|MSRP|UVP)\)? ?\n")
OTHER_AFTER = re.compile(
    r" ?(?:(?:/|per |a |pro |par )\s?(?:\d{0,4} ?)(?:mo|month|week|wk|monat|mois|mes|kg|g|l|ml|litre|liter|oz|lb|m)\b"
    r"|(?:in )?(?:rewards?|points)\b|with (?:affirm|klarna|afterpay|code|coupon|trade.in|membership|clubcard)\b"
    r"|off\b|monthly|discount|cashback|rabatt|gespart|deposit|voucher|or more|de réduction|d.éco)",
    re.IGNORECASE,
)
UNTAXED_AFTER = re.compile(r"[ (]{0,2}(?:ex(?:cl?)?(?:uding)?\.? ?(?:vat|tax|btw|gst)|HT\b|netto|zzgl\.? mwst)", re.I)
UNTAXED_BEFORE = _any("ex(?:cl?)? (?:vat|tax), netto", after=r"[\W_]{0,4}$")

_SHIPPING = (
    r"(?:shipping|delivery|postage|p ?& ?p|s ?& ?h|carriage|versand(?:kosten)?|lieferung|porto|livraison|frais de port"
    r"|env[ií]o|spedizione|verzend(?:kosten|ing)|frakt|dostawa)"
)
_FREE = r"(?:free|kostenlos\w*|kostenfrei\w*|gratis|gratuite?|gratuit[ao]|offerte?s?|fri|darmowa)"
FREE = re.compile(_FREE, re.IGNORECASE)
SHIPPING_WORD = re.compile(_SHIPPING, re.IGNORECASE)
SMALL_PRINT = _any(
    """vat, tax, mwst, learn more, details, reviews?, size guide, financ\\w+, klarna, brands?, vendors?,
    manufacturers?, warranty"""
)
SHIPPING_BEFORE = re.compile(
    rf"\b{_SHIPPING}(?:[^\S\n]\(?(?:costs?|fee|charge|rate|is|and|&|handling|packing|to|the|within|uk|us|standard|flat"
    r"|only|just|for|at)\)?){0,4}[\s:–-]{0,4}\+?$",
    re.IGNORECASE,
)
SHIPPING_AFTER = re.compile(rf" ?(?:(?:for|de|di|uk|us|standard|flat|flat.rate) ){{0,2}}{_SHIPPING}(?!\w| ?:)", re.I)
FREE_SHIPPING = re.compile(
    rf"\b(?:(?<![a-z]-){_FREE} (?:(?:uk|us|standard|ground|next.day|tracked) ){{0,2}}{_SHIPPING}"
    rf"|{_SHIPPING}(?: is)?[\s:]{{1,3}}{_FREE}"
    rf"|versandkostenfrei|ships free|{_SHIPPING} included|incl(?:\.|uding|udes) {_SHIPPING})\b",
    re.IGNORECASE,
)
CONDITION = _any(
    """over, above, orders?, spend, from, when, if, members?, prime, eligible, qualif\\w+, minimum, select\\w*,
    no, not, ab, dès, à partir, desde, superiores?, vanaf, boven, över, oltre, or more, code,
    returns? shipping, (?:to|in) (?:a |any |our |your )?(?:local )?stores?, magasins?, filialen?, collect(?:ion)?"""
)
EXPRESS = _any("express\\w*, expedited, priority, overnight, (?:next|same|named) day, saturday")

OUT_OF_STOCK = _any(
    """out of stock, (?<!almost\\s)(?<!nearly\\s)sold out(?! or unavailable), no stock, discontinued,
    (?:not|not currently|not yet|no longer|none|^0) in stock, (?:currently|temporarily) unavailable,
    no longer available, not available, ^unavailable, when (?:its |it is )?(?:back in stock|available),
    back in stock soon, ausverkauft, vergriffen, nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig),
    rupture de stock, (?:pas|plus|non) (?:en stock|disponible),
    épuisé, indisponible, agotado, sin stock, no disponible, esaurito, non disponibile,
    uitverkocht, niet (?:op voorraad|leverbaar), slutsåld, slut i lager, niedostępny, 在庫切れ, 売り切れ"""
)
DENIED_STOCK = re.compile(r"in stock[?:\s]{1,4}(?:no|0) ?$", re.IGNORECASE | re.MULTILINE)
SERVICE = _any("collect(?:ion)?, pick up, gift wrap\\w*, delivery, shipping, financ\\w+, abholung, if")
PREORDER = _any("pre order, vorbestell\\w+, précommande, preventa")
BACKORDER = _any("back order(?:ed)?, nachbestellt")
IN_STOCK = _any(
    """in stock, ready to ship, available now, ^available$, only \\d+ left, auf lager, lieferbar, vorrätig,
    sofort verfügbar, en stock, disponible, disponibile, op voorraad, i lager, på lager, dostępny, 在庫あり"""
)

NO_RESULTS = _any(
    """no (?:\\w+ ){0,2}(?:results?|products?|match(?:es)?|items?), nothing (?:was )?(?:found|match\\w+),
    (?<!\\d)0 (?:results|products|items found|treffer|ergebnisse), (?:not|nt|n.t) (?:find|match) any,
    no product that, keine (?:\\w+ )?(?:treffer|ergebnisse|produkte|artikel), aucun (?:résultat|produit),
    sin resultados, no se encontr\\w+, nessun (?:risultato|prodotto), geen (?:resultaten|producten)"""
)
CHALLENGE = _any(
    """captcha, just a moment, checking your browser, (?:are|re) (?:a |not a )?(?:human|robot), are you a,
    access denied, unusual traffic, automated (?:access|requests|traffic), attention required, bot detect\\w+,
    pardon our interruption, request (?:was )?blocked, been blocked"""
)
ACTION = _any(
    """(?:shopping |view |my )?(?:cart|basket|bag), checkout, log in, log out, log off, sign in, sign out,
    register, (?:my )?account, wishlist, compare, add, add (?:to|item|product)[\\w-]*, (?:cart|basket) add,
    buy, buy now, remove, delete, warenkorb, panier, carrito, newsletter, subscribe, unsubscribe, wp admin,
    currency"""
)
NO_PRODUCTS = _any(
    """about, contact, privacy, terms, legal, polic(?:y|ies), returns, faq, help, blogs?, news, careers, jobs,
    press, impressum, agb, datenschutz, kontakt, cookies, shipping, delivery, sort, order by, filter, feed"""
)
CATALOGUE = _any(
    """search, suche, shop, store, products?, catalog(?:ue)?, categor(?:y|ies|ie), collections?, all, range,
    browse, departments?, price list, stock, produkte, kategorie, sortiment, produits, boutique, productos,
    tienda"""
)
SAYS_NOTHING = re.compile(
    r"(?i)(?:(?:view|see|show|read|learn|more|full|product|item|details?|info|buy|shop|now|go|open|select|options"
    r"|mehr|ansehen|voir|sale|new)\W{0,3}){1,4}"
)
NEXT_PAGE = _any("next, (?:load|show) more, more results, weiter, nächste, suivant, siguiente, volgende, page[=/]\\d+")

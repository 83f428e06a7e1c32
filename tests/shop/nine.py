"""Nine shops with the search and markup of real platforms, and the table that they should give."""

from urllib.parse import urlsplit

from crawler.demo import shops as demo_shops
from crawler.demo.shops import Item, beside, document, json_ld, matching
from tests.support.site import Reply, redirect

QUERY = demo_shops.QUERY
GONE = (404, "")


def routes(shop, wait=0):
    """A shop is given the path and query; the fields of a POST come as a query too."""

    def route(request):
        posted = f"?{request.body.decode()}" if request.command == "POST" else ""
        status, body = shop(request.path + posted)
        return redirect(body) if status == 302 else Reply(body, status, wait=wait)

    return route


def cards(items, href, price):
    listed = "".join(f'<article><h2><a href="{href(i)}">{i.name}</a></h2><p>{price(i)}</p></article>' for i in items)
    return listed or "<p>No matches were found.</p>"


def prestashop(target, items=beside(Item("Aurora K2 Kettle Inox", "47.90", shipping="4.90"))):  # noqa: B008
    header = """<form method="get" action="/recherche"><input type="hidden" name="controller" value="search">
        <input type="text" name="s" placeholder="Rechercher"></form>"""
    href, price = lambda item: f"/cuisine/12-{item.slug}.html", lambda item: item.price.replace(".", ",") + "\xa0€"
    if target == "/" or target.startswith("/recherche?controller=search&"):
        return document("Maison", header, cards(matching(items, target, "s"), href, price), language="fr")
    for item in (item for item in items if target == href(item)):
        main = f'<h1>{item.name}</h1><span class="current-price">{price(item)}</span>'
        return document(item.name, header, main, json_ld(item, {"price": item.price, "url": target}, "EUR"))
    return GONE


def closed_shopify(target, items=beside(Item("Aurora K2 Kettle", "58.00", shipping="5"))):  # noqa: B008
    """With Shopify's default robots.txt, which keeps robots out of the search."""
    entries = "".join(f"<url><loc>/products/{item.slug}</loc></url>" for item in items)
    files = {
        "/robots.txt": "User-agent: *\nDisallow: /search\nDisallow: /cart\nSitemap: /sitemap.xml",
        "/sitemap.xml": "<sitemapindex><sitemap><loc>/sitemap_blogs_1.xml</loc></sitemap>"
        "<sitemap><loc>/sitemap_products_1.xml</loc></sitemap></sitemapindex>",
        "/sitemap_products_1.xml": f"<urlset>{entries}</urlset>",
    }
    return (200, files[target]) if target in files else demo_shops.shopify(items)(target)


def posted_rdfa(target, items=beside(Item("Aurora K2 Kettle", "52.00"))):  # noqa: B008
    header = """<form method="post" action="/login"><input name="user"><input type="password" name="pw"></form>
        <form method="post" action="/basket"><input type="text" name="q" value="1"></form>
        <form method="post" action="/find.php"><input type="hidden" name="token" value="t0k">
        <input name="words"><input type="submit" value="Search"></form>"""
    href = lambda item: f"/item.php?id={items.index(item)}"  # noqa: E731
    if target == "/" or target.startswith("/find.php?token=t0k&"):
        return document("Ironmonger", header, cards(matching(items, target, "words"), href, lambda i: f"${i.price}"))
    for item in (item for item in items if target == href(item)):
        main = f"""<div vocab="https://schema.org/" typeof="Product"><h1 property="name">{item.name}</h1>
            <div property="offers" typeof="Offer"><meta property="priceCurrency" content="USD">
            $<span property="price">{item.price}</span><link property="availability" href="{item.availability}"></div>
            <p>Shipping: $3.00</p></div>"""
        return document(item.name, header, main)
    return GONE


def opensearch_opengraph(target, items=beside(Item("Aurora K2 Kettle Edelstahl", "1049.00"))):  # noqa: B008
    link = '<link rel="search" type="application/opensearchdescription+xml" href="/os.xml">'
    if target == "/os.xml":
        return (
            200,
            '<OpenSearchDescription><Url type="text/html" template="/s?w={searchTerms}"/></OpenSearchDescription>',
        )
    if target == "/" or target.startswith("/s?"):
        return document(
            "Laden", "", cards(matching(items, target, "w"), lambda i: f"/p/{i.slug}", lambda i: "9 €"), link
        )
    for item in (item for item in items if target == f"/p/{item.slug}"):
        head = """<meta property="product:price:amount" content="1.049,00">
            <meta property="product:price:currency" content="EUR"><meta property="og:availability" content="instock">"""
        return document(item.name, "", f"<h1>{item.name}</h1><p>Kostenloser Versand</p>", head, "de")
    return GONE


def plain_html(target, items=beside(Item("Aurora K2 Kettle", "51.25", was="60.00"))):  # noqa: B008
    path = urlsplit(target).path
    if path == "/":
        return 200, '<h1>Bobs</h1><a href="about.html">About us</a> <a href="kettles.html">Kettles and toasters</a>'
    if path == "/kettles.html":
        rows = (f'<tr><td><a href="{item.slug}.html">{item.name}</a><td>${item.price}' for item in items)
        return 200, f"<table>{''.join(rows)}</table>"
    for item in (item for item in items if path == f"/{item.slug}.html"):
        return 200, (
            f"<title>{item.name}</title><h1>{item.name}</h1><p><strike>${item.was}</strike> <b>${item.price}</b></p>"
            "<p>In stock</p><p>Free shipping on orders over $100</p><h3>Related products</h3><p>Descaler $3.00</p>"
        )
    return GONE


def blocking(target):
    return 403, "<title>Just a moment...</title>"


_demo = list(demo_shops.SHOPS.values())
# In the right order: the shop, whether it has a search that robots may use, price, shipping, currency, availability.
TABLE = {
    "plain HTML": (plain_html, False, "51.25", None, "USD", "in-stock"),
    "Shopify": (_demo[0], True, "54.00", "0.00", "USD", "in-stock"),
    "POST search, RDFa": (posted_rdfa, True, "52.00", "3.00", "USD", "in-stock"),
    "WooCommerce": (_demo[1], True, "49.50", "6.95", "USD", "in-stock"),
    "Shopify, search closed": (closed_shopify, False, "58.00", "5.00", "USD", "in-stock"),
    "PrestaShop": (prestashop, True, "47.90", "4.90", "EUR", "in-stock"),
    "OpenSearch, OpenGraph": (opensearch_opengraph, True, "1049.00", "0.00", "EUR", "in-stock"),
    "Magento": (_demo[2], True, "44.99", None, "USD", "out-of-stock"),
    "blocking": (blocking, False, None, None, None, None),
}


def row(offer):
    price, shipping = (None if amount is None else str(amount) for amount in (offer.price, offer.shipping))
    return price, shipping, offer.currency, offer.availability

"""The time to read large and hostile shop pages, at two sizes: python -m benchmarks.shop_pages"""

import time

from crawler.jobs.shop.leads import link_leads
from crawler.jobs.shop.matching import Wanted
from crawler.jobs.shop.quoting import Quoter
from crawler.web.page import Page
from crawler.web.site_search import search_forms

PIECES = {
    "cards": '<li class="card"><h3><a href="/p/{n}">Aurora K{n} Kettle</a></h3><span class="price">${n}.00</span></li>',
    "namesakes": '<div><a href="/p/{n}">Aurora K2 Kettle</a> <s>$9</s> $5</div>',
    "amounts": "${n} ",
    "digits": "1 111 ",
    "headings": "<h2>Related</h2><h3>x</h3>",
    "badges": '<i class="badge-sold-out">Sold out</i>$1',
    "nesting": "<div>" * 200 + "<b>$1</b>" + "</div>" * 200,
    "microdata": '<p itemscope itemtype="https://schema.org/Product"><b itemprop="name">Aurora K2 Kettle {n}</b></p>',
    "JSON-LD": '<script type="application/ld+json">{{"name":"Aurora K2 Kettle","offers":{{"price":{n}}}}}</script>',
    "styles": ".a{{line-through ",
    "forms": '<form class="search"><input name="q">',
}


def main():
    for name, piece in PIECES.items():
        timings = []
        for size in (500_000, 5_000_000):
            body = "".join(piece.format(n=n) for n in range(size // len(piece)))
            began = time.process_time()
            page = Page("https://shop.example/", f"<h1>Aurora K2 Kettle</h1>{body}")
            quoter = Quoter(page, Wanted("Aurora K2 kettle"), None, None)
            quoter.own_quotes(False), quoter.listed_quotes(), list(quoter.rows()), search_forms(page, "x")
            list(link_leads(quoter, True, "x"))
            timings.append(f"{size / 1e6:g} MB in {time.process_time() - began:5.2f}s")
        print(f"{name:10}", *timings, sep="  ", flush=True)


if __name__ == "__main__":
    main()

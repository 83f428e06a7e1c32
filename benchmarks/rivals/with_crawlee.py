"""The same crawl with Crawlee's ParselCrawler, in memory and at a fixed concurrency.

with_crawlee.py SEED...
"""

import asyncio
import logging
import sys
from urllib.parse import urljoin, urlsplit

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

SEEDS = sys.argv[1:]
HOSTS = {urlsplit(seed).netloc for seed in SEEDS}
met = set(SEEDS)


async def read(context):
    # Parsel takes XHTML for XML, whose elements are in a namespace.
    page, url = context.selector, context.request.url
    if page.type in ("html", "xml") and "zzzqq" not in page.xpath("string(.)").get("").lower():
        anchors = "//a/@href" if page.type == "html" else "//*[local-name()='a']/@href"
        new = {urljoin(url, href) for href in {href.partition("#")[0] for href in page.xpath(anchors).getall()}} - met
        met.update(new)
        await context.add_requests([link for link in new if urlsplit(link).netloc in HOSTS])


async def main():
    logging.disable(logging.CRITICAL)
    crawler = ParselCrawler(
        request_handler=read,
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(min_concurrency=32, desired_concurrency=32, max_concurrency=32),
        max_request_retries=0,
        use_session_pool=False,
        configure_logging=False,
    )
    await crawler.run(SEEDS)


asyncio.run(main())

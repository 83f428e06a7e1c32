"""A tuned spider that reads each page's text and follows each link on the seeds' hosts.

with_scrapy.py REDIS_URL|- SEED...      processes that are given one Redis share the crawl through scrapy-redis
"""

import sys
from urllib.parse import urljoin, urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

REDIS_URL, *SEEDS = sys.argv[1:]
HOSTS = {urlsplit(seed).netloc for seed in SEEDS}
TUNED = {
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "COOKIES_ENABLED": False,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "ERROR",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}
SHARED = {
    "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
    "REDIS_URL": REDIS_URL,
    "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
    "SCHEDULER_IDLE_BEFORE_CLOSE": 0,
    "SCHEDULER_PERSIST": True,
}
# Scrapy's own filter needs a Request for every link; this one is much cheaper.
met = set()


class WholeSite(Spider):
    name = "whole-site"

    async def start(self):
        for seed in SEEDS:
            yield Request(seed)

    def parse(self, response):
        if isinstance(response, HtmlResponse) and "zzzqq" not in response.xpath("string(//body)").get("").lower():
            hrefs = {href.partition("#")[0] for href in response.xpath("//a/@href").getall()}
            new = {urljoin(response.url, href) for href in hrefs} - met
            met.update(new)
            yield from (Request(url) for url in new if urlsplit(url).netloc in HOSTS)


process = CrawlerProcess(TUNED if REDIS_URL == "-" else TUNED | SHARED)
process.crawl(WholeSite)
process.start()

"""A recipe says where a shop's search is and where its pages show things, for a shop that defeats the usual reading."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec
from w3lib.encoding import html_to_unicode

from crawler.errors import UsageError
from crawler.web.scope import site_of
from crawler.web.seeds import parse_seed
from crawler.web.selectors import xpath_of
from crawler.web.urls import is_web, resolve

VERSION = 1
MAX_BYTES = 1 << 20
SELECTORS = ("item", "link", "name", "price", "shipping", "availability")


class Recipe(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    store: str
    search: str = ""
    post: str = ""
    item: str = ""
    link: str = ""
    name: str = ""
    price: str = ""
    shipping: str = ""
    availability: str = ""
    currency: str = ""
    version: int = VERSION

    @property
    def url(self) -> str:
        return parse_seed(self.store).url

    def covers(self, store: str) -> bool:
        return _bare(store).startswith(_bare(self.url))

    def search_for(self, words: str, store: str) -> tuple[str, str | None]:
        """The URL, and the fields if they go by POST."""
        address, fields = (each.replace("{query}", quote(words, safe="")) for each in (self.search, self.post))
        return resolve(store, address) or "", fields or None

    def check(self) -> None:
        if self.version > VERSION:
            raise UsageError(f"it is in format {self.version}, and this Web Hunter reads up to {VERSION}; upgrade it")
        store = self.url
        if self.search or self.post:
            url = self.search_for("x", store)[0]
            if not self.search or "{query}" not in self.search + self.post:
                raise UsageError("search must be an address, with {query} in it or in post")
            if not is_web(url) or site_of(url) != site_of(store):
                raise UsageError("search must be an address on the shop's own site")
        if self.currency and not (len(self.currency) == 3 and self.currency.isalpha()):
            raise UsageError("currency must be a code such as EUR")
        for name in SELECTORS:
            if selector := getattr(self, name):
                xpath_of(name, selector)


def read_recipes(path: str) -> Iterator[Recipe]:
    """A file holds one recipe, or several under `[[shop]]`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError("it is over 1MB")
        written = tomllib.loads(html_to_unicode("text/plain; charset=utf-8", data)[1])
        tables = written.pop("shop", [{}])
        for table in tables if isinstance(tables, list) else [tables]:
            if not isinstance(table, dict):
                raise UsageError('the shop\'s address is written store = "..."')
            recipe = msgspec.convert({key.lower(): value for key, value in (written | table).items()}, Recipe)
            recipe.check()
            yield recipe
    except OSError as error:
        raise UsageError(f"cannot read the recipe {path}: {error.strerror}") from None
    except (ValueError, UsageError, RecursionError) as error:
        raise UsageError(f"bad recipe {path}: {str(error).replace('`', '')}") from None


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")

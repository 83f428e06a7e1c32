"""Finds a site's own search: its search forms, and its OpenSearch description."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, urlencode

from lxml import etree
from lxml.etree import _Element as Element

from crawler.web.fetch import Response
from crawler.web.page import Page
from crawler.web.urls import is_web, resolve

_MAX_FORMS = 200
_BOX_NAMES = frozenset({"q", "s", "query", "search", "keys", "keyword", "keywords", "term", "terms", "search_query"})
_NO_BOX = ("hidden", "submit", "image", "radio", "checkbox", "button", "reset")
_SEARCHING = re.compile(
    r"search|(?<![a-z])(?:find|such|zoek|busca|busqueda|cerca|s[oö]k(?![a-z])|szukaj|hled|pesquis)|suche|recherch|ricerca"
)
_OTHER_PURPOSE = re.compile(
    r"log[-_ ]?[io]n|sign[-_ ]?(?:in|up)|passw|newsletter|subscri|mailing|e-?mail|coupon|voucher|add[-_ ]?to"
    r"|(?<![a-z])(?:cart|basket|checkout|warenkorb|panier|register|contact|comment|wishlist|delete)(?![a-z])"
)
_OTHER_SUBJECT = re.compile(
    r"post[-_ ]?code|postal|(?<![a-z])zip|locator|store[-_ ]?finder|tracking|order[-_ ]?(?:id|n)"
)
_TEMPLATE_PARAMETER = re.compile(r"\{([^{}]*)\}")
_OPENSEARCH_DEFAULTS = {"startPage": "1", "startIndex": "1", "inputEncoding": "UTF-8", "outputEncoding": "UTF-8"}


class Search(NamedTuple):
    url: str
    form: str | None = None
    """The URL-encoded fields of a search that is sent by POST."""


def search_forms(page: Page, words: str) -> list[Search]:
    """Only forms with one text box that is plainly for searching: no other is safe to send. The plainest first."""
    found = [each for form in islice(page.root.iter("form"), _MAX_FORMS) if (each := _filled_in(page, form, words))]
    return list(dict.fromkeys(search for _, search in sorted(found, key=lambda each: -each[0])))


def opensearch_descriptions(page: Page) -> list[str]:
    links = (link for link in page.root.iter("link") if "search" in link.get("rel", "").lower().split())
    hrefs = (link.get("href") for link in links if "opensearch" in link.get("type", ""))
    return [url for href in hrefs if href and (url := resolve(page.base, href)) and is_web(url)]


def opensearch_searches(description: Response, words: str) -> Iterator[Search]:
    root = xml_root(description.body)
    values = {**_OPENSEARCH_DEFAULTS, "searchTerms": quote(words, safe="")}

    def filled(template: str) -> str:
        return _TEMPLATE_PARAMETER.sub(lambda name: values.get(name[1], ""), template)

    for address in () if root is None else root.iter("{*}Url"):
        url = resolve(description.url, filled(address.get("template", "")))
        if url and is_web(url) and "html" in address.get("type", ""):
            parameters = address.iter("{*}Param", "{*}Parameter")
            fields = filled("&".join(f"{each.get('name')}={each.get('value')}" for each in parameters))
            if address.get("method", "get").lower() == "post":
                yield Search(url, fields)
            else:
                yield Search(url + f"{'&' if '?' in url else '?'}{fields}" * bool(fields))


def xml_root(body: bytes) -> Element | None:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    return etree.fromstring(body.lstrip(), parser) if b"<" in body[:100] else None


def _filled_in(page: Page, form: Element, words: str) -> tuple[int, Search] | None:
    """The search, with the number of signs that it is one."""
    boxes = [field for field in form.iter("input", "textarea") if field.get("name") and _type(field) not in _NO_BOX]
    if len(boxes) != 1 or _type(box := boxes[0]) not in ("text", "search"):
        return None
    buttons = [field for field in form.iter("input", "button") if _type(field) in ("submit", "image")][:1]
    action, posted = form.get("action", "").partition("#")[0].strip(), form.get("method", "").lower() == "post"
    # The host's name says nothing of the form, and a shop may live in a folder called `cart`.
    endpoint = action.split("//", 1)[-1].partition("/")[2] if "//" in action else action
    last_part = endpoint.rstrip("/").rpartition("/")[2].lower()
    about_form = f"{last_part if _SEARCHING.search(last_part) else endpoint.lower()} {_description(form)}"
    about_controls = " ".join(map(_description, [box, *buttons]))
    fields = list(_preset_fields(form))
    about_fields = " ".join(f"{name} {value}" for name, value in fields if len(value) < 30).lower() * posted
    about = f"{about_form} {about_controls}"
    # A search's class may name its neighbour in the page's header, as `search-and-cart` does.
    is_plain = not posted and _SEARCHING.search(last_part)
    if _OTHER_PURPOSE.search(
        f"{last_part} {about_controls}" if is_plain else f"{about} {about_fields}"
    ) or _OTHER_SUBJECT.search(about):
        return None
    said = [_type(box) == "search", bool(_SEARCHING.search(about_form)), bool(_SEARCHING.search(about_controls))]
    name = box.get("name", "")
    # A POST may change something, so a box's customary name is not enough for it.
    if not (any(said) or (name.lower() in _BOX_NAMES and not posted)):
        return None
    fields.append((name, words))
    if posted:
        fields += [(each.get("name", ""), each.get("value", "")) for each in buttons if each.get("name")]
    url = resolve(page.base, action) if action else page.url
    if not url or not is_web(url):
        return None
    encoded = urlencode(fields, quote_via=quote)
    search = Search(url, encoded) if posted else Search(f"{url.partition('?')[0]}?{encoded}")
    return sum(said) + (name.lower() in _BOX_NAMES) + 2 * ("product" in f"{about} {fields}"), search


def _preset_fields(form: Element) -> Iterator[tuple[str, str]]:
    """What a browser sends of the fields that its user leaves alone."""
    for field in form.iter("input", "select"):
        name, kind = field.get("name"), _type(field)
        if not name or field.get("disabled") is not None:
            continue
        if field.tag == "select":
            options = sorted(field.iter("option"), key=lambda option: option.get("selected") is None)
            yield from ((name, option.get("value", option.text or "")) for option in options[:1])
        elif kind == "hidden":
            yield name, field.get("value", "")
        elif kind in ("radio", "checkbox") and field.get("checked") is not None:
            yield name, field.get("value", "on")


def _type(field: Element) -> str:
    if field.get("type", "text").lower() == "text" and re.search(r"display:\s*none", field.get("style", "")):
        return "hidden"
    return field.get("type", "").lower() or {"input": "text", "button": "submit"}.get(str(field.tag), str(field.tag))


def _description(element: Element) -> str:
    attributes = ("role", "id", "class", "name", "placeholder", "aria-label", "title", "alt", "value")
    text = "".join(element.itertext())[:100] if element.tag == "button" else ""
    return " ".join([text, *(element.get(name, "")[:300] for name in attributes)]).lower()

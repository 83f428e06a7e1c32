"""Where a link sits in the structure of its page."""

import re
from enum import IntFlag, auto
from functools import lru_cache
from typing import NamedTuple

from lxml.etree import _Element as Element

from crawler.guidance.estimate.evidence import Column, squash
from crawler.guidance.estimate.lessons import group_key
from crawler.web.links import Link


class Role(IntFlag):
    NAVIGATION = auto()
    CONTENT = auto()
    PROSE = auto()
    LIST = auto()
    TABLE = auto()
    HEADING = auto()
    CODE = auto()
    NEXT = auto()


_NAVIGATION, _CONTENT, _PROSE, _LIST, _TABLE, _HEADING, _CODE, _NEXT = (role.value for role in Role)
_ROLES = {
    **dict.fromkeys(("nav", "header", "footer", "aside"), _NAVIGATION),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), _HEADING),
    **dict.fromkeys(("li", "dt"), _LIST),
    **dict.fromkeys(("pre", "code"), _CODE),
    "p": _PROSE,
    "td": _TABLE,
}
_LISTS = ("ul", "ol", "dl")
_SECTIONS = frozenset((*_LISTS, "table", "section", "nav"))
_NAVIGATION_NAME = re.compile(r"(?:^|\s)(?!has|with|no)\S*(?:nav|menu|sidebar|footer|breadcrumb)", re.IGNORECASE)


class _Spot(NamedTuple):
    section: int
    place: int
    role: int
    list_depth: int
    subitems: int
    few_siblings: int


class PlacementReader:
    """Reads the links of one page. Each ancestor is read once, however many links it holds."""

    def __init__(self, page_url: str) -> None:
        self._page_url = page_url
        self._page = group_key(Column.PARENT, page_url)
        self._spots: dict[Element | None, _Spot] = {None: _Spot(group_key(Column.SECTION, page_url), 0, 0, 0, 0, 0)}

    def read(self, link: Link, first_sighting: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The columns from PARENT to ROLE, and those from LIST_DEPTH to FEW_SIBLINGS."""
        spot, roles = self._spots[None], 0
        if link.elements:
            # A link that is in both the menu and the text is usually first in one and last in the other.
            for element in (link.elements[-1], link.elements[0]) if len(link.elements) > 1 else link.elements:
                other = self._spot(element.getparent())
                if not (other.role & _NAVIGATION and roles & _CONTENT):
                    spot = other
                roles |= _NAVIGATION if other.role & _NAVIGATION else other.role | _CONTENT
                if element.get("rel") == "next" or element.get("accesskey") in ("n", "N"):
                    roles |= _NEXT
        groups = (self._page, spot.section, spot.place) if first_sighting else (0, 0, 0)
        return (*groups, roles), (spot.list_depth, spot.subitems, spot.few_siblings)

    def _spot(self, element: Element | None) -> _Spot:
        spots, unread = self._spots, []
        while element is not None and element not in spots:
            unread.append(element)
            element = element.getparent()
        spot = spots[element]
        for element in reversed(unread):
            section, place, role, list_depth, subitems, few_siblings = spot
            tag = str(element.tag)
            place, own_role = _step(place, tag, element.get("class") or element.get("id") if tag == "div" else None)
            if tag in _SECTIONS:
                section = group_key(Column.SECTION, f"{self._page_url}{len(spots)}")
                list_depth = min(255, list_depth + 48 * (tag in _LISTS))
                few_siblings = 255 - squash(len(element))
            elif own_role == _LIST:
                subitems = squash(_subitems(element))
            elif tag == "div" and element.get("role") == "navigation":
                own_role = _NAVIGATION
            spot = spots[element] = _Spot(section, place, role | own_role, list_depth, subitems, few_siblings)
        return spot


@lru_cache(maxsize=4096)
def _step(place: int, tag: str, name: str | None) -> tuple[int, int]:
    """The place one level further in, and the role that this level adds."""
    role = _NAVIGATION if name and _NAVIGATION_NAME.search(name[:200]) else _ROLES.get(tag, 0)
    return group_key(Column.PLACE, f"{place} {tag} {name}"), role


def _subitems(item: Element) -> int:
    holder = item if item.tag == "li" else item.getnext()
    if holder is None or holder.tag == "dt":
        return 0
    inner = next(holder.iterchildren(*_LISTS), None)
    return 0 if inner is None else len(inner)

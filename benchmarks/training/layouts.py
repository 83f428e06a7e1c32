"""Renders a tree of pages as a site, in a style drawn at random."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchmarks.training.sites import HOST, ORIGIN, Site

_LISTINGS = {
    "list": ("<ul>{}</ul>", "<li>{link}</li>"),
    "described": ("<ul>{}</ul>", "<li>{link} - {blurb}</li>"),
    "table": ("<table>{}</table>", "<tr><td>{link}</td><td>{blurb}</td></tr>"),
    "cards": ('<div class="cards">{}</div>', '<div class="card"><h3>{link}</h3><p>{blurb}</p></div>'),
    "more": ("<div>{}</div>", '<div><h3>{title}</h3><p>{blurb} <a href="{url}">Read more</a></p></div>'),
    "prose": ("<div>{}</div>", "<p>{blurb} See {link}.</p>"),
    "bare": ("{}", "{link}<br>"),
}
_MENUS = ("<nav><ul>{}</ul></nav>", '<div class="menu"><ul>{}</ul></div>', "<div><ul>{}</ul></div>")


@dataclass(eq=False)
class Node:
    title: str
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    featured: list["Node"] = field(default_factory=list)
    """Pages elsewhere in the tree that this one also links to."""
    extension: str = ""
    is_home: bool = False
    """Whether the pages below it show its menu."""
    url: str = ""

    def walk(self, trail: tuple["Node", ...] = ()) -> Iterator[tuple["Node", ...]]:
        """The trail from the root to each page."""
        yield (*trail, self)
        for child in self.children:
            yield from child.walk((*trail, self))


def filler(rng: random.Random, count: int) -> str:
    syllables = ("ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "po", "ri", "su", "te", "vo", "za")
    return " ".join("".join(rng.choices(syllables, k=3)) for _ in range(count))


def publish(name: str, root: Node, rng: random.Random) -> Site:
    trails = list(root.walk())
    addressing = rng.choice(("folders", "files", "clean", "hosts", "numbers"))
    for number, trail in enumerate(trails):
        trail[-1].url = _address(trail, number, addressing)
    menu, has_crumbs, is_translated = rng.choice(_MENUS), rng.random() < 0.5, rng.random() < 0.3
    by_url = {trail[-1].url: trail for trail in trails}

    def read(url: str) -> bytes | None:
        if url.startswith(f"{ORIGIN}/es/"):
            return f"<title>Universidad</title><p>{filler(random.Random(url), 80)}</p>".encode()
        if url not in by_url:
            return None
        trail = by_url[url]
        node, own = trail[-1], random.Random(name + url)
        body = f"<h1>{node.title}</h1><p>{node.text} {filler(own, own.randrange(10, 150))}</p>"
        if node.extension:
            return body.encode()
        home = next(step for step in reversed(trail) if step.is_home)
        top = "" if home is node else menu.format("".join(f"<li>{_link(item)}</li>" for item in [home, *home.children]))
        top += f"<div class='breadcrumb'>{' / '.join(map(_link, trail[:-1]))}</div>" if has_crumbs else ""
        body += _listing(node.children, own) + _listing(node.featured, own)
        chores = [f'<a href="{ORIGIN}/{word.lower()}">{word}</a>' for word in ("Privacy", "Login", "Feedback")]
        chores += [f'<a href="{ORIGIN}/es/{_slug(node)}">Español</a>'] * is_translated
        return f"<title>{node.title}</title>{top}{body}<footer>{_link(root)} {' '.join(chores)}</footer>".encode()

    return Site(name, root.url, read)


def _address(trail: Sequence[Node], number: int, addressing: str) -> str:
    node, slugs = trail[-1], [_slug(step) for step in trail[1:]]
    origin = ORIGIN
    if not slugs:
        return f"{origin}/"
    if addressing == "numbers":
        return f"{origin}/files/{number}{node.extension}" if node.extension else f"{origin}/page.php?id={number}"
    if addressing == "hosts" and (homes := [depth for depth, step in enumerate(trail[1:]) if step.is_home]):
        origin, slugs = f"http://{slugs[homes[-1]]}.{HOST}", slugs[homes[-1] + 1 :]
    ending = node.extension or {"folders": "/", "files": "/index.html" if node.children else ".html"}.get(
        addressing, ""
    )
    return f"{origin}/{'/'.join(slugs)}{ending}"


def _slug(node: Node) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", node.title.lower()))


def _link(node: Node) -> str:
    return f'<a href="{node.url}">{node.title}</a>'


def _listing(nodes: Sequence[Node], rng: random.Random) -> str:
    outer, item = rng.choice(list(_LISTINGS.values()))
    items = (item.format(link=_link(node), url=node.url, title=node.title, blurb=filler(rng, 8)) for node in nodes)
    return outer.format("".join(items))

"""The graph as GraphML or DOT."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from crawler.corpus.graph import Graph, Kind
from crawler.units import printable

_NOT_XML = re.compile("[\ufffe\uffff]")


def graphml(graph: Graph, kinds: Sequence[Kind]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, owner in (("url", "node"), ("title", "node"), ("kind", "edge")):
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="string"/>\n'
    yield '<graph edgedefault="directed">\n'
    for page, url, title in _pages(graph):
        title = escape(_NOT_XML.sub("", title))
        yield f'<node id="n{page}"><data key="url">{escape(url)}</data><data key="title">{title}</data></node>\n'
    for kind in kinds:
        for source, target in graph.pairs(kind):
            yield f'<edge source="n{source}" target="n{target}"><data key="kind">{kind}</data></edge>\n'
    yield "</graph>\n</graphml>\n"


def dot(graph: Graph, kinds: Sequence[Kind]) -> Iterator[str]:
    styles = {"down": "solid", "side": "dashed", "back": "dotted", "navigation": "dotted"}
    yield "digraph site {\n  node [shape=box];\n"
    for page, url, title in _pages(graph):
        yield f"  n{page} [label={_quoted((title or url).replace('&', '&amp;'))}, URL={_quoted(url)}];\n"
    for kind in kinds:
        for source, target in graph.pairs(kind):
            yield f"  n{source} -> n{target} [kind={kind}, style={styles[kind]}];\n"
    yield "}\n"


def _pages(graph: Graph) -> Iterator[tuple[int, str, str]]:
    """With those that a run has removed since it last classed the links, so that every edge has its ends."""
    query = "SELECT id, coalesce(spelling, url), title FROM urls LEFT JOIN pages USING (id)"
    linked = graph.linked()
    for page, url, title in graph.atlas.database.execute(query):
        if linked[page] or (title is not None and graph.is_itself[page]):
            yield page, url, printable(title or "")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


WRITERS = {"graphml": graphml, "dot": dot}

"""Problems with links."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from crawler.jobs.check.request import Check, Problem, Source
from crawler.units import printable
from crawler.views.base import View

_COLOURS = {"broken": "red", "unverified": "yellow", "advice": "cyan", "mended": "green"}
_SOURCES_SHOWN = 5


class CheckView(View[Check, Problem]):
    formats = (*View.formats, "junit")

    def columns(self) -> Sequence[str]:
        return ("url", "verdict", "reason", "occurrences", "sources", "new")

    def cells(self, problem: Problem) -> Sequence[object]:
        # A spreadsheet's cell holds 32,767 characters.
        sources = "\n".join(map(_place, problem.sources[:100]))[:32_000]
        return (problem.url, problem.verdict, problem.reason, problem.occurrences, sources, problem.new)

    def lines(self, problems: Iterable[Problem]) -> Iterable[str]:
        for problem in problems:
            verdict = click.style(f"{problem.verdict:<10}", fg=_COLOURS[problem.verdict], bold=True)
            new = click.style("  new", fg="green", bold=True) * bool(problem.new)
            yield f"{verdict} {printable(problem.url)}  {click.style(printable(problem.reason), bold=True)}{new}"
            for source in problem.sources[:_SOURCES_SHOWN]:
                yield click.style(f"{'':<11}on {_place(source)}", dim=True)
            if problem.occurrences > _SOURCES_SHOWN:
                yield click.style(f"{'':<11}and {problem.occurrences - _SOURCES_SHOWN:,} more", dim=True)

    def holds_back(self, output: str) -> bool:
        return output == "junit"

    def encoded(self, output: str, problems: Iterable[Problem]) -> Iterable[str]:
        return [self._junit(problems)] if output == "junit" else super().encoded(output, problems)

    def _junit(self, problems: Iterable[Problem]) -> str:
        suites = Element("testsuites")
        suite = SubElement(suites, "testsuite", name=_for_xml(f"links on {self.crawl.title()}"))
        for problem in problems:
            case = SubElement(suite, "testcase", classname=problem.verdict, name=_for_xml(problem.url))
            if problem.verdict in ("broken", "unverified"):
                tag = "failure" if problem.verdict == "broken" else "skipped"
                detail = SubElement(case, tag, message=_for_xml(problem.reason))
                detail.text = "\n".join(_for_xml(_place(source)) for source in problem.sources)
        if not len(suite):
            # Some CI systems fail a report that holds no test.
            SubElement(suite, "testcase", classname="links", name="no link is broken")
        counts = {"tests": len(suite), "failures": len(suite.findall("*/failure")), "errors": 0}
        suite.attrib |= {name: str(n) for name, n in (counts | {"skipped": len(suite.findall("*/skipped"))}).items()}
        indent(suites)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(suites, "unicode")}\n'


def _place(source: Source) -> str:
    return printable(f"{source.url}:{source.line}  {source.anchor}")


def _for_xml(text: str) -> str:
    return printable(text).replace("\ufffe", "").replace("\uffff", "")


VIEW = CheckView

"""Self-contained HTML reports. A kind's `report.html` extends the one in this folder."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crawler.frontier.records import JobStatus
from crawler.summary import summary_of

_templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)


def render_report(status: JobStatus, **values: Any) -> str:
    template = _templates.get_template(f"{status.kind}/report.html")
    return template.render(status=status, summary=summary_of(status), **values)

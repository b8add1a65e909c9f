"""The formats of the report."""

from collections.abc import Callable, Iterable

from fetchbench.report.contents import Report
from fetchbench.report.document import as_json, scorecard_document
from fetchbench.report.html import html_report
from fetchbench.report.lanes.rollouts import rollout_records
from fetchbench.report.markdown import markdown_report
from fetchbench.report.tidy import csv_report


def json_report(report: Report) -> Iterable[str]:
    document = scorecard_document(report.card)
    if report.public:
        document |= {"mirrors": {}, "read_in_browser": []}  # both hold the URLs of sources
    elif report.card.lanes:
        document["rollouts"] = rollout_records(report.card)
    return as_json(document | {"public": report.public, "diagnostics": report.diagnostics}), "\n"


FORMATS: dict[str, Callable[[Report], Iterable[str]]] = {
    "html": html_report,
    "md": markdown_report,
    "csv": csv_report,
    "json": json_report,
}

"""The formats of the report."""

from collections.abc import Callable, Iterable

from fetchbench.report.contents import Report
from fetchbench.report.data import csv_report, json_report
from fetchbench.report.exports import json_lines, qrels, trec_run
from fetchbench.report.html import html_report
from fetchbench.report.markdown import markdown_report

EXPORTS = {"trec": trec_run, "qrels": qrels, "jsonl": json_lines}  # these take `providers`
FORMATS: dict[str, Callable[[Report], Iterable[str]]] = {
    "html": html_report,
    "md": markdown_report,
    "csv": csv_report,
    "json": json_report,
    **EXPORTS,
}

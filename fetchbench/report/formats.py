"""The formats of the report."""

from collections.abc import Callable, Iterable
from pathlib import Path

from fetchbench.config.files import replacing
from fetchbench.errors import InputError
from fetchbench.report.contents import Report
from fetchbench.report.data import csv_report, json_report
from fetchbench.report.exports import json_lines, qrels, trec_run
from fetchbench.report.html import html_report
from fetchbench.report.markdown import markdown_report
from fetchbench.store import Run

EXPORTS = {"trec": trec_run, "qrels": qrels, "jsonl": json_lines}  # these take `providers`
FORMATS: dict[str, Callable[[Report], Iterable[str]]] = {
    "html": html_report,
    "md": markdown_report,
    "csv": csv_report,
    "json": json_report,
    **EXPORTS,
}


def default_path(root: Path, run: Run, form: str = "html", *, public: bool = False) -> Path:
    """Not in the run's folder, which may be a stranger's. Its id was checked when it was opened."""
    return root / "reports" / f"{run.id}{'-public' if public else ''}.{form}"


def write_report(path: Path, pieces: Iterable[str]) -> None:
    """A failure leaves the earlier file whole, and a link is replaced rather than followed."""
    try:
        with replacing(path) as file:
            file.writelines(piece.encode("utf-8") for piece in pieces)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Name another file with -o."
        ) from None

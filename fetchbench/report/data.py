"""The report as data: tidy CSV, with a row for each question and provider, and JSON."""

import csv
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

from fetchbench.analysis.diagnostics.slices import drafted_in
from fetchbench.boards import BOARDS, SCORES
from fetchbench.boards.marks import Cell, mean, median
from fetchbench.grade.scorecard import Row
from fetchbench.report.contents import Report
from fetchbench.report.document import as_json, scorecard_document
from fetchbench.report.escaping import inert, not_a_formula
from fetchbench.report.excerpts import facts_held, title_of
from fetchbench.report.lanes import lanes_among
from fetchbench.report.rollouts import rollout_record

# The same whatever boards a run has, so that the files of many runs can be read as one.
_COLUMNS = (
    *("run", "date", "practice", "board", "provider", "reference", "id", "class", "question"),
    *("calls", "answered"),
    *SCORES,
    *("cause", "missing", "source_rank", "latency_ms", "context_chars", "cost_usd", "error"),
    *("delivered_chars", "page", "supplied"),
    *dict.fromkeys(name for board in BOARDS.values() for name in board.columns),
)


def csv_report(report: Report) -> Iterator[str]:
    # `writerow` returns what its file's `write` does, which here is the line.
    line = csv.writer(SimpleNamespace(write=str), lineterminator="\n").writerow
    yield line(_COLUMNS)
    for row in report.card.rows:
        for cell in row.cells.values():
            record = _record(report, row, cell)
            yield line(_written(record.get(column)) for column in _COLUMNS)


def _record(report: Report, row: Row, cell: Cell) -> dict[str, object]:
    run, item = report.card.run, cell.item
    found = report.findings_of(row)
    answered = [mark for mark in cell.marks if mark.answered]
    return {
        "run": run.id,
        "date": row.date,
        "practice": run.manifest.practice,
        "board": row.board,
        "provider": row.provider,
        "reference": row.reference,
        "id": item.id,
        "class": item.class_,
        "question": title_of(item),
        "calls": len(cell.marks),
        "answered": len(answered),
        **cell.scores,
        "cause": found.misses.get(item.id),
        "missing": "; ".join(fact for fact, is_held in facts_held(cell) if not is_held),
        "source_rank": found.search and found.search.source_ranks.get(item.id),
        "latency_ms": median(mark.latency_ms for mark in answered),
        "context_chars": median(mark.context_chars for mark in answered if mark.has_text),
        "delivered_chars": median(mark.delivered_chars for mark in answered if mark.has_text),
        "page": cell.page,
        "supplied": row.supplied,
        **{name: getattr(cell.marks[0].evidence, name, None) for name in BOARDS[row.board].columns},
        "cost_usd": mean(mark.billed for mark in cell.marks),
        "error": next((mark.reason for mark in cell.marks if not mark.answered), None),
    }


def _written(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return not_a_formula(inert(value)) if isinstance(value, str) else value


def json_report(report: Report) -> Iterable[str]:
    document = scorecard_document(report.card, report.lanes)
    if report.public:
        document |= {"mirrors": {}, "read_in_browser": []}  # both hold the URLs of sources
    elif report.lanes:
        document["rollouts"] = [
            rollout_record(m) for r in lanes_among(report.card.rows) for m in r.marks
        ]
    document |= {"public": report.public, "drafted": drafted_in(report.whole)}
    return as_json(document | {"diagnostics": report.diagnostics}), "\n"

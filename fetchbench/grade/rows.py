"""A row's scores, intervals, latency, sizes and cost, summed up from its cells alone."""

from collections.abc import Iterable, Sequence
from math import fsum
from typing import Any

from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.boards.board import Score
from fetchbench.boards.marks import Cell, Mark, mean, median
from fetchbench.grade.scorecard import Cost, Row
from fetchbench.grade.stats import Interval, mean_interval, median_interval, quantile
from fetchbench.providers.spec import Spec

_COST_PLACES = 10  # enough for any price, and hides binary fractions


def summed(row: Row, spec: Spec) -> Row:
    board = BOARDS[row.board]
    cells = [replace(cell, marks=tuple(cell.marks)) for cell in row.all_cells.values()]  # read once
    marks = [mark for cell in cells for mark in cell.marks]
    texts = [mark for mark in marks if mark.answered and mark.has_text]
    timed = [
        (mark.latency_ms, cell.page)
        for cell in cells
        for mark in cell.marks
        if mark.answered and not mark.shared and mark.latency_ms is not None
    ]
    latencies = [latency for latency, _ in timed]
    totals = board.totals(cells)
    alerts = (*row.alerts, *totals.alerts())
    public = (*row.public_notes, *totals.alerts(), *totals.remarks())
    return replace(
        row,
        n=len(cells),
        pages=len({cell.page for cell in cells}),
        answered=sum(cell.answered for cell in cells),
        scores={s.name: mean(cell.scores[s.name] for cell in cells) for s in board.scores},
        intervals={score.name: interval_of(cells, score) for score in board.scores},
        latency_ms=median(latencies),
        latency_p95_ms=quantile(latencies, 0.95) if timed else None,
        latency_interval=median_interval(latencies, [page for _, page in timed]),
        context_chars=median([mark.context_chars for mark in texts]),
        delivered_chars=median([mark.delivered_chars for mark in texts]),
        cost=_cost(marks, spec, board.success),
        notes=(*public, *totals.advice(), *row.notes),
        public_notes=public,
        alerts=alerts,
        totals=totals,
    )


def interval_of(cells: Iterable[Cell], score: Score) -> Interval | None:
    known = [(value, cell.page) for cell in cells if (value := cell.scores[score.name]) is not None]
    return mean_interval([value for value, _ in known], [page for _, page in known])


def _cost(marks: Sequence[Mark[Any]], spec: Spec, success: str) -> Cost:
    """Calls of unknown cost are counted apart, and are in none of the figures."""
    priced = [mark for mark in marks if mark.billed is not None]
    unpriced = sum(mark.billed is None and not mark.shared for mark in marks)
    if not (calls := sum(not mark.shared for mark in priced)):
        return Cost(unpriced_calls=unpriced)
    total = fsum(mark.billed or 0 for mark in priced)
    full = fsum(mark.scores[success] or 0 for mark in priced)
    listed = spec.cost_is_listed or any(mark.cost is None for mark in priced)
    return Cost(
        basis="listed" if listed else "reported",
        total=round(total, _COST_PLACES),
        per_1000_calls=round(1000 * total / calls, _COST_PLACES),
        per_full_answer=round(total / full, _COST_PLACES) if full else None,
        price_date=spec.price_date if listed else None,
        unpriced_calls=unpriced,
    )

"""Many runs, as each provider's scores over time. Only totals are kept, so any number fit."""

from collections.abc import Iterable
from datetime import date, datetime

from msgspec import Struct

from fetchbench.analysis.learning import Learning, Sighting, learning_from, sightings_in
from fetchbench.boards import BOARDS
from fetchbench.boards.marks import Scores
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.grade.stats import Interval
from fetchbench.store.signature import Signature


class PastRun(Struct, frozen=True, kw_only=True):
    run: str
    started: datetime
    date: date
    signature: Signature
    questions: int
    pages: int
    measured: tuple[str, ...]
    not_measured: tuple[str, ...]
    practice: bool
    finished: bool


class Point(Struct, frozen=True, kw_only=True):
    """One provider on one board in one run."""

    run: str
    date: date
    n: int
    reason: str | None  # why it was not measured
    scores: Scores | None
    intervals: dict[str, Interval | None] | None
    latency_ms: float | None
    supplied: bool


class Trend(Struct, frozen=True):
    board: str
    provider: str
    points: list[Point]


class History(Struct, frozen=True, kw_only=True):
    runs: list[PastRun]  # oldest first
    trends: list[Trend]
    learning: dict[str, dict[str, Learning]]  # by board and provider. It names questions
    warnings: list[str] = []  # of runs that could not be read


class RowTotals(Struct, frozen=True):
    board: str
    provider: str
    point: Point
    sightings: list[Sighting]


class RunTotals(Struct, frozen=True):
    """All that a history needs of one run."""

    entry: PastRun
    rows: list[RowTotals]


def totals_of(card: Scorecard) -> RunTotals:
    rows = [
        RowTotals(row.board, row.provider, _point(card, row), list(sightings_in(card, row)))
        for row in card.rows
    ]
    return RunTotals(_entry(card), rows)


def history_of(runs: Iterable[RunTotals]) -> History:
    distinct = {run.entry.run: run for run in reversed(list(runs))}  # a run and its bundle are one
    in_order = sorted(distinct.values(), key=lambda run: (run.entry.started, run.entry.run))
    rows: dict[tuple[str, str], list[RowTotals]] = {}
    for row in (row for run in in_order for row in run.rows):
        rows.setdefault((row.board, row.provider), []).append(row)
    trends, learning = [], dict[str, dict[str, Learning]]()
    for board, provider in sorted(rows, key=lambda key: (list(BOARDS).index(key[0]), key[1])):
        trends.append(Trend(board, provider, [row.point for row in rows[board, provider]]))
        if sightings := [each for row in rows[board, provider] for each in row.sightings]:
            learning.setdefault(board, {})[provider] = learning_from(sightings)
    return History(runs=[run.entry for run in in_order], trends=trends, learning=learning)


def _point(card: Scorecard, row: Row) -> Point:
    return Point(
        run=card.run.id,
        date=row.date,
        n=row.n,
        reason=row.reason,
        scores=row.scores,
        intervals=row.intervals,
        latency_ms=row.latency_ms and round(row.latency_ms, 2),
        supplied=row.supplied,
    )


def _entry(card: Scorecard) -> PastRun:
    unmeasured = {row.provider for row in card.rows if not row.measured}
    return PastRun(
        run=card.run.id,
        started=card.run.manifest.started,
        date=card.date,
        signature=card.signature,
        questions=len(card.questions),
        pages=len(card.pages),
        measured=tuple(sorted({row.provider for row in card.rows} - unmeasured)),
        not_measured=tuple(sorted(unmeasured)),
        practice=card.run.manifest.practice,
        finished=card.run.finished,
    )

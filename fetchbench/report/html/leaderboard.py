"""One board's view: the decision, the sortable table and the plots."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

from fetchbench.analysis.diagnostics import BoardFindings
from fetchbench.analysis.diagnostics.pooling import Overlap, Pooled
from fetchbench.analysis.history import History
from fetchbench.analysis.lanes.decision import Decision
from fetchbench.grade.scorecard import Row
from fetchbench.report.columns import (
    COST,
    LATENCY,
    SIZE,
    Column,
    cost_columns,
    other_scores,
    score_column,
)
from fetchbench.report.contents import Report
from fetchbench.report.html.breakdowns import Fold, folds
from fetchbench.report.html.charts import Plot, Sample, scatter, timeline
from fetchbench.report.html.questions import most_telling
from fetchbench.report.lanes import lanes_among
from fetchbench.report.numbers import count, dollars, duration
from fetchbench.report.picks import Pick, picks_of
from fetchbench.report.sentences import not_measured, on_trust
from fetchbench.report.slices import heated, trend_table, trends
from fetchbench.report.summary import Summary
from fetchbench.report.table import Table
from fetchbench.store.plan import Item
from fetchbench.wording import listed

_AXES = (
    (COST, "Cost of 1,000 calls", dollars),
    (LATENCY, "Median latency", duration),
    (SIZE, "Tokens in a typical reply", count),
)


class RankedRow(NamedTuple):
    row: Row
    place: int | None  # None if it is not ranked
    is_in_front: bool
    ties: str  # a letter for each group that it cannot be told from


class Together(NamedTuple):
    pooled: Pooled
    overlap: Table


class BoardView(NamedTuple):
    summary: Summary
    picks: list[Pick]
    alerts: list[str]
    score: Column
    costs: list[Column]
    others: list[Column]
    rows: list[RankedRow]
    decision: Decision | None
    example: Item | None
    plots: dict[str, Plot]
    together: Together | None
    trend: tuple[Plot, Table] | None
    folds: list[Fold]


def board_view(report: Report, summary: Summary, *, opens: bool) -> BoardView:
    """The view that `opens` the report also has the warnings that concern the whole run."""
    card, board, measured = report.card, summary.board, summary.measured
    return BoardView(
        summary=summary,
        picks=picks_of(summary),
        alerts=[
            *filter(None, (summary.disagreement, summary.split_readings)),
            *not_measured(card.rows if opens else summary.rows),
            *summary.alerts,
            *(on_trust(card) if opens else ()),
        ],
        score=score_column(summary.score),
        costs=cost_columns(board, measured),
        others=other_scores(board, summary.score, measured),
        rows=list(_rows(summary)),
        decision=report.lanes.decision if lanes_among(measured) and report.lanes else None,
        example=most_telling(report, measured),
        plots=dict(_plots(summary)),
        together=_together(summary, report.diagnostics.get(board.name)),
        trend=_trend(summary, report.history) if report.history else None,
        folds=folds(report, summary),
    )


def _rows(summary: Summary) -> Iterator[RankedRow]:
    """Equal scores share a place. In front are the first, and those that it is not ahead of."""
    values = [summary.value(row) for row in summary.ranked]
    places = {row.provider: 1 + values.index(summary.value(row)) for row in summary.ranked}
    first = next(iter(places), "")
    front = {first, *(name for name, won in summary.ranking.outcomes(first).items() if won < 1)}
    groups = dict(zip(ascii_uppercase, summary.ties, strict=False))
    for row in summary.measured:
        letters = "".join(letter for letter, group in groups.items() if row.provider in group)
        yield RankedRow(row, places.get(row.provider), row.provider in front, letters)


def _plots(summary: Summary) -> Iterator[tuple[str, Plot]]:
    score = summary.score
    for column, caption, written in _AXES:
        samples = {
            row.provider: Sample(amount, summary.value(row), row.intervals[score.name])
            for row in summary.ranked
            if row.intervals and (amount := column.of(row).value) is not None
        }
        if unknown := [row.provider for row in summary.ranked if row.provider not in samples]:
            caption += f", unknown for {listed(unknown, 3)}"
        if plot := scatter(caption, samples, written, lower_is_better=score.lower_is_better):
            yield column.title, plot


def _together(summary: Summary, findings: BoardFindings | None) -> Together | None:
    if not (findings and (pooled := findings.pooled)):
        return None
    by_url = any(each.urls is not None for each in findings.overlaps)

    def shared(each: Overlap) -> float | None:
        either = each.both + each.only_a + each.only_b
        return each.urls if by_url else each.both / either if either else None

    shares = {frozenset((each.a, each.b)): shared(each) for each in findings.overlaps}
    units, names = f"{summary.board.unit}s", pooled.providers
    what = "pages in either’s first five results" if by_url else f"{units} that either got"
    overlap = Table(
        "Provider",
        title="Overlap",
        note=f"Of the {what}, the share that both have. “Alone” counts the {units} that no other "
        "provider got.",
        figures=(*names, "Alone"),
        rows=[
            (
                a,
                *("" if a == b else heated(shares.get(frozenset((a, b)))) for b in names),
                count(pooled.only[a]),
            )
            for a in names
        ],
    )
    return Together(pooled, overlap)


def _trend(summary: Summary, history: History) -> tuple[Plot, Table] | None:
    score, started = summary.score.name, {entry.run: entry.started for entry in history.runs}
    samples = {
        provider: [
            Sample(started[run].timestamp(), point.scores[score] or 0.0, point.intervals[score])
            for run, point in points.items()
            if point.scores and point.intervals
        ]
        for provider, points in trends(history, summary).items()
    }
    if not samples:
        return None
    return timeline("The date of the run", samples), trend_table(history, summary)

"""A board's columns, the same in every format, and its table in plain text."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from fetchbench.boards.board import Board, Score
from fetchbench.grade.scorecard import Row
from fetchbench.report.numbers import (
    NOT_APPLICABLE,
    count,
    dollars,
    duration,
    percent,
    percent_range,
    tokens,
)
from fetchbench.report.summary import Summary
from fetchbench.report.table import Styled, Table

# On a narrow terminal these give way, in this order.
_SPARE = (
    "corrected",
    "p95",
    "per correct",
    "answered",
    "tokens",
    "latency",
    "per 1k",
    "95% interval",
)


class Figure(NamedTuple):
    value: float | None  # to sort and plot by
    text: str
    detail: str = ""


class Column(NamedTuple):
    name: str  # the heading where there is little room
    title: str
    unit: str
    meaning: str
    of: Callable[[Row], Figure]
    lower_is_better: bool = True


def score_column(score: Score) -> Column:
    def figure(row: Row) -> Figure:
        value, interval = row.score(score.name), (row.intervals or {})[score.name]
        return Figure(value, percent(value), percent_range(interval) if interval else "")

    meaning = score.meaning + (" (lower is better)" if score.lower_is_better else "")
    unit = "lower is better" if score.lower_is_better else ""
    return Column(score.name, score.name, unit, meaning, figure, score.lower_is_better)


def _range_column(strict: Score, lenient: Score) -> Column:
    def figure(row: Row) -> Figure:
        low, high = (score_column(score).of(row) for score in (strict, lenient))
        text = low.text if low.text == high.text else f"{low.text[:-1]}–{high.text}"
        return Figure(low.value, text)

    name = f"{strict.name}–{lenient.name}"
    meaning = f"from the strict reading ({strict.meaning}) to the lenient one ({lenient.meaning})"
    return Column(name, strict.name, f"to {lenient.name}", meaning, figure, lower_is_better=False)


def other_scores(board: Board[Any], first: Score, rows: Sequence[Row]) -> list[Column]:
    """Those that apply to some row. Two readings of one score are a range."""
    given = (s for s in board.scores if any(row.score(s.name) is not None for row in rows))
    others = {score.name: score for score in given if score is not first}
    columns = {name: score_column(score) for name, score in others.items()}
    for strict, lenient in combinations(others.values(), 2):
        if (strict.other_reading, lenient.other_reading) == (lenient.name, strict.name):
            columns[strict.name] = _range_column(strict, lenient)
            del columns[lenient.name]
    return [*columns.values(), *([CORRECTED] if any(row.corrected for row in rows) else [])]


def _price(row: Row, amount: float | None, lacking: str = NOT_APPLICABLE) -> Figure:
    about = "~" if row.cost.basis == "listed" and amount else ""
    return Figure(amount, lacking if amount is None else about + dollars(amount))


def _latency(row: Row) -> Figure:
    slow = row.latency_p95_ms
    return Figure(row.latency_ms, duration(row.latency_ms), f"p95 {duration(slow)}" if slow else "")


def _size(row: Row) -> Figure:
    size = tokens(row.delivered_chars)
    return Figure(size, count(size), f"{count(row.delivered_chars)} chars" if size else "")


def _corrected(row: Row) -> Figure:
    if not (estimate := row.corrected):
        return Figure(None, NOT_APPLICABLE)
    return Figure(estimate.score, percent(estimate.score), percent_range(estimate.interval))


CORRECTED = Column(
    "corrected",
    "corrected",
    "by review",
    "the share of answers that a person would call correct, estimated from verdicts on a sample",
    _corrected,
    lower_is_better=False,
)
COST = Column(
    "per 1k",
    "Cost",
    "per 1,000 calls",
    "US dollars for 1,000 calls. ~ marks a listed price, and a plain figure is as the provider "
    "reported it",
    lambda row: _price(row, row.cost.per_1000_calls, "unknown"),
)
LATENCY = Column(
    "latency",
    "Latency",
    "median",
    "the time that a typical answered call took. One call in twenty took longer than p95",
    _latency,
)
_P95 = Column("p95", "", "", "", lambda row: Figure(None, duration(row.latency_p95_ms)))
SIZE = Column(
    "tokens",
    "Size",
    "tokens",
    "how much a model must read of a typical reply, markup included, at four characters a token",
    _size,
)
ANSWERED = Column(
    "answered",
    "Answered",
    "calls",
    "calls that gave a reply. One that failed scores zero",
    lambda row: Figure(row.answered / row.n, f"{row.answered:,}/{row.n:,}"),
    lower_is_better=False,
)


def cost_columns(board: Board[Any], rows: Sequence[Row]) -> list[Column]:
    """In money, time and reading. Calls are counted only where some failed or counts differ."""
    success = board.score(board.success) or board.headline
    per_correct = Column(
        "per correct",
        "Cost",
        f"per {board.correct}",
        f"all that was spent, divided by the replies in which {success.meaning}",
        lambda row: _price(row, row.cost.per_full_answer),
    )
    is_whole = len({n for row in rows for n in (row.n, row.answered)}) == 1
    return [COST, per_correct, LATENCY, SIZE, *([] if is_whole else [ANSWERED])]


def board_table(summary: Summary) -> Table:
    board, score, rows = summary.board, summary.score, summary.measured
    first = score_column(score)
    per_1000, per_correct, latency, *rest = cost_columns(board, rows)
    scores = other_scores(board, score, rows)
    columns = [*scores, latency, _P95, *rest, per_1000, per_correct]
    columns = [c for c in columns if any(c.of(row).text != NOT_APPLICABLE for row in rows)]
    figures = (score.name, "95% interval", *(column.name for column in columns))
    table = Table("provider", figures=figures, spare=_SPARE, title=board.title)
    for row in rows:
        table.add_row(
            row.provider + (" *" if row.reference else " (supplied)" if row.supplied else ""),
            Styled(first.of(row).text, "strong"),
            Styled(first.of(row).detail or NOT_APPLICABLE, "muted"),
            *(column.of(row).text for column in columns),
            tone="muted" if row.reference else "",
        )
    return table

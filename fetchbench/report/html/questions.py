"""The grids of questions by providers, one to a board."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fetchbench.boards import BOARDS
from fetchbench.boards.board import Board
from fetchbench.grade.scorecard import Row
from fetchbench.model import Question
from fetchbench.report.contents import Report
from fetchbench.report.excerpts import title_of
from fetchbench.report.html.evidence import Panel, Panels, flags_of, outcome_of, state_of
from fetchbench.store.plan import Item


class Square(NamedTuple):
    provider: str
    state: str
    outcome: str
    flags: list[str]


class GridLine(NamedTuple):
    item: Item
    title: str
    squares: list[Square | None]  # None where the provider was not given the question
    flags: list[str]  # doubts about the question itself
    traits: list[str]  # the filters of "Show" that it passes


class Grid(NamedTuple):
    board: Board[Any]
    rows: Sequence[Row]
    items: list[Item]
    lines: Iterator[GridLine]
    panels: Iterator[Panel]


def grids(report: Report) -> list[Grid]:
    panels = Panels(report)
    warned = {verdict.id for verdict in report.card.verdicts if verdict.warnings}

    def grid(name: str, rows: Sequence[Row]) -> Grid:
        items = _items_of(rows)
        doubts = {"suspect key": set(report.diagnostics[name].suspect_keys)}
        if BOARDS[name].takes is Question:  # a page may share a question's id
            doubts["key warning"] = warned
        lines = (_line(report, item, rows, doubts) for item in items)
        return Grid(BOARDS[name], rows, items, lines, (panels.of(item, rows) for item in items))

    shown = {name: [row for row in rows if row.cells] for name, rows in report.card.boards.items()}
    return [grid(name, rows) for name, rows in shown.items() if rows]


def _items_of(rows: Sequence[Row]) -> list[Item]:
    """In the order of the key, as far as the fullest row shows it."""
    fullest_first = sorted(rows, key=lambda row: -len(row.cells))
    return list({id: cell.item for row in fullest_first for id, cell in row.cells.items()}.values())


def _line(report: Report, item: Item, rows: Sequence[Row], doubts: dict[str, set[str]]) -> GridLine:
    squares = [
        Square(row.provider, state_of(cell), outcome_of(report, row, cell), flags_of(row, cell))
        if (cell := row.cells.get(item.id))
        else None
        for row in rows
    ]
    scored = [(s, row) for s, row in zip(squares, rows, strict=True) if s and s.state != "unscored"]
    flags = [words for words, ids in doubts.items() if item.id in ids]
    flags += dict.fromkeys(flag for square in squares if square for flag in square.flags)
    traits = {
        "misses": any(square.state != "hit" for square, _ in scored),
        # A reference passes what it chose, which is no disagreement.
        "disagreements": len({square.state == "hit" for square, row in scored if row.ranked}) > 1,
        "flagged": bool(flags),
    }
    return GridLine(item, title_of(item), squares, flags, [name for name in traits if traits[name]])


def most_telling(report: Report, rows: Sequence[Row]) -> Item | None:
    """The question on which the outcomes differ most, to show the replies side by side."""

    def outcomes(item: Item) -> int:
        return len({outcome_of(report, r, r.cells[item.id]) for r in rows if item.id in r.cells})

    return max(_items_of(rows), key=outcomes, default=None)

"""Figures that others published, as tables beside the run's own scores."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from msgspec import Struct

from fetchbench.boards import BOARDS
from fetchbench.grade.scorecard import Scorecard
from fetchbench.report.numbers import NOT_APPLICABLE, count, percent
from fetchbench.report.table import Table
from fetchbench.wording import counted
from fetchbench.workspace.outside_figures import Badge, OutsideBoard, same_name

CAUTION = (
    "fetchbench has not checked the figures that others published. Each board has its own "
    "questions and method, so compare down a column and never across. A vendor’s figure stands "
    "only beside an independent one, and never orders a list."
)

_TRUST: tuple[Badge, ...] = ("measured", "independent", "vendor")


class Listing(Struct, frozen=True):
    """Desk research, with its entries in order."""

    board: OutsideBoard
    ordered_by: str
    table: Table


class Topic(Struct, frozen=True):
    boards: tuple[OutsideBoard, ...]  # the table's columns, most trusted and newest first
    table: Table
    notes: tuple[str, ...]
    listings: tuple[Listing, ...]


class _Column(Struct):
    board: OutsideBoard
    values: dict[str, float]  # by `same_name`
    apart: set[frozenset[str]] | None = None  # for this run: the pairs that tests tell apart

    def rank(self, name: str) -> float:
        """Less is better."""
        return self.values[name] * (1 if self.board.lower_is_better else -1)

    def written(self, name: str) -> str:
        if name not in self.values:
            return NOT_APPLICABLE
        if self.apart is not None:
            return percent(self.values[name])
        space = "" if self.board.unit in ("", "%") else " "
        return f"{self.values[name]:,.10g}{space}{self.board.unit}"

    def puts_ahead(self, a: str, b: str) -> bool:
        known = a in self.values and b in self.values
        return (
            known and self.rank(a) < self.rank(b) and (self.apart is None or {a, b} in self.apart)
        )


def outside_topics(card: Scorecard, boards: Sequence[OutsideBoard]) -> list[Topic]:
    """In the order of the file. A topic that is named after a board of the run gains its scores."""
    by_topic: dict[str, list[OutsideBoard]] = {}
    for board in boards:
        by_topic.setdefault(same_name(board.topic), []).append(board)
    return [_topic(card, topic, on_topic) for topic, on_topic in by_topic.items()]


def credit(board: OutsideBoard) -> str:
    parts = (
        board.measure + (", lower is better" if board.lower_is_better else ""),
        f"{board.publisher}, {board.date}",
        board.paid_by and f"Paid for by {board.paid_by}",
        board.note.rstrip("."),
    )
    return f"{'. '.join(filter(None, parts))}."


def _topic(card: Scorecard, topic: str, boards: list[OutsideBoard]) -> Topic:
    scored = sorted(
        (board for board in boards if board.scores),
        key=lambda board: (_TRUST.index(board.badge), date.max - board.date),
    )
    columns = [_Column(b, {same_name(n): v for n, v in b.scores.items()}) for b in scored]
    withheld = list(_withhold_unconfirmed(columns))
    columns = [column for column in columns if column.values]
    if columns:
        columns = [*_this_run(card, topic), *columns]
    names: dict[str, str] = {}
    for column in sorted(columns, key=lambda column: column.apart is not None):
        for name in column.board.scores:  # as its publisher spells it, if one does
            if same_name(name) in column.values:
                names.setdefault(same_name(name), name)
    ordering = [column for column in columns if column.board.badge != "vendor"]

    def place(name: str) -> tuple[list[tuple[bool, float]], str]:
        return [(False, c.rank(name)) if name in c.values else (True, 0) for c in ordering], name

    order = sorted(names, key=place)
    title = boards[0].topic
    return Topic(
        boards=tuple(column.board for column in columns),
        table=Table(
            "provider",
            title=title[0].upper() + title[1:],
            figures=[f"{column.board.title} ({column.board.badge})" for column in columns],
            rows=[(names[name], *(column.written(name) for column in columns)) for name in order],
        ),
        notes=(*_disagreements(columns, order, names), *withheld),
        listings=tuple(_listing(board) for board in boards if board.entries),
    )


def _withhold_unconfirmed(columns: Sequence[_Column]) -> Iterator[str]:
    """Take out each vendor figure that would stand with no independent one beside it."""
    checked = {name for c in columns if c.board.badge == "independent" for name in c.values}
    for column in columns:
        if column.board.badge == "vendor" and (alone := column.values.keys() - checked):
            column.values = {n: value for n, value in column.values.items() if n in checked}
            yield (
                f"Not shown: {counted(len(alone), 'vendor figure')} from "
                f"{column.board.publisher}, with no independent figure to stand beside."
            )


def _this_run(card: Scorecard, topic: str) -> Iterator[_Column]:
    if not ((ranking := card.leaderboards.get(topic)) and ranking.ranked):
        return
    score, rows = card.ranked_by(BOARDS[topic]), card.boards[topic]
    scores = {r.provider: r.score(score.name) or 0.0 for r in rows if r.provider in ranking.ranked}
    board = OutsideBoard(
        topic=topic,
        title="This run (practice data)" if card.run.manifest.practice else "This run",
        badge="measured",
        publisher="fetchbench",
        date=card.date,
        measure=score.name,
        lower_is_better=score.lower_is_better,
        scores=scores,
    )
    apart = {frozenset(map(same_name, (p.a, p.b))) for p in ranking.pairs if p.distinguishable}
    yield _Column(board, {same_name(name): value for name, value in scores.items()}, apart)


def _disagreements(
    columns: Sequence[_Column], order: Sequence[str], names: dict[str, str]
) -> Iterator[str]:
    for first, second in combinations(columns, 2):
        reversed_ = [
            (names[a], names[b])
            for pair in combinations(order, 2)
            for a, b in (pair, pair[::-1])
            if first.puts_ahead(a, b) and second.puts_ahead(b, a)
        ]
        if reversed_:
            (a, b), more = reversed_[0], len(reversed_) - 1
            also = f" They also disagree on {counted(more, 'other pair')}." if more else ""
            yield (
                f"Boards disagree: {first.board.title} puts {a} ahead of {b}, and "
                f"{second.board.title} puts {b} ahead.{also}"
            )


def _listing(board: OutsideBoard) -> Listing:
    """Adoption orders a list only if it is known for every entry."""
    entries = sorted(board.entries, key=lambda entry: entry.name.casefold())
    by_adoption = all(entry.adoption is not None for entry in entries)
    if by_adoption:
        entries.sort(key=lambda entry: -(entry.adoption or 0))
    figures = [board.adoption] if board.adoption else []
    rows = [(e.name, *(count(e.adoption) for _ in figures), e.note) for e in entries]
    table = Table("name", figures=figures, prose=["note"], title=board.title, rows=rows)
    return Listing(board, board.adoption if by_adoption else "name", table)

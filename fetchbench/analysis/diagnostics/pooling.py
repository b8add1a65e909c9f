"""What the providers of a board would score together, and how far their results overlap."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.boards.board import Board, Case, Score
from fetchbench.boards.marks import Cell, Found, Scores, mean
from fetchbench.boards.reader import RunReader
from fetchbench.grade.rows import interval_of
from fetchbench.grade.scorecard import Row
from fetchbench.grade.stats import Interval
from fetchbench.store.signature import K
from fetchbench.urls import comparable


class Pooled(Struct, frozen=True, kw_only=True):
    """A fact counts if any provider returned it. It covers the questions that all were given."""

    providers: tuple[str, ...]
    n: int
    scores: Scores
    interval: Interval | None  # of the score that ranks the board
    best: str  # on that score, over these questions
    best_alone: float
    only: dict[str, int]  # the questions on which a provider alone had every fact
    nobody: int  # and those on which none had
    on_trust: int  # these have no spans to pool, so each counts as its best provider's score


class Overlap(Struct, frozen=True, kw_only=True):
    """Who has every fact, as shares of the questions that both were given."""

    a: str
    b: str
    n: int
    both: float
    only_a: float
    only_b: float
    neither: float
    urls: float | None  # of the pages in either's first five results, the mean share in both


def pool(reader: RunReader, rows: Sequence[Row], ranking: Score) -> Pooled | None:
    """A provider that gives URLs alone has no text to pool, unless pages rank the board."""
    cells = {row.provider: row.all_cells for row in rows if row.score(ranking.name) is not None}
    if len(cells) < 2:
        return None
    first, board = next(iter(cells.values())), BOARDS[rows[0].board]
    shared = {
        id: {name: each[id] for name, each in cells.items()}
        for id in first
        if all(id in each for each in cells.values())
    }
    alone = {
        name: value
        for name in cells
        if (value := mean(each[name].scores[ranking.name] for each in shared.values())) is not None
    }
    if not alone:
        return None
    best = (min if ranking.lower_is_better else max)(alone, key=alone.__getitem__)
    together = [_together(reader, board, list(each.values())) for each in shared.values()]
    winners = [[n for n, c in each.items() if _succeeds(board, c)] for each in shared.values()]
    return Pooled(
        providers=tuple(cells),
        n=len(shared),
        scores={s.name: mean(cell.scores[s.name] for cell in together) for s in board.scores},
        interval=interval_of(together, ranking),
        best=best,
        best_alone=alone[best],
        only={name: winners.count([name]) for name in cells},
        nobody=winners.count([]),
        on_trust=len(shared.keys() & rows[0].withheld.keys()),
    )


def _succeeds(board: Board[Any], cell: Cell) -> bool:
    """With rollouts, in most of them."""
    return (cell.scores[board.success] or 0) > 0.5


def _together(reader: RunReader, board: Board[Any], cells: Sequence[Cell]) -> Cell:
    """The best of each score, or more where one reply has the facts that another lacks."""
    scores: Scores = {}
    for score in board.scores:
        known = [value for cell in cells if (value := cell.scores[score.name]) is not None]
        scores[score.name] = (min if score.lower_is_better else max)(known, default=None)
    if cells[0].marks[0].found:  # a cell on trust has no spans
        joined = _joined(reader, board, cells)
        scores |= {name: max(value, scores[name] or 0) for name, value in joined.items()}
    for score in board.scores:  # what the strict reading finds, the lenient one does
        if score.other_reading == board.success:
            scores[score.name] = max(scores[score.name] or 0, scores[board.success] or 0)
    return replace(cells[0], scores=scores)


def _joined(reader: RunReader, board: Board[Any], cells: Sequence[Cell]) -> dict[str, float]:
    """The scores that rest on spans alone, with the replies of each rollout read as one."""
    marks = []
    for rollout in range(max(len(cell.marks) for cell in cells)):
        each = [cell.marks[rollout % len(cell.marks)] for cell in cells]
        marks.append(
            replace(
                each[0],
                found=_union(mark.found for mark in each),
                on_pages=_union(mark.on_pages for mark in each),
                has_text=any(mark.has_text for mark in each),
            )
        )
    case = Case(reader, cells[0].item, marks[0].call)
    return {
        score.name: value
        for score in board.scores
        if board.ranks_results or score.name in (board.headline.name, board.success)
        if (value := mean(score.of(case, mark) for mark in marks)) is not None
    }


def _union(each: Iterable[Found]) -> Found:
    """For each fact, its best-ranked span."""
    return tuple(
        min(filter(None, spans), key=lambda span: span.result, default=None)
        for spans in zip(*filter(None, each), strict=True)
    )


def overlaps(rows: Sequence[Row]) -> tuple[Overlap, ...]:
    urls = _url_overlaps(rows)
    chances = {row.provider: chances_of(row) for row in rows}
    found = []
    for a, b in combinations(chances, 2):
        if not (both := [(x, chances[b][id]) for id, x in chances[a].items() if id in chances[b]]):
            continue
        found.append(
            Overlap(
                a=a,
                b=b,
                n=len(both),
                both=mean(x * y for x, y in both) or 0.0,
                only_a=mean(x * (1 - y) for x, y in both) or 0.0,
                only_b=mean((1 - x) * y for x, y in both) or 0.0,
                neither=mean((1 - x) * (1 - y) for x, y in both) or 0.0,
                urls=mean(urls[a, b].elements()),
            )
        )
    return tuple(found)


def chances_of(row: Row) -> dict[str, float]:
    """By question, the chance that one call has every fact. Empty if it gives URLs alone."""
    name = BOARDS[row.board].success
    return {id: p for id, cell in row.all_cells.items() if (p := cell.scores[name]) is not None}


def _url_overlaps(rows: Sequence[Row]) -> dict[tuple[str, str], Counter[float]]:
    """For each pair, how often it had each overlap. Only one question's URLs are held at a time."""
    found = defaultdict[tuple[str, str], Counter[float]](Counter)
    for id in {id for row in rows if BOARDS[row.board].ranks_results for id in row.cells}:
        urls = ((row.provider, row.cells[id].marks[0].urls[:K]) for row in rows if id in row.cells)
        pages = {name: set(map(comparable, filter(None, each))) for name, each in urls if any(each)}
        for a, b in combinations(pages, 2):
            found[a, b][len(pages[a] & pages[b]) / len(pages[a] | pages[b])] += 1
    return found

"""Grading a whole run."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from fetchbench.boards import BOARDS, boards_for, checked_score, fields_needed
from fetchbench.boards.board import Board
from fetchbench.boards.marks import Cell
from fetchbench.boards.reader import RunReader
from fetchbench.grade.caveats import (
    mixed_profiles,
    run_warnings,
    unused_rank_by,
    why_not_measured,
    with_notes,
)
from fetchbench.grade.marking import Marking, mark_all
from fetchbench.grade.pairs import pair_rows
from fetchbench.grade.ranking import in_order, rank, ranking_score
from fetchbench.grade.reviews import with_reviews
from fetchbench.grade.rows import summed
from fetchbench.grade.scorecard import Dropped, Pair, Row, Scorecard
from fetchbench.grade.selection import Selection
from fetchbench.grade.withheld import REASON_WITHHELD, Trusted
from fetchbench.store import Run
from fetchbench.store.records import CallKey
from fetchbench.store.reviews import read_reviews
from fetchbench.store.signature import Signature


def grade(run: Run, *, rank_by: str | None = None, keep_replies: bool = False) -> Scorecard:
    """With the key frozen in the run, or with its corrected key, which is joined to that by id."""
    settings = run.manifest.settings
    rank_by = checked_score(rank_by or settings.run.rank_by)
    selections, trusted = _selections(run), _trusted(run)
    first, reviews = selections[0], read_reviews(run.folder)
    reader = RunReader(run, keep_replies=keep_replies)
    rows = [
        with_reviews(run, summed(row, run.providers[row.provider]), reviews)
        if row.measured
        else row
        for row in _rows(reader, selections, trusted)
    ]
    boards, leaderboards, pairs = {}, {}, list[Pair]()
    for name, board in BOARDS.items():
        if on_board := [row for row in rows if row.board == name]:
            score = ranking_score(board, on_board, rank_by)
            boards[name] = in_order(board, on_board, score)
            reported, every = pair_rows(board, on_board, settings.run.baseline)
            leaderboards[name] = rank(board, boards[name], score, every)
            pairs += reported
    run.blobs.check_all()  # also those that no score needed, such as the raw pages
    return Scorecard(
        reader=reader,
        signature=trusted.signature if trusted else _signature(run, first),
        date=_day_of(run, 0),
        boards=boards,
        leaderboards=leaderboards,
        pairs=tuple(pairs),
        questions=tuple(first.questions),
        pages=tuple(first.pages),
        verdicts=tuple(first.verdicts),
        dropped=tuple(first.dropped),
        dropped_items=first.dropped_items(),
        warnings=(
            *run_warnings(run),
            *mixed_profiles(run, boards),
            *unused_rank_by(rank_by, leaderboards.values()),
        ),
        on_trust=trusted.count if trusted else 0,
    )


def grade_one(run: Run, id: str) -> tuple[list[Row], list[Dropped]]:
    """Rows with no totals, and a cell for this question or page alone. Or why it was dropped."""
    selections = _selections(run)
    rows = _rows(RunReader(run), selections, _trusted(run), only=id)
    rows.sort(key=lambda r: (list(BOARDS).index(r.board), not r.measured, r.reference, r.provider))
    return rows, [dropped for dropped in selections[0].dropped if dropped.id == id]


def signature_of(run: Run) -> Signature:
    """Without marking any call."""
    trusted = _trusted(run)
    return trusted.signature if trusted else _signature(run, _selections(run)[0])


def _signature(run: Run, first: Selection) -> Signature:
    return Signature.of(
        first.questions, first.pages, run.manifest.settings.mirrors, _day_of(run, 0)
    )


def _trusted(run: Run) -> Trusted | None:
    stored = run.withheld
    return Trusted(run, stored) if stored else None


def _selections(run: Run) -> list[Selection]:
    """One for each check of the key: a run that is resumed a day later checks it again."""
    return [Selection(run, n + 1) for n in range(max(1, len(run.checks)))]


def _rows(
    reader: RunReader,
    selections: Sequence[Selection],
    trusted: Trusted | None,
    only: str | None = None,
) -> list[Row]:
    """With their cells, which are not yet summed up."""
    run = reader.run
    turns = {name: _turn_of(run, name, selections) for name in run.manifest.selected}
    markings = {
        name: [
            Marking(
                run, name, BOARDS[board], items, selections[turn].page_numbers[BOARDS[board].takes]
            )
            for board, items in selections[turn].given_to(run.providers[name]).items()
        ]
        for name, turn in turns.items()
    }
    every = [marking for each in markings.values() for marking in each]
    mark_all(reader, every, only)
    if trusted:
        return list(_public_rows(run, trusted, every))
    return [row for name in turns for row in _rows_of(run, name, turns[name], markings[name])]


def _rows_of(run: Run, name: str, turn: int, markings: Sequence[Marking]) -> Iterator[Row]:
    spec, day = run.providers[name], _day_of(run, turn)
    if not markings:
        idle = "no question was left to ask it. See the dropped questions, and its `classes`"
        idle += "".join(f". It takes only questions with a `{f}`" for f in fields_needed(spec))
        yield replace(_blank_row(run, name, boards_for(spec)[0], day), reason=idle)
    for marking in markings:
        reason = why_not_measured(marking, markings)
        row = replace(
            _blank_row(run, name, marking.board, max(marking.logged, default=day)),
            late=turn > 0,
            reason=reason,
            n=len(marking.items) - len(marking.unlogged),
            answered=marking.answered,
            unlogged=_unlogged(marking),
        )
        yield row if reason else with_notes(replace(row, cells=_cells(marking)), marking, markings)


def _public_rows(run: Run, trusted: Trusted, markings: Sequence[Marking]) -> Iterator[Row]:
    """Only the full run can tell who was measured, and which questions share a page."""
    graded = {(marking.name, marking.board.name): marking for marking in markings}
    for stored in trusted.rows:
        key = stored.provider, stored.board
        row = _blank_row(run, stored.provider, BOARDS[stored.board], stored.day)
        row = replace(row, late=stored.late, n=stored.n, answered=stored.answered)
        cells: dict[str, Cell] = {}
        if marking := graded.get(key):
            row = replace(row, unlogged=_unlogged(marking))
            for id, cell in _cells(marking).items():
                cells[id] = replace(cell, page=stored.pages.get(id, cell.page))
        if stored.measured and (cells or trusted.cells[key]):
            yield replace(
                row,
                cells=cells,
                withheld=trusted.cells[key],
                public_notes=stored.public_notes,
                alerts=stored.alerts,
            )
        else:
            yield replace(row, reason=REASON_WITHHELD)


def _blank_row(run: Run, name: str, board: Board[Any], day: date) -> Row:
    spec = run.providers[name]
    return Row(
        board=board.name,
        provider=name,
        date=day,
        n=0,
        answered=0,
        reference=getattr(spec, "reader", None) in board.references,
        supplied=spec.supplied,
    )


def _cells(marking: Marking) -> dict[str, Cell]:
    """In the order of the key."""
    return {item.id: marking.cells[item.id] for item in marking.items if item.id in marking.cells}


def _unlogged(marking: Marking) -> tuple[str, ...]:
    return tuple(item.id for item in marking.items if item.id in marking.unlogged)


def _turn_of(run: Run, name: str, selections: Sequence[Selection]) -> int:
    """The check under which the provider finished: the one before its last call, or a later one."""
    for turn in range(run.checks_before.get(name, 1) - 1, len(selections) - 1):
        given = selections[turn].given_to(run.providers[name])
        last = run.providers[name].repeats - 1
        if all(CallKey(name, b, i.id, last) in run.calls for b in given for i in given[b]):
            return turn
    return len(selections) - 1


def _day_of(run: Run, check: int) -> date:
    return (run.checks[check].at if run.checks else run.manifest.started).date()

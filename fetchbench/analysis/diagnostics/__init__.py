"""A second pass over a scorecard: why each miss happened, and what a score is made of.

It changes no score, and only the report pays for it. Replies are read from disk one at a time.
These are the `diagnostics` of the JSON report, and docs/statistics.md defines each.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from itertools import islice
from typing import Any

from msgspec import Struct

from fetchbench.analysis.diagnostics.depth import Depth, SearchFindings, depth_of, summarise
from fetchbench.analysis.diagnostics.pooling import Overlap, Pooled, overlaps, pool
from fetchbench.analysis.diagnostics.routing import Fallback, fallbacks
from fetchbench.analysis.diagnostics.slices import (
    AgeSlice,
    Slice,
    best_of_slices,
    by_age,
    by_class,
    by_tag,
)
from fetchbench.analysis.diagnostics.suspects import suspect_keys
from fetchbench.boards import BOARDS
from fetchbench.boards.board import Board, Case, Score
from fetchbench.boards.facts import addresses_of, all_within, facts_of, share
from fetchbench.boards.marks import mean
from fetchbench.boards.reader import RunReader
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.model import Question
from fetchbench.store.plan import Item

_MOST_REPLIES = 200  # for the chance floor
_QUESTIONS_TO_A_REPLY = 5


class RowFindings(Struct, frozen=True, kw_only=True):
    classes: dict[str, Slice]
    tags: dict[str, Slice]
    ages: tuple[AgeSlice, ...]  # youngest first
    chance_floor: float | None
    stale_only: float | None  # a share of `stale_chances`
    stale_chances: int  # replies to questions that have a `stale` value
    causes: dict[str, int]
    misses: dict[str, str]  # the cause, by question
    search: SearchFindings | None


class BoardFindings(Struct, frozen=True, kw_only=True):
    score: str  # the one that ranks the board
    tie_groups: tuple[tuple[str, ...], ...]
    detectable_gap: float | None
    best_by_class: dict[str, tuple[str, ...]]
    fallbacks: tuple[Fallback, ...]
    pooled: Pooled | None
    overlaps: tuple[Overlap, ...]
    suspect_keys: tuple[str, ...]
    doubts: dict[str, str]  # why each is suspect
    rows: dict[str, RowFindings]


Diagnostics = dict[str, BoardFindings]


def diagnose(card: Scorecard) -> Diagnostics:
    return {
        name: _board(card, name, measured)
        for name, rows in card.boards.items()
        if (measured := [row for row in rows if row.measured])
    }


def _board(card: Scorecard, name: str, rows: Sequence[Row]) -> BoardFindings:
    order, score = card.leaderboards[name], card.ranked_by(BOARDS[name])
    ranked = [row for row in rows if row.ranked]
    items = {id: cell.item for row in rows for id, cell in row.cells.items()}
    unrelated = _unrelated_items(items.values())
    findings = {row.provider: _row(card.reader, row, score, unrelated) for row in rows}
    classes = {row.provider: findings[row.provider].classes for row in ranked}
    doubts = suspect_keys(card, rows)
    return BoardFindings(
        score=order.score,
        tie_groups=order.tie_groups,
        detectable_gap=order.detectable_gap,
        best_by_class=best_of_slices(classes, score),
        fallbacks=fallbacks(ranked),
        pooled=pool(card.reader, ranked, score),
        overlaps=overlaps(ranked),
        suspect_keys=tuple(doubts),
        doubts=doubts,
        rows=findings,
    )


def _row(
    reader: RunReader, row: Row, score: Score, unrelated: Mapping[str, Sequence[Item]]
) -> RowFindings:
    board = BOARDS[row.board]
    misses: dict[str, str] = {}
    by_chance: list[float] = []
    stale: dict[str, list[bool]] = {}
    depths: dict[str, Depth] = {}
    for id, cell in row.cells.items():
        causes = Counter[str]()
        can_be_stale = isinstance(cell.item, Question) and cell.item.stale
        for place, mark in enumerate(cell.marks):
            case = Case(reader, cell.item, mark.call)
            if mark.is_miss:
                causes[board.cause_of(case, mark)] += 1
            if can_be_stale and mark.answered and mark.has_text:
                stale.setdefault(id, []).append(any(board.stale_values(case, mark)))
            if place == 0 and mark.has_text:
                by_chance += _chance_scores(board, case, unrelated.get(id, ()))
            if board.ranks_results:
                depths[id] = depth_of(case, mark)
        if causes:
            misses[id] = causes.most_common(1)[0][0]
    counts = Counter(misses.values())
    return RowFindings(
        classes=by_class(row, score),
        tags=by_tag(row, score),
        ages=by_age(row, score, stale),
        chance_floor=mean(by_chance),
        stale_only=mean(reply for replies in stale.values() for reply in replies),
        stale_chances=sum(map(len, stale.values())),
        causes={cause: counts[cause] for cause in board.causes if counts[cause]},
        misses=misses,
        search=summarise(depths) if depths else None,
    )


def _unrelated_items(items: Iterable[Item]) -> dict[str, list[Item]]:
    """For a sample of the questions, a few others with no source in common.

    The order is that of the ids' hashes, so every provider and every machine gets the same sample.
    """
    sample = sorted(items, key=lambda item: sha256(item.id.encode()).digest())[:_MOST_REPLIES]
    addresses = {item.id: addresses_of(item) for item in sample}
    others_of = {}
    for place, item in enumerate(sample):
        others = sample[place + 1 :] + sample[:place]
        unrelated = (o for o in others if addresses[o.id].isdisjoint(addresses[item.id]))
        others_of[item.id] = list(islice(unrelated, _QUESTIONS_TO_A_REPLY))
    return others_of


def _chance_scores(board: Board[Any], case: Case, unrelated: Sequence[Item]) -> list[float]:
    """What a reply scores on questions that it does not answer.

    On the scale of the score that ranks the board, so a failed call scores zero here too.
    """
    score = all_within if board.headline.binary else share
    return [score(board.find(facts_of(item), case)) for item in unrelated]

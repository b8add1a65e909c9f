"""A board's order: who leads, who ties, and where other scores name another leader."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from math import fsum, inf
from statistics import median_high
from typing import Any

from msgspec.structs import replace

from fetchbench.boards.board import Board, Score
from fetchbench.grade.pairs import shared_scores
from fetchbench.grade.scorecard import Disagreement, Lead, Leaderboard, Pair, Row

_NOTABLE_GAP = 0.10  # a lead this wide is told even if the test cannot confirm it


def ranking_score(board: Board[Any], rows: Sequence[Row], rank_by: str | None) -> Score:
    """`rank_by` if a ranked row has it, or else the first of the board's scores that one has."""
    preferred = sorted(board.scores, key=lambda score: score.name != rank_by)
    known = (s for s in preferred if any(r.ranked and r.score(s.name) is not None for r in rows))
    return next(known, board.headline)


def in_order(board: Board[Any], rows: Sequence[Row], first: Score) -> tuple[Row, ...]:
    """The best first, then reference rows, then those not measured. Other scores break ties."""

    def place(row: Row) -> tuple[bool, bool, list[float], str]:
        shortfalls = [_shortfall(row, score) for score in (first, *board.scores)]
        return not row.measured, row.reference, shortfalls, row.provider

    return tuple(sorted(rows, key=place))


def rank(
    board: Board[Any], rows: Sequence[Row], score: Score, pairs: Sequence[Pair]
) -> Leaderboard:
    """`rows` are in order, and `pairs` set each against each on every score."""
    ranked = [row for row in rows if row.ranked and row.score(score.name) is not None]
    names = tuple(row.provider for row in ranked)
    own = tuple(pair for pair in pairs if pair.score == score.name)
    gap = median_high([pair.detectable or inf for pair in own] or [inf])
    result = Leaderboard(
        score=score.name,
        matters_to=score.matters_to,
        ranked=names,
        leader=None,
        tie_groups=tie_groups(names, own),
        detectable_gap=None if gap == inf else gap,
        cleanest=None,
        smallest=None,
        disagreements=tuple(_disagreements(board, ranked, score, pairs)),
        pairs=own,
    )
    if len(ranked) < 2:
        return result
    outcomes = result.outcomes(names[0])
    if sum(outcomes.values()) == len(ranked) - 1:
        return replace(result, leader=names[0])
    if not (noise := board.cleanliness):
        return result
    # With few pages the test tells nobody apart, and a tool that returns little would win.
    level = [row for row in ranked if row is ranked[0] or outcomes.get(row.provider) == 0]
    tied = _near_best(_near_best(level, score), board.headline)
    whole = _near_best(tied, board.score(board.completeness))
    return replace(
        result,
        cleanest=_least(whole, tied, lambda row: row.score(noise)),
        smallest=_least(whole, tied, lambda row: row.delivered_chars),
    )


def tie_groups(ranked: Sequence[str], pairs: Sequence[Pair]) -> tuple[tuple[str, ...], ...]:
    """The largest sets within which no two are distinguishable, best first. They may overlap.

    Two that share no question were not tested, which is no tie.
    """
    if len(ranked) < 2 or not pairs:
        return ()
    tied = {frozenset((pair.a, pair.b)) for pair in pairs if not pair.distinguishable}
    groups = {frozenset(ranked)}
    for apart in (c for c in map(frozenset, combinations(ranked, 2)) if c not in tied):
        kept = {group for group in groups if not apart <= group}
        halves = {group - {name} for group in groups - kept for name in apart}
        groups = kept | {half for half in halves if not any(half < g for g in kept | halves)}
    places = sorted(sorted(map(ranked.index, group)) for group in groups)
    return tuple(tuple(ranked[place] for place in group) for group in places)


def _disagreements(
    board: Board[Any], ranked: Sequence[Row], ranking: Score, pairs: Sequence[Pair]
) -> Iterator[Disagreement]:
    ahead = {(pair.score, frozenset((pair.a, pair.b))): pair.ahead for pair in pairs}
    leads: dict[tuple[str, str, bool], list[Lead]] = {}
    for score in board.scores if ranked else ():
        first = ranked[0]
        # Returning nothing wins where lower is better, so a rival must be half as useful too.
        useful = _shortfall(first, board.headline) / 2 if score.lower_is_better else inf
        rivals = (row for row in ranked if _shortfall(row, board.headline) <= useful)
        rival = min(rivals, key=lambda row: _shortfall(row, score), default=first)
        if rival is first or not (both := shared_scores(first, rival, score)):
            continue
        ours, theirs = (fsum(values[side] for values in both) / len(both) for side in (0, 1))
        margin = round(ours - theirs if score.lower_is_better else theirs - ours, 9)
        clear = (
            ahead.get((score.name, frozenset((first.provider, rival.provider)))) == rival.provider
        )
        if clear or margin >= _NOTABLE_GAP:
            level = _shortfall(rival, ranking) == _shortfall(first, ranking)
            lead = Lead(score=score.name, rival=theirs, first=ours, clear=clear)
            leads.setdefault((rival.provider, score.matters_to, level), []).append(lead)
    for (name, matters_to, level), each in leads.items():
        yield Disagreement(
            first=ranked[0].provider,
            rival=name,
            level=level,
            matters_to=matters_to,
            leads=tuple(each),
        )


def _near_best(rows: Sequence[Row], score: Score | None) -> Sequence[Row]:
    if score is None:
        return rows
    near = min(_shortfall(row, score) for row in rows) + _NOTABLE_GAP
    return [row for row in rows if _shortfall(row, score) <= near]


def _least(
    rows: Sequence[Row], among: Sequence[Row], amount: Callable[[Row], float | None]
) -> str | None:
    """The least of `rows`, if it has less than some row of `among`."""
    known = {row.provider: value for row in among if (value := amount(row)) is not None}
    least = min(
        (r.provider for r in rows if r.provider in known), key=known.__getitem__, default=None
    )
    return least if least and known[least] < max(known.values()) else None


def _shortfall(row: Row, score: Score) -> float:
    """Less is better, and a row that lacks the score comes last."""
    if (value := row.score(score.name)) is None:
        return inf
    return round(value if score.lower_is_better else -value, 12)

"""A board in a few plain sentences: who leads, and who cannot be told from the leader."""

from collections.abc import Iterable, Iterator, Sequence

from fetchbench.grade.boards import BOARDS
from fetchbench.grade.boards.board import Board
from fetchbench.grade.diagnostics.ties import headline_pairs, usual_detectable_gap
from fetchbench.grade.scorecard import Pair, Row, Scorecard
from fetchbench.report.figures import counted, listed, percent, points


def standings(board: Board, rows: Sequence[Row], pairs: Iterable[Pair]) -> list[str]:
    """Nothing is said unless at least two providers are ranked."""
    ranked, tested = [row for row in rows if row.ranked], headline_pairs(board, pairs)
    if len(ranked) < 2:
        return []
    return [*_lead(board, ranked, tested), *_resolution(board, tested)]


def headline(card: Scorecard) -> str:
    """Of the first board that ranks several providers, or else of the first that ranks one."""
    contests = [[row for row in rows if row.ranked] for rows in card.boards.values()]
    ranked = max(contests, key=lambda rows: min(len(rows), 2), default=[])
    if not ranked:
        return "No provider is ranked in this run"
    first, board = ranked[0], BOARDS[ranked[0].board]
    if len(ranked) == 1:
        return f"{first.provider} scores {percent(score_of(first))} on the {board.name} board"
    outcomes = against(first.provider, headline_pairs(board, card.pairs))
    if sum(outcomes.values()) == len(ranked) - 1:
        return f"{first.provider} leads the {board.name} board"
    return f"No clear leader on the {board.name} board"


def board_in_brief(board: Board, rows: Sequence[Row], pairs: Iterable[Pair]) -> list[str]:
    """The standings, with a word for a board that has fewer than two to compare."""
    ranked = [row for row in rows if row.ranked]
    if len(ranked) == 1:
        score = f"{percent(score_of(ranked[0]))} on {board.headline.name}"
        return [f"{ranked[0].provider} scores {score}, with no other provider to rank it against."]
    return standings(board, rows, pairs) or ["No provider is ranked."]


def not_measured(card: Scorecard) -> list[str]:
    """A fetch provider is on two boards, and is named once."""
    reasons = {row.provider: row.reason for row in card.rows if row.reason}
    return [f"{name} was not measured: {why.rstrip('.')}." for name, why in reasons.items()]


def score_of(row: Row) -> float:
    """The one that ranks its board."""
    return (row.scores or {}).get(BOARDS[row.board].headline.name) or 0.0


def unit_of(board: Board) -> str:
    return "page" if board.name == "blocked" else "question"


def against(name: str, pairs: Iterable[Pair]) -> dict[str, int]:
    """For each provider compared with this one: 1 if this one is ahead, -1 if behind, else 0."""
    outcomes = {}
    for pair in pairs:
        if name in (pair.a, pair.b):
            other, lead = (
                (pair.b, pair.difference) if name == pair.a else (pair.a, -pair.difference)
            )
            outcomes[other] = (1 if lead > 0 else -1) if pair.distinguishable else 0
    return outcomes


def _lead(board: Board, ranked: Sequence[Row], pairs: Sequence[Pair]) -> Iterator[str]:
    score, first = board.headline.name, ranked[0]
    value, outcomes = score_of(first), against(first.provider, pairs)
    ahead, level, behind, untested = (
        [row.provider for row in ranked[1:] if outcomes.get(row.provider) == outcome]
        for outcome in (1, 0, -1, None)
    )
    if len(ahead) == len(ranked) - 1:
        others = ahead[0] if len(ahead) == 1 else "every other provider"
        yield f"{first.provider} leads with {percent(value)} on {score}, clearly ahead of {others}."
        return
    top = [row.provider for row in ranked if score_of(row) == value]
    if level and top[1:] == level:
        yield f"{listed(top)} score {percent(value)} on {score}, and are not distinguishable."
    else:
        highest = "has the highest" if len(top) == 1 else "shares the highest"
        but = f", but is not distinguishable from {listed(level)}" if level else ""
        yield f"{first.provider} {highest} score on {score}, {percent(value)}{but}."
    if ahead:
        yield f"{first.provider} is clearly ahead of {listed(ahead)}."
    if behind:
        yield f"On the {unit_of(board)}s that they share, it is behind {listed(behind)}."
    if untested:
        yield f"It was not compared with {listed(untested)}."


def _resolution(board: Board, pairs: Sequence[Pair]) -> Iterator[str]:
    """Worth saying only where some gap went undetected."""
    if all(pair.distinguishable for pair in pairs):
        return
    n = counted(max(pair.n for pair in pairs), unit_of(board))
    if gap := usual_detectable_gap(pairs):
        yield f"With {n}, a true gap under about {points(gap)} often goes undetected."
    else:
        yield f"With {n}, even a large gap can go undetected."

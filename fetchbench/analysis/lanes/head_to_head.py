"""Two lanes side by side: who wins each question and class, and where they disagree."""

from collections.abc import Sequence
from math import fsum

from msgspec import Struct

from fetchbench.boards.agent import AGENT, passes
from fetchbench.boards.board import Score
from fetchbench.boards.marks import Cell
from fetchbench.grade.pairs import compare_rows
from fetchbench.grade.scorecard import Row

LANE_SCORES = {score.name: score for score in AGENT.scores}

_PLACES = 9  # so that 3/5 - 2/5 reaches a margin of 0.2


class WinRate(Struct, frozen=True, kw_only=True):
    """Questions on which `a` did better, the same and worse. `difference` is `a` minus `b`."""

    n: int
    wins: int
    ties: int
    losses: int
    difference: float


class HeadToHead(Struct, frozen=True, kw_only=True):
    """Two lanes on the same questions."""

    a: str
    b: str
    both: int
    only_a: int
    only_b: int
    neither: int
    only_a_questions: tuple[str, ...]
    only_b_questions: tuple[str, ...]
    overall: dict[str, WinRate | None]  # by score
    by_class: dict[str, dict[str, WinRate | None]]


def is_above(a: Row, b: Row, score: str, max_p: float) -> bool:
    """Whether `a` has the higher score by more than noise, under each reading that it has."""
    readings = filter(None, (score, LANE_SCORES[score].other_reading))
    tests = (compare_rows(a, b, LANE_SCORES[name]) for name in readings)
    return all(test and test.difference > 0 and test.p <= max_p for test in tests)


def head_to_head(a: Row, b: Row) -> HeadToHead:
    """Questions taken on trust are in the counts, but have no id and no class."""
    theirs = b.all_cells
    shared = [(cell, theirs[id]) for id, cell in a.all_cells.items() if id in theirs]
    only_a = [x.item.id for x, y in shared if passes(x.marks) and not passes(y.marks)]
    only_b = [x.item.id for x, y in shared if passes(y.marks) and not passes(x.marks)]
    both = sum(passes(x.marks) and passes(y.marks) for x, y in shared)
    classes: dict[str, list[tuple[Cell, Cell]]] = {}
    for x, y in shared:
        if x.item.id in a.cells:
            classes.setdefault(x.item.class_, []).append((x, y))
    return HeadToHead(
        a=a.provider,
        b=b.provider,
        both=both,
        only_a=len(only_a),
        only_b=len(only_b),
        neither=len(shared) - both - len(only_a) - len(only_b),
        only_a_questions=tuple(id for id in only_a if id in a.cells),
        only_b_questions=tuple(id for id in only_b if id in a.cells),
        overall=_win_rates(shared),
        by_class={name: _win_rates(classes[name]) for name in sorted(classes)},
    )


def _win_rates(shared: Sequence[tuple[Cell, Cell]]) -> dict[str, WinRate | None]:
    return {name: _win_rate(shared, score) for name, score in LANE_SCORES.items()}


def _win_rate(shared: Sequence[tuple[Cell, Cell]], score: Score) -> WinRate | None:
    values = (score.of_both(a, b) for a, b in shared)
    gaps = [x - y for x, y in values if x is not None and y is not None]
    if not gaps:
        return None
    leads = [round(-gap if score.lower_is_better else gap, _PLACES) for gap in gaps]
    return WinRate(
        n=len(gaps),
        wins=sum(lead > 0 for lead in leads),
        ties=leads.count(0),
        losses=sum(lead < 0 for lead in leads),
        difference=round(fsum(gaps) / len(gaps), _PLACES),
    )

"""What calling a second provider after a first would add, and what it would cost."""

from collections.abc import Sequence
from itertools import permutations
from math import fsum
from typing import NamedTuple

from msgspec import Struct

from fetchbench.analysis.diagnostics.pooling import chances_of
from fetchbench.boards.marks import Cell, mean
from fetchbench.grade.scorecard import Row


class SecondCalls(Struct, frozen=True):
    """What second calls bring. Each figure is a mean over all the questions."""

    called: float
    adds: float
    cost: float | None  # in USD


class Fallback(Struct, frozen=True, kw_only=True):
    """Calling `then` after `first`, over the questions that both were given."""

    first: str
    then: str
    n: int
    alone: float  # the share of them on which `first` has every fact
    on_failure: SecondCalls  # when the call fails or is empty, which any caller can see
    on_miss: SecondCalls  # whenever a fact is missing, which takes a judge: an upper bound


class _Odds(NamedTuple):
    """Of one call on one question. With rollouts, each is a mean."""

    misses: float
    fails: float
    cost: float | None


def fallbacks(rows: Sequence[Row]) -> tuple[Fallback, ...]:
    odds = {row.provider: _odds_by_question(row) for row in rows}
    found = []
    for first, then in permutations(odds, 2):
        both = [(a, odds[then][id]) for id, a in odds[first].items() if id in odds[then]]
        if both:
            found.append(
                Fallback(
                    first=first,
                    then=then,
                    n=len(both),
                    alone=fsum(1 - a.misses for a, _ in both) / len(both),
                    on_failure=_second_calls([(a.fails, b) for a, b in both if a.fails], len(both)),
                    on_miss=_second_calls([(a.misses, b) for a, b in both if a.misses], len(both)),
                )
            )
    return tuple(found)


def _odds_by_question(row: Row) -> dict[str, _Odds]:
    cells = row.all_cells
    return {id: _odds(cells[id], chance) for id, chance in chances_of(row).items()}


def _odds(cell: Cell, success: float) -> _Odds:
    return _Odds(
        misses=1 - success,
        fails=sum(not mark.answered or mark.is_blank for mark in cell.marks) / len(cell.marks),
        cost=mean(mark.billed for mark in cell.marks),
    )


def _second_calls(calls: Sequence[tuple[float, _Odds]], n: int) -> SecondCalls:
    """Each of `calls` is the chance that a second call is made, and that call's own odds."""
    costs = [chance * second.cost for chance, second in calls if second.cost is not None]
    return SecondCalls(
        called=fsum(chance for chance, _ in calls) / n,
        adds=fsum(chance * (1 - second.misses) for chance, second in calls) / n,
        cost=fsum(costs) / n if len(costs) == len(calls) else None,
    )

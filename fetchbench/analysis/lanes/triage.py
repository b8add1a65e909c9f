"""Finding what went wrong on a question, by comparing the lanes of one model."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.analysis.diagnostics.suspects import agree
from fetchbench.boards.agent import Rollout, passes
from fetchbench.boards.marks import Cell
from fetchbench.grade.scorecard import Row
from fetchbench.model import Question


class Triage(Struct, frozen=True, kw_only=True):
    """The questions that show each problem, over the lanes of one model. One may show several."""

    lanes: tuple[str, ...]
    counts: dict[str, int]
    questions: dict[str, tuple[str, ...]]


class LikelyProblem(NamedTuple):
    name: str
    sign: str
    remedy: str


PROBLEMS = {
    "lacked_fact": LikelyProblem(
        "Lacked the fact", "it fails with no search, and passes with every search", "Use search"
    ),
    "different_sources": LikelyProblem(
        "Found different sources", "one search passes and another fails", "Read the primary source"
    ),
    "had_facts": LikelyProblem(
        "Had the facts, answered wrong",
        "every fact was in what it read",
        "Change the prompt or the model",
    ),
    "suspect_key": LikelyProblem(
        "Suspect key", "every search gives the same other answer", "Have a person check the key"
    ),
    "plan_failed": LikelyProblem(
        "Search plan failed", "it fails after three searches or more", "Change the query, or stop"
    ),
}

_MANY_SEARCHES = 3


def triage(searching: Sequence[Row], unaided: Sequence[Row]) -> Triage:
    """A rollout that never finished says nothing of the model or the key, and is left out."""
    found: dict[str, list[str]] = {name: [] for name in PROBLEMS}
    for id in dict.fromkeys(id for row in searching for id in row.cells):
        for name in _problems(_finished(searching, id), _finished(unaided, id)):
            found[name].append(id)
    return Triage(
        lanes=tuple(sorted(row.provider for row in (*searching, *unaided))),
        counts={name: len(ids) for name, ids in found.items()},
        questions={name: tuple(ids) for name, ids in found.items()},
    )


def _finished(rows: Sequence[Row], id: str) -> list[Cell]:
    cells = (row.cells[id] for row in rows if id in row.cells and row.cells[id].answered)
    return [replace(cell, marks=tuple(m for m in cell.marks if m.answered)) for cell in cells]


def _problems(searching: Sequence[Cell], unaided: Sequence[Cell]) -> Iterator[str]:
    failing = [cell for cell in searching if not passes(cell.marks)]
    if searching and unaided and not failing and not any(passes(cell.marks) for cell in unaided):
        yield "lacked_fact"
    if 0 < len(failing) < len(searching):
        yield "different_sources"
    if any(_most_misses(cell, lambda mark: mark.evidence.read_all_facts) for cell in failing):
        yield "had_facts"
    elif len(failing) == len(searching) > 1 and _agree(failing):
        yield "suspect_key"
    if any(_most_misses(c, lambda m: m.evidence.searches >= _MANY_SEARCHES) for c in failing):
        yield "plan_failed"


def _misses(cell: Cell) -> list[Rollout]:
    return [mark for mark in cell.marks if not mark.scores["full"]]


def _most_misses(cell: Cell, show: Callable[[Rollout], object]) -> bool:
    misses = _misses(cell)
    return 2 * sum(bool(show(mark)) for mark in misses) > len(misses)


def _agree(cells: Sequence[Cell]) -> bool:
    """On one answer, which none of them made up."""
    marks = [mark for cell in cells for mark in _misses(cell)]
    if not all(map(_misses, cells)) or any(mark.scores["unsupported"] for mark in marks):
        return False
    question = cells[0].item
    assert isinstance(question, Question)
    return agree([mark.evidence.answer for mark in marks], question)

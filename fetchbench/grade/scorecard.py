"""What grading gives. It holds scores and spans; the texts stay on disk, in the run."""

from collections.abc import Iterator
from datetime import date
from typing import Any, Literal

from msgspec import Struct

from fetchbench.boards.board import Board, Score, Totals
from fetchbench.boards.marks import Cell, Mark, Scores
from fetchbench.boards.reader import RunReader
from fetchbench.grade.stats import Interval
from fetchbench.model import Question, TruthPage, Verdict
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.store.signature import Signature

SIGNIFICANCE = 0.05  # an adjusted p under this tells two scores apart


class Cost(Struct, frozen=True, kw_only=True):
    """In USD. What is unknown is None, never 0."""

    basis: Literal["reported", "listed", "unknown"] = "unknown"
    total: float | None = None
    per_1000_calls: float | None = None
    per_full_answer: float | None = None  # on the blocked board, per page read
    price_date: date | None = None
    unpriced_calls: int = 0


class Corrected(Struct, frozen=True, kw_only=True):
    """The share of a row's answers that a person would call correct, estimated from a sample."""

    score: float
    interval: Interval
    reviewed: int  # the answers that it rests on
    answers: int


class Row(Struct, frozen=True, kw_only=True):
    """One provider on one board. It has `cells` and `scores` only if it was measured."""

    board: str
    provider: str
    date: date
    n: int
    answered: int
    pages: int | None = None  # the source pages behind `n`
    reason: str | None = None  # why it was not measured
    reference: bool = False  # shown, but never ranked or paired
    supplied: bool = False  # its replies were recorded by someone else
    late: bool = False  # it finished under a later check of the key, whose day is its `date`
    unlogged: tuple[str, ...] = ()  # what its log lacks, which is not in `n`
    scores: Scores | None = None
    intervals: dict[str, Interval | None] | None = None
    latency_ms: float | None = None
    latency_p95_ms: float | None = None
    latency_interval: Interval | None = None  # of the median
    context_chars: float | None = None
    delivered_chars: float | None = None
    cost: Cost = Cost()
    review: dict[str, dict[str, int]] | None = None  # people's verdicts on its misses and its hits
    corrected: Corrected | None = None
    notes: tuple[str, ...] = ()
    public_notes: tuple[str, ...] = ()  # those of them that give no question away
    alerts: tuple[str, ...] = ()  # and those of these that no reader should miss
    totals: Totals = Totals()  # what only its board has to say
    cells: dict[str, Cell] = {}
    withheld: dict[str, Cell] = {}  # in a public edition: numbers alone, taken on trust

    def score(self, name: str) -> float | None:
        return (self.scores or {}).get(name)

    @property
    def all_cells(self) -> dict[str, Cell]:
        """All that its scores and tests rest on."""
        return self.cells | self.withheld

    @property
    def measured(self) -> bool:
        return self.reason is None

    @property
    def ranked(self) -> bool:
        return self.measured and not self.reference

    @property
    def marks(self) -> Iterator[Mark[Any]]:
        return (mark for cell in self.cells.values() for mark in cell.marks)


class Pair(Struct, frozen=True, kw_only=True):
    """`a` minus `b` on one score, over the questions that both were given."""

    board: str
    score: str
    a: str
    b: str
    n: int
    pages: int
    wins: int
    ties: int
    losses: int
    difference: float
    interval: Interval | None
    p: float
    p_adjusted: float
    test: str
    detectable: float | None
    ahead: str | None = None  # the one that is clearly the better, under every reading
    other_reading_agrees: bool | None = None  # None if this test finds no gap, or stands alone

    @property
    def distinguishable(self) -> bool:
        return self.ahead is not None


class Lead(Struct, frozen=True, kw_only=True):
    """A score on which another provider beats the first, over the questions that they share."""

    score: str
    rival: float
    first: float
    clear: bool


class Disagreement(Struct, frozen=True, kw_only=True):
    """The first on a board is not the best for everyone."""

    first: str
    rival: str
    level: bool  # they are equal on the score that orders the board
    matters_to: str
    leads: tuple[Lead, ...]


class Leaderboard(Struct, frozen=True, kw_only=True):
    """What the tests say of one board's order."""

    score: str  # the one that orders it
    matters_to: str
    ranked: tuple[str, ...]  # best first
    leader: str | None  # the first, if it is clearly ahead of all the others
    tie_groups: tuple[tuple[str, ...], ...]
    detectable_gap: float | None
    cleanest: str | None  # among the first and those that tie with it
    smallest: str | None
    disagreements: tuple[Disagreement, ...]
    pairs: tuple[Pair, ...]  # each with each on `score`, even where a baseline is set

    def outcomes(self, name: str) -> dict[str, int]:
        """For each provider compared with this one: 1 if this one is ahead, -1 if behind, or 0."""
        return {
            pair.b if pair.a == name else pair.a: {name: 1, None: 0}.get(pair.ahead, -1)
            for pair in self.pairs
            if name in (pair.a, pair.b)
        }


class Dropped(Struct, frozen=True):
    """A question or page that no score covers."""

    id: str
    verdict: str
    reason: str


class Scorecard(Struct, frozen=True, kw_only=True):
    reader: RunReader
    signature: Signature
    date: date
    boards: dict[str, tuple[Row, ...]]  # best first; then reference and unmeasured rows
    leaderboards: dict[str, Leaderboard]
    pairs: tuple[Pair, ...]
    questions: tuple[Question, ...]  # those graded
    pages: tuple[TruthPage, ...]
    verdicts: tuple[Verdict, ...]
    dropped: tuple[Dropped, ...]
    dropped_items: dict[str, Item] = {}  # by id
    warnings: tuple[str, ...]
    on_trust: int = 0  # private questions and pages, of which a public edition holds only scores

    @property
    def run(self) -> Run:
        return self.reader.run

    @property
    def items(self) -> list[Item]:
        return [*self.questions, *self.pages]

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.boards.values() for row in rows]

    def rows_on(self, board: Board[Any]) -> tuple[Row, ...]:
        return self.boards.get(board.name, ())

    def ranked_by(self, board: Board[Any]) -> Score:
        return board.score(self.leaderboards[board.name].score) or board.headline

    @property
    def complete(self) -> bool:
        return all(row.measured for row in self.rows) and not self.run.unreached_sources

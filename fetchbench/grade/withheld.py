"""What a public edition keeps of its private questions: numbers, which are taken on trust."""

from datetime import date
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from fetchbench.boards import BOARDS
from fetchbench.boards.board import MOST_USD_A_CALL
from fetchbench.boards.marks import Cell, Mark
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.model import Question
from fetchbench.store import Run
from fetchbench.store.failures import damaged
from fetchbench.store.plan import Item
from fetchbench.store.records import CallKey
from fetchbench.store.signature import Signature

_Usd = Annotated[float, Meta(ge=0, le=MOST_USD_A_CALL)]
_Size = Annotated[int, Meta(ge=0, le=2**53)]
REASON_WITHHELD = "the reason is withheld from a public edition"


class WithheldMark(Struct, frozen=True, kw_only=True):
    """These fields of a `Mark`."""

    answered: bool
    has_text: bool
    scores: dict[str, Annotated[float, Meta(ge=0, le=1)] | None]
    context_chars: _Size
    delivered_chars: _Size
    latency_ms: Annotated[float, Meta(ge=0, le=2**53)] | None
    shared: bool
    cost: _Usd | None
    billed: _Usd | None
    evidence: dict[str, Any] | None


class WithheldCell(Struct, frozen=True, kw_only=True):
    board: str
    provider: str
    page: int
    marks: Annotated[list[WithheldMark], Meta(min_length=1)]


class WithheldRow(Struct, frozen=True, kw_only=True):
    """What the public questions alone cannot tell of a row."""

    board: str
    provider: str
    day: date
    late: bool
    measured: bool
    n: int
    answered: int
    public_notes: tuple[str, ...]
    alerts: tuple[str, ...]
    pages: dict[str, int]  # of its public cells


class Withheld(Struct, frozen=True, kw_only=True):
    signature: Signature
    rows: list[WithheldRow]
    items: list[list[WithheldCell]]  # for each private question or page that was graded


class Withholding(NamedTuple):
    numbers: Withheld
    items: list[Item]  # what each of `numbers.items` stands for


def withhold(card: Scorecard) -> Withholding:
    graded: list[Item] = [*card.questions, *card.pages]
    items, rows = [item for item in graded if not item.public], card.rows
    numbers = Withheld(
        signature=card.signature,
        rows=[_withheld_row(row) for row in rows],
        items=[
            [
                _withheld_cell(row, row.cells[item.id])
                for row in rows
                if item.id in row.cells and isinstance(item, BOARDS[row.board].takes)
            ]
            for item in items
        ],
    )
    return Withholding(numbers, items)


def _withheld_row(row: Row) -> WithheldRow:
    remarks = {*row.totals.alerts(), *row.totals.remarks()}  # these are worked out again
    return WithheldRow(
        board=row.board,
        provider=row.provider,
        day=row.date,
        late=row.late,
        measured=row.measured,
        n=row.n,
        answered=row.answered,
        public_notes=tuple(note for note in row.public_notes if note not in remarks),
        alerts=tuple(alert for alert in row.alerts if alert not in remarks),
        pages={id: cell.page for id, cell in row.cells.items() if cell.item.public},
    )


def _withheld_cell(row: Row, cell: Cell) -> WithheldCell:
    """Evidence is cut down to its numbers, and to those words that its board says are ours."""
    ours, marks = BOARDS[row.board].public_evidence, []
    for mark in cell.marks:
        fields = {name: getattr(mark, name) for name in WithheldMark.__struct_fields__}
        if mark.evidence is not None:
            fields["evidence"] = {
                name: value
                for name, value in msgspec.structs.asdict(mark.evidence).items()
                if isinstance(value, int | float) or name in ours
            }
        marks.append(WithheldMark(**fields))
    return WithheldCell(board=row.board, provider=row.provider, page=cell.page, marks=marks)


class Trusted:
    """The withheld numbers of a public edition, as cells that hold no text."""

    def __init__(self, run: Run, stored: bytes) -> None:
        try:
            withheld = msgspec.json.decode(stored, type=Withheld)
            self.signature, self.count = withheld.signature, len(withheld.items)
            self.rows = withheld.rows
            self.cells = {(row.provider, row.board): dict[str, Cell]() for row in self.rows}
            if not all(name in run.providers and board in BOARDS for name, board in self.cells):
                raise ValueError("a row is not one of this run")
            for number, cells in enumerate(withheld.items, 1):
                item = Question(id=f"withheld #{number}", question="")
                for cell in cells:
                    self.cells[cell.provider, cell.board][item.id] = _restored(item, cell)
        except (msgspec.DecodeError, ValueError, KeyError, RecursionError) as error:
            raise damaged(run.folder, f"its withheld scores are not valid ({error})") from None


def _restored(item: Question, cell: WithheldCell) -> Cell:
    board = BOARDS[cell.board]
    call = CallKey(cell.provider, cell.board, item.id)
    marks: list[Mark[Any]] = []
    for mark in cell.marks:
        fields = msgspec.structs.asdict(mark)
        fields["scores"] = {score.name: mark.scores.get(score.name) for score in board.scores}
        fields["evidence"] = msgspec.convert(mark.evidence, board.evidence)
        marks.append(Mark(call=call, found=(), **fields))
    return Cell.of(item, marks, cell.page)

"""Taking out all but the totals and the `public` questions, before any format sees them.

Free text is withheld rather than searched for secrets: an error message may echo a query in any
encoding, and a mirror's prefix is part of a source's URL.
"""

from msgspec.structs import replace

from fetchbench.analysis.diagnostics import Diagnostics, RowFindings
from fetchbench.analysis.diagnostics.slices import NOT_DRAFTED, is_drafting_tag
from fetchbench.boards.marks import Cell
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.model import Verdict
from fetchbench.providers.spec import over_cap
from fetchbench.store import Run

_WITHHELD = "the reason is withheld from a public report"
_STOPS = {"bad_key": "bad key", "no_credit": "out of credit", "rate_limited": "rate-limited"}


def public_card(card: Scorecard) -> Scorecard:
    """Dropped questions are withheld even if public: their reasons quote the page."""
    questions = tuple(question for question in card.questions if question.public)
    ids = {question.id for question in questions}
    return replace(
        card,
        boards={
            name: tuple(_row(card.run, row) for row in rows) for name, rows in card.boards.items()
        },
        questions=questions,
        pages=tuple(page for page in card.pages if page.public),
        verdicts=tuple(Verdict(v.id if v.id in ids else "", v.verdict) for v in card.verdicts),
        dropped=(),
        dropped_items={},
        warnings=tuple(map(_without_advice, card.warnings)),
    )


def _without_advice(warning: str) -> str:
    """Its first sentence is the finding. The rest is advice, and may name a host."""
    return f"{warning.partition('. ')[0].rstrip('.')}."


def _row(run: Run, row: Row) -> Row:
    """A board's own remarks are made of counts. Its totals may be keyed by id."""
    notes = list(row.public_notes)
    if over_cap(run.providers[row.provider], (cell.item for cell in row.cells.values())):
        notes.append("some questions were too long for its cap, and were sent whole")
    return replace(
        row,
        reason=row.reason and _why_stopped(run, row.provider),
        notes=tuple(notes),
        totals=row.totals.public(),
        unlogged=(),
        cells={id: _cell(cell) for id, cell in row.cells.items() if cell.item.public},
    )


def _why_stopped(run: Run, provider: str) -> str:
    outcomes = reversed([call.outcome for call in run.calls.made(provider)])
    return next((_STOPS[outcome] for outcome in outcomes if outcome in _STOPS), _WITHHELD)


def _cell(cell: Cell) -> Cell:
    marks = (replace(m, reason=m.reason and _WITHHELD, urls=(), evidence=None) for m in cell.marks)
    return replace(cell, marks=tuple(marks))


def public_diagnostics(diagnostics: Diagnostics, public: Scorecard) -> Diagnostics:
    shown = {}
    tags = {NOT_DRAFTED, *(tag for question in public.questions for tag in question.tags)}
    for name, board in diagnostics.items():
        ids = {id for row in public.boards[name] for id in row.cells}  # a page may share an id
        shown[name] = replace(
            board,
            suspect_keys=tuple(id for id in board.suspect_keys if id in ids),
            doubts={id: why for id, why in board.doubts.items() if id in ids},
            rows={provider: _findings(row, ids, tags) for provider, row in board.rows.items()},
        )
    return shown


def _findings(row: RowFindings, ids: set[str], tags: set[str]) -> RowFindings:
    search = row.search and replace(
        row.search, source_ranks={id: n for id, n in row.search.source_ranks.items() if id in ids}
    )
    return replace(
        row,
        misses={id: cause for id, cause in row.misses.items() if id in ids},
        tags={tag: s for tag, s in row.tags.items() if tag in tags or is_drafting_tag(tag)},
        search=search,
    )

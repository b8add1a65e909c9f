"""Marking every stored call, one source page at a time."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from fetchbench.boards.board import Board, Case
from fetchbench.boards.marks import Cell, Mark
from fetchbench.boards.reader import RunReader
from fetchbench.providers.read import reply_of
from fetchbench.providers.reply import Reply
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.store.records import HALTING, CallKey, Exchange
from fetchbench.store.spooling import SpooledDict

Marks = tuple[Mark[Any], ...]


class Marking:
    """One provider's calls on one board: their cells, and what they show of its set-up."""

    def __init__(
        self,
        run: Run,
        name: str,
        board: Board[Any],
        items: Sequence[Item],
        pages: Mapping[str, int],
    ) -> None:
        self.run, self.name, self.board, self.items, self.pages = run, name, board, items, pages
        self.cells: dict[str, Cell] = {}
        self.answered = 0  # of those cells
        self.unlogged: set[str] = set()
        self.logged: set[date] = set()  # the days of a log's calls, where it tells them
        self.remarks: set[str] = set()  # on a log as a whole
        self.paths_found: dict[str, bool] = {}
        self.unfinished: str | None = None  # why some call is missing
        self.lacks_pages = False
        self.failures: list[CallKey] | None = []  # its calls, for as long as every one has failed
        self._counted: set[CallKey] = set()

    def marks_of(self, item: Item, reader: RunReader, *, marked: bool) -> Marks:
        """Even a reply that is not `marked` tells whether the set-up works."""
        marks = []
        for rollout in range(self.run.providers[self.name].repeats):
            if (key := CallKey(self.name, self.board.name, item.id, rollout)) not in self.run.calls:
                self.unfinished = (
                    self.unfinished or "the run stopped before all its calls were made"
                )
                continue
            case = Case(reader, item, key)
            shared = case.call.key in self._counted
            if case.call.also:
                self._counted.add(case.call.key)
            if self._counts(case, shared=shared) and marked:
                mark = self.board.mark(case)
                marks.append(
                    replace(mark, shared=True, billed=mark.billed and 0.0) if shared else mark
                )
        return tuple(marks)

    def failed_calls(self) -> Iterator[tuple[Sequence[Exchange], Reply, bool]]:
        """As `shared_fault` takes them."""
        for call in (self.run.calls[key] for key in self.failures or ()):
            yield call.exchanges, reply_of(call, self.run.providers), self.board.expects_refusals

    def _counts(self, case: Case, *, shared: bool) -> bool:
        run, reply = self.run, case.reply
        if reply.outcome == "unlogged":
            self.unlogged.add(case.item.id)
            return False
        if reply.outcome in HALTING:  # an earlier release took it for the provider's failure
            self.unfinished = f"{reply.reason.rstrip('.')}. Resume the run"
            return False
        if case.answered:
            self.failures = None
        elif self.failures is not None and not shared:
            self.failures.append(case.key)
        if reply.remark:
            self.remarks.add(reply.remark)
        if reply.at:
            self.logged.add(reply.at.date())
        for path, found in reply.paths_found.items():
            self.paths_found[path] = found or self.paths_found.get(path, False)
        if self.board.ranks_results and run.manifest.settings.run.read_pages:
            self.lacks_pages |= any(url and url not in run.pages for url in reply.pages_to_read)
        return True


def mark_all(reader: RunReader, markings: Sequence[Marking], only: str | None) -> None:
    """In order of source, so that what is worked out for a page serves all and can be let go.

    Public questions come first, so a call that they share counts the same in a public edition.
    """
    spool = SpooledDict[int, Marks]()
    work = [(marking, item) for marking in markings for item in marking.items]
    work.sort(key=lambda each: (each[0].pages[each[1].id], not each[1].public, each[1].id))
    for number, (marking, item) in enumerate(work):
        if marks := marking.marks_of(item, reader, marked=only in (None, item.id)):
            spool[number], cell = marks, Cell.of(item, marks, marking.pages[item.id])
            marking.cells[item.id] = replace(cell, marks=_SpooledMarks(spool, number))
            marking.answered += cell.answered


class _SpooledMarks(Sequence[Mark[Any]]):
    """Tests need only a cell's scores, so in a large run its marks can wait on disk."""

    __slots__ = ("_number", "_spool")

    def __init__(self, spool: Mapping[int, Marks], number: int) -> None:
        self._spool, self._number = spool, number

    def __getitem__(self, index: Any) -> Any:
        return self._spool[self._number][index]

    def __iter__(self) -> Iterator[Mark[Any]]:
        return iter(self._spool[self._number])

    def __len__(self) -> int:
        return len(self._spool[self._number])

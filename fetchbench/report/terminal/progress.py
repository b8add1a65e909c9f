"""Progress on stderr: live bars on a terminal, and a few plain lines elsewhere."""

from collections import Counter
from types import TracebackType
from typing import Self

from rich import progress as bars
from rich.console import Console

from fetchbench.report.escaping import one_line
from fetchbench.report.terminal.screen import shown

_LINES_TO_A_STAGE = 4
_FEWEST_FOR_LINES = 200


class ProgressDisplay:
    def __init__(self, console: Console) -> None:
        self.run_id: str | None = None
        self._console = console
        self._totals: dict[str, int] = {}
        self._done = Counter[str]()
        self._tasks: dict[str, bars.TaskID] = {}
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=3,  # drawing competes with the clock that times calls
            disable=not console.is_terminal,
        )

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def started(self, run_id: str) -> None:
        self.run_id = run_id

    def begin(self, stage: str, total: int) -> None:
        self._totals[stage], self._done[stage] = total, 0
        self._tasks[stage] = self._bars.add_task(one_line(stage), total=total)

    def advance(self, stage: str) -> None:
        self._done[stage] += 1
        done, total = self._done[stage], self._totals[stage]
        if not self._bars.disable:
            self._bars.advance(self._tasks[stage])
        elif done == total or (
            total >= _FEWEST_FOR_LINES and done % -(-total // _LINES_TO_A_STAGE) == 0
        ):
            self.note(f"{stage}: {done}/{total}")

    def note(self, message: str) -> None:
        self._console.print(shown(message, "dim"), soft_wrap=True)

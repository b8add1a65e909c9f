"""How recording tells a display what it is doing."""

from typing import Protocol


class Progress(Protocol):
    def started(self, run_id: str) -> None:
        """The run's folder exists, so it can be resumed from here on."""

    def begin(self, stage: str, total: int) -> None:
        """Several stages may be under way at once."""

    def advance(self, stage: str) -> None:
        """One more of the stage's total is done."""

    def note(self, message: str) -> None:
        """Something that the user would want to know before the end."""


class _Silent:
    def _ignore(self, *args: object, **kwargs: object) -> None:
        pass

    started = begin = advance = note = _ignore


SILENT: Progress = _Silent()

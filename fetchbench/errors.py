"""Every error that fetchbench raises on purpose. Each message names the cause and the remedy.

FetchbenchError
├── InputError    a key, page set, setting or argument is wrong
└── RunError      a stored run is missing, damaged, in use, too new, or cannot be written
"""

from collections.abc import Iterator
from contextlib import contextmanager


class FetchbenchError(Exception):
    """A problem that the user can mend. The command line prints it and exits with 2."""


class InputError(FetchbenchError):
    """One or more mistakes in what the user wrote, all reported at once."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class RunError(FetchbenchError):
    """A stored run cannot be opened or added to."""


class Problems(list[str]):
    """The mistakes found so far, to be raised together as one InputError."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """An InputError ends the block, and its problems are added."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_any(self) -> None:
        if self:
            raise InputError(*self)

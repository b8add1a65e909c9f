"""What the user is told when a run's files cannot be trusted or written."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from fetchbench.errors import RunError

RESTORE = "Restore it from a copy, or make a new run."


def damaged(folder: Path, flaw: str) -> RunError:
    return RunError(f"The run in {folder} is damaged or was edited: {flaw}. {RESTORE}")


@contextlib.contextmanager
def writing(folder: Path, then: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Cannot write to {folder}: {error.strerror}. What was recorded is safe. "
            f"Free some space or mend the permissions, then {then}."
        ) from None

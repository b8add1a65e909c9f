"""Where a report is kept, and writing it there."""

from collections.abc import Iterable
from pathlib import Path

from fetchbench.errors import InputError
from fetchbench.store import Run
from fetchbench.workspace.replacing import replacing


def default_path(root: Path, run: Run, form: str = "html", *, public: bool = False) -> Path:
    """Not in the run's folder, which may be a stranger's. Its id was checked when it was opened."""
    return root / "reports" / f"{run.id}{'-public' if public else ''}.{form}"


def write_report(path: Path, pieces: Iterable[str]) -> None:
    """A failure leaves the earlier file whole, and a link is replaced rather than followed."""
    try:
        with replacing(path) as file:
            file.writelines(piece.encode("utf-8") for piece in pieces)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Name another file with -o."
        ) from None

"""Opening a stored run: its summary and its cells. All offline."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from fetchbench.api.arguments import PathName, as_key, as_run_name, root_of
from fetchbench.api.cells import GradedCell, cells_of
from fetchbench.errors import InputError
from fetchbench.grade.grading import grade
from fetchbench.grade.scorecard import Scorecard
from fetchbench.report.document import scorecard_document
from fetchbench.store import Run
from fetchbench.store import open_run as open_stored
from fetchbench.store.scrubbing import scrubbed
from fetchbench.workspace import Workspace


class GradedRun:
    """A run with its scores. Get one from `open_run`."""

    def __init__(self, card: Scorecard, root: Path) -> None:
        self.card, self.root = card, root  # for fetchbench itself; they may change

    def __repr__(self) -> str:
        return f"<GradedRun {self.id} {self.card.signature}>"

    @property
    def id(self) -> str:
        return self.card.run.id

    def summary(self) -> dict[str, Any]:
        """The document that `grade --json` prints."""
        return as_plain(scorecard_document(self.card))

    def cells(self) -> Iterator[GradedCell]:
        """Of every measured provider, read from disk one at a time."""
        return cells_of(self.card)

    def records(self) -> list[dict[str, Any]]:
        """The cells as flat rows for a data frame: a column to each score, and no texts."""
        plain = ("board", "provider", "id", "question", "rollout", "answered", "error")
        return [
            {name: getattr(cell, name) for name in (*plain, "latency_ms", "cost")}
            | cell.scores
            | {"urls": [result.url for result in cell.results], "missing": list(cell.missing)}
            for cell in self.cells()
        ]


def open_run(
    run: PathName = "latest",
    *,
    workspace: Workspace | PathName = ".",
    keys: Iterable[PathName] = (),
    rank_by: str | None = None,
) -> GradedRun:
    """Grade a stored run or a bundle, with its own key or with the one in `keys`."""
    stored = stored_run(run, workspace, keys)
    return GradedRun(grade(stored, rank_by=rank_by), root_of(workspace))


def stored_run(
    run: PathName, workspace: Workspace | PathName, keys: Iterable[PathName] = ()
) -> Run:
    """Not yet graded, but with the key to grade it by, and with no secret in it."""
    root, key = root_of(workspace), as_key(keys)
    stored = scrubbed(open_stored(as_run_name(run), root), root)
    if key is not None and stored.withheld is not None:
        raise InputError("A public edition cannot take another key. Use the full bundle.")
    if key is not None:
        stored.corrected_key = key
    return stored


def grade_run(
    run: PathName = "latest",
    *,
    workspace: Workspace | PathName = ".",
    keys: Iterable[PathName] = (),
    rank_by: str | None = None,
) -> dict[str, Any]:
    """The summary of `open_run`."""
    return open_run(run, workspace=workspace, keys=keys, rank_by=rank_by).summary()


def as_graded(run: GradedRun | PathName, workspace: Workspace | PathName) -> GradedRun:
    return run if isinstance(run, GradedRun) else open_run(run, workspace=workspace)


def as_plain(document: object) -> dict[str, Any]:
    """With lists for tuples, just as if it had been read from JSON."""
    return msgspec.json.decode(msgspec.json.encode(document), type=dict[str, Any])

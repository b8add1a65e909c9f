"""Open a stored run and grade it. All offline."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fetchbench import store
from fetchbench.api.arguments import PathName, as_key, as_run_name, as_score, root_of
from fetchbench.errors import InputError
from fetchbench.grade.grading import grade
from fetchbench.grade.scorecard import Scorecard
from fetchbench.model import as_plain
from fetchbench.report.document import scorecard_document
from fetchbench.store.bundle import is_bundle
from fetchbench.store.scrubbing import scrubbed
from fetchbench.store.signature import changed_ids
from fetchbench.workspace import Workspace, toml_files

if TYPE_CHECKING:
    from fetchbench.api.cells import GradedCell

_FRESH_FOR_DAYS = 90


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
        document: dict[str, Any] = as_plain(scorecard_document(self.card))
        return document

    def cells(self) -> Iterator["GradedCell"]:
        """Of every measured provider, read from disk one at a time."""
        from fetchbench.api.cells import cells_of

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
    return as_graded(as_run_name(run), workspace, keys, rank_by)


def grade_run(
    run: PathName = "latest",
    *,
    workspace: Workspace | PathName = ".",
    keys: Iterable[PathName] = (),
    rank_by: str | None = None,
) -> dict[str, Any]:
    """The summary of `open_run`."""
    return open_run(run, workspace=workspace, keys=keys, rank_by=rank_by).summary()


def as_graded(
    run: GradedRun | PathName,
    workspace: Workspace | PathName,
    keys: Iterable[PathName] = (),
    rank_by: str | None = None,
    *,
    to_report: bool = False,
) -> GradedRun:
    if not isinstance(run, GradedRun):
        rank_by, stored = as_score(rank_by), stored_run(run, workspace, keys)
        return GradedRun(grade(stored, rank_by=rank_by, keep_replies=to_report), root_of(workspace))
    if keys:
        raise InputError("A GradedRun has its key already. Pass `keys` to open_run instead.")
    return run


def stored_run(
    run: PathName, workspace: Workspace | PathName, keys: Iterable[PathName] = ()
) -> store.Run:
    """Not yet graded, but with the key to grade it by, and with no secret in it."""
    root, key = root_of(workspace), as_key(keys)
    stored = scrubbed(store.open_run(as_run_name(run), root), root)
    if key is not None:
        if stored.withheld is not None:
            raise InputError("A public edition cannot take another key. Use the full bundle.")
        stored.corrected_key = key
    return stored


def places_of(names: Iterable[str | Path], root: Path) -> list[Path]:
    """The folder or zip file of each named run, or with no names, of every run in snapshots/."""
    return [store.locate_run(name, root) for name in names] or store.list_runs(root)


def any_is_bundle(names: Iterable[str | Path], root: Path) -> bool:
    return any(map(is_bundle, places_of(names, root)))


def changed_in_key(run: GradedRun, name: str) -> list[str]:
    """The ids of the questions that the workspace's key no longer has as they were graded."""
    stored = run.card.run
    if stored.corrected_key is not None or any_is_bundle([name], run.root):
        return []
    try:  # not the whole workspace, whose settings are slow to load
        key = as_key(toml_files(run.root / "keys"))
    except InputError:  # a run can be graded without its workspace
        return []
    return changed_ids(stored.manifest.questions, key) if key else []


def age_warning(measured: date, which: str = "The latest run") -> str | None:
    if (days := (today() - measured).days) <= _FRESH_FOR_DAYS:
        return None
    return (
        f"{which} is {days} days old ({measured}). Providers and pages change, so a score "
        f"over {_FRESH_FOR_DAYS} days old should be measured again before anyone relies on it."
    )


def today() -> date:
    return datetime.now(UTC).date()

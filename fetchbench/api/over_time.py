"""Compare two runs, or list the history of many. All offline."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from fetchbench.analysis.cache import RunCache
from fetchbench.analysis.comparison import Changes, changes_between
from fetchbench.analysis.history import History, RunTotals, history_of, totals_of
from fetchbench.api.arguments import PathName, as_count, as_paths, root_of
from fetchbench.api.results import GradedRun, age_warning, as_graded, open_run, places_of
from fetchbench.errors import RunError
from fetchbench.model import as_plain
from fetchbench.workspace import Workspace


def compare_runs(
    before: GradedRun | PathName = "previous",
    after: GradedRun | PathName = "latest",
    *,
    workspace: Workspace | PathName = ".",
    keys: Iterable[PathName] = (),
) -> dict[str, Any]:
    """The document that `compare --json` prints. `keys` correct both runs."""
    return changes_document(load_changes(before, after, workspace, keys))


def load_changes(
    before: GradedRun | PathName,
    after: GradedRun | PathName,
    workspace: Workspace | PathName,
    keys: Iterable[PathName],
) -> Changes:
    keys = as_paths(keys, "keys")
    return changes_between(*(as_graded(run, workspace, keys).card for run in (before, after)))


def changes_document(changes: Changes) -> dict[str, Any]:
    a, b = (
        {"run": card.run.id, "date": card.date, "signature": str(card.signature)}
        for card in (changes.before, changes.after)
    )
    document = {
        "a": a,
        "b": b,
        "shared": changes.shared,
        "changes": changes.changes,
        "measures": changes.shifts,
        "key_drift": changes.drift,
        "uncompared": changes.uncompared,
        "warnings": changes.warnings,
    }
    return dict(as_plain(document))


def run_history(
    runs: Iterable[PathName] = (), *, workspace: Workspace | PathName = ".", last: int | None = None
) -> dict[str, Any]:
    """The document that `history --json` prints: of these runs, or else of all in snapshots/."""
    last = None if last is None else as_count(last, "last")
    return history_document(load_history(root_of(workspace), as_paths(runs, "runs"), last))


def load_history(root: Path, names: Sequence[str | Path] = (), last: int | None = None) -> History:
    """A run that cannot be read is an error if it was named, and else one of the `warnings`."""
    places, cache, totals, unreadable = places_of(names, root), RunCache(root), [], []
    for place in places[-last:] if last else places:
        try:
            totals.append(cache.get(place, RunTotals, partial(_totals, place, root)))
        except RunError as error:
            if names:
                raise
            unreadable.append(str(error))
    return replace(history_of(totals), warnings=unreadable)


def _totals(place: Path, root: Path) -> RunTotals:
    return totals_of(open_run(place.absolute(), workspace=root).card)


def history_document(history: History) -> dict[str, Any]:
    runs = [asdict(entry) | {"signature": str(entry.signature)} for entry in history.runs]
    trends = [
        asdict(trend) | {"learning": history.learning.get(trend.board, {}).get(trend.provider)}
        for trend in history.trends
    ]
    too_old = age_warning(history.runs[-1].date) if runs else None
    warnings = [*history.warnings, *filter(None, [too_old])]
    return {"runs": as_plain(runs), "trends": as_plain(trends), "warnings": warnings}

"""Write a run's report."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from fetchbench.analysis.history import History, history_of, totals_of
from fetchbench.api.arguments import PathName, as_flag, as_list, as_path, as_paths, checked
from fetchbench.api.over_time import load_history
from fetchbench.api.results import GradedRun, age_warning, as_graded
from fetchbench.config.files import check_output, replacing
from fetchbench.errors import InputError
from fetchbench.report.contents import Report
from fetchbench.report.exports import of_providers, warning_about
from fetchbench.report.formats import EXPORTS, FORMATS
from fetchbench.store.run import BLOBS, MANIFEST, RECORDS
from fetchbench.wording import counted
from fetchbench.workspace import Workspace
from fetchbench.workspace.outside_figures import load_figures

_LONGER_SUFFIXES = {".htm": "html", ".markdown": "md"}
_WITH_TRENDS = ("html", "md")


def write_report(
    run: GradedRun | PathName = "latest",
    path: PathName | None = None,
    *,
    workspace: Workspace | PathName = ".",
    format: str | None = None,
    public: bool = False,
    providers: Iterable[str] = (),
    history: bool | Iterable[PathName] = False,
) -> Path:
    """In a format of `report --format`; by default, as the path's suffix says. Gives the file.

    `history` adds trends: from the runs that it lists, or if True from those in snapshots/.
    A failure leaves any earlier file whole.
    """
    graded, public = as_graded(run, workspace, to_report=True), as_flag(public, "public")
    named = None if path is None else as_path(path, "path")
    if named:
        _check_target(named, graded)
    format = checked(format, str | None, "format", "the name of a format") or format_for(named)
    pieces = report_text(graded, format, public=public, providers=providers, history=history)
    # Not in the run's folder, which may be a stranger's. Its id was checked when it was opened.
    target = named or graded.root / "reports" / f"{graded.id}{'-public' if public else ''}.{format}"
    try:  # a link is followed only if the user named it
        with replacing(target.resolve() if named else target) as file:
            file.writelines(piece.encode("utf-8") for piece in pieces)
    except OSError as error:
        raise InputError(
            f"{target} cannot be written: {error.strerror}. Name another file with -o."
        ) from None
    return target


def report_text(
    run: GradedRun,
    format: str,
    *,
    public: bool,
    providers: Iterable[str] = (),
    history: bool | Iterable[PathName] = False,
) -> Iterable[str]:
    if not isinstance(format, str) or format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    names = as_list(providers, str, "providers", "a list of names")
    if names and format not in EXPORTS:
        raise InputError(f"Providers can be chosen only for: {', '.join(EXPORTS)}.")
    card, earlier = run.card, None
    listed = [] if isinstance(history, bool | None) else as_paths(history, "history")
    if listed or history is True:
        if format not in _WITH_TRENDS:
            raise InputError(
                "Trends are only in html and md. `fetchbench history --json` gives data."
            )
        earlier = _history(run, listed)
    if earlier and (n := len(earlier.warnings)):
        unread = f"Trends leave out {counted(n, 'run')} that could not be read."
        card = replace(card, warnings=(*card.warnings, f"{unread} `fetchbench history` says why."))
    report = Report(card, public=public, outside=load_figures(run.root), history=earlier)
    return FORMATS[format](of_providers(report, names))


def report_warnings(run: GradedRun, format: str, providers: Sequence[str]) -> list[str]:
    """These stay out of the report, so that it never depends on the day it is written."""
    too_old = age_warning(run.card.run.manifest.started.date(), f"Run {run.id}")
    return [*filter(None, [too_old, warning_about(format, run.card, providers)])]


def format_for(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    return suffix[1:] if suffix[1:] in FORMATS else _LONGER_SUFFIXES.get(suffix, "html")


def _history(run: GradedRun, listed: Sequence[Path]) -> History:
    """It ends with this run as it is graded here. Practice is never set beside a real run."""
    found = load_history(run.root, listed)
    now = history_of([totals_of(run.card)])
    [last] = now.runs
    alike = (entry for entry in found.runs if entry.practice == last.practice)
    runs = [entry for entry in alike if (entry.started, entry.run) < (last.started, last.run)]
    if listed and len(runs) < len({e.run for e in found.runs} - {last.run}):
        raise InputError(
            f"A trend ends with the run that is reported, {last.run}. Name the newest run last, "
            "and do not mix practice runs with real ones."
        )
    return replace(found, runs=[*runs, last], trends=[*found.trends, *now.trends])


def _check_target(path: Path, run: GradedRun) -> None:
    check_output(path, run.root)
    parts = [(run.card.run.folder / name).resolve() for name in (MANIFEST, RECORDS, BLOBS)]
    if any(path.resolve().is_relative_to(part) for part in parts):
        raise InputError(f"{path} is part of the run itself. Name another file.")

"""Pack a run into a bundle for others, and audit a public edition."""

from collections.abc import Iterable
from typing import Any

from fetchbench.analysis.public_edition import audit, public_edition
from fetchbench.api.arguments import PathName, as_flag, as_path, root_of
from fetchbench.api.results import stored_run
from fetchbench.config.files import check_output
from fetchbench.errors import InputError
from fetchbench.grade.caveats import run_warnings
from fetchbench.grade.grading import signature_of
from fetchbench.model import as_plain
from fetchbench.store.export import write_bundle
from fetchbench.workspace import Workspace


def export_run(
    run: PathName = "latest",
    path: PathName | None = None,
    *,
    workspace: Workspace | PathName = ".",
    keys: Iterable[PathName] = (),
    public: bool = False,
    whole: bool = False,
) -> dict[str, Any]:
    """Pack a run into one zip file, and give the document of `export --json`."""
    public, whole = as_flag(public, "public"), as_flag(whole, "whole")
    root, stored = root_of(workspace), stored_run(run, workspace, keys)
    target = root if path is None else as_path(path, "path")
    if target.is_dir():
        target /= f"{stored.id}{'-public' if public else ''}.zip"
    if target.exists() and target.suffix.lower() != ".zip":
        raise InputError(f"{target} exists, and is no zip file. Give a name that ends in .zip.")
    check_output(target, root)
    if public:
        stored = public_edition(stored)
    about = {"run": stored.id, "signature": str(signature_of(stored)), "bundle": str(target)}
    made: dict[str, Any] = as_plain(write_bundle(stored, target, whole=whole))
    return about | made | {"private": len(stored.commitments), "warnings": [*run_warnings(stored)]}


def audit_bundle(
    public: PathName, full: PathName, *, workspace: Workspace | PathName = "."
) -> dict[str, Any]:
    """Whether `full` is the run that a public edition committed to, as `audit --json` says it."""
    return dict(as_plain(audit(stored_run(public, workspace), stored_run(full, workspace))))

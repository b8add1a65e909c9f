"""Work on a whole key that needs no network: import, export, mining, lint and schemas."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fetchbench.api.results import stored_run, today
from fetchbench.authoring import lint
from fetchbench.authoring.editing import append_questions, key_file
from fetchbench.authoring.importing import Imported, import_questions
from fetchbench.authoring.importing import ImportOptions as ImportOptions
from fetchbench.authoring.importing.rows import save_csv
from fetchbench.authoring.importing.sheet import write_csv
from fetchbench.authoring.mining import Mined, mine_transcripts
from fetchbench.authoring.schemas import schemas
from fetchbench.config.files import check_output, replace_file
from fetchbench.errors import InputError, RunError
from fetchbench.store import list_runs
from fetchbench.workspace import Workspace


class Linted(NamedTuple):
    findings: list[lint.LintWarning]
    power: str  # a sentence on the smallest gap that the key can show
    warning: str | None


def import_key(
    workspace: Workspace,
    files: Sequence[Path],
    options: ImportOptions,
    *,
    to: Path | None,
    dry_run: bool,
) -> tuple[Path, Imported]:
    """Add the files' new questions to a key, by default one named after the first file."""
    path = key_file(workspace, to or Path(files[0].stem.lstrip(".") or "imported"))
    imported = import_questions(files, workspace.questions, options)
    if not dry_run:
        imported.append_to(path)
    return path, imported


def export_key(workspace: Workspace, path: Path | None = None) -> str:
    """Every question as CSV that imports back to the same key. It is also saved to `path`."""
    text = write_csv(workspace.questions)
    if path:
        check_output(path, workspace.root)
        if path.suffix.lower() in (".xlsx", ".tsv", ".json", ".jsonl"):
            raise InputError(f"{path}: the export is CSV. Give a name that ends in .csv.")
        save_csv(path, text)
    return text


def mine_key(
    workspace: Workspace,
    transcripts: Sequence[Path],
    *,
    limit: int | None = None,
    to: Path | None = None,
    dry_run: bool = False,
) -> tuple[Path, Mined]:
    """Add a draft for each of the searches most often sent."""
    path = key_file(workspace, to or Path("mined"))
    mined = mine_transcripts(transcripts, workspace.questions)
    mined.drafts = mined.drafts[:limit]
    if not dry_run:
        append_questions(path, [draft.question for draft in mined.drafts])
    return path, mined


def lint_key(
    workspace: Workspace, *, gap: float | None = None, ignore: Sequence[str] = ()
) -> Linted:
    """Facts are also tried on the latest run's pages. A `gap` of 10 or 0.1 is ten points."""
    if unknown := [rule for rule in ignore if rule not in lint.RULES]:
        rules = ", ".join(lint.RULES)
        raise InputError(f'There is no rule "{unknown[0]}". The rules are: {rules}.')
    warning = None
    share = gap / 100 if gap and gap >= 1 else gap
    try:
        has_run = "common" not in ignore and list_runs(workspace.root)
        run = stored_run("latest", workspace) if has_run else None
        findings = lint.lint(workspace, today(), gap=share, run=run)
    except RunError as error:
        warning = f"Chance matches were not measured. {error}"
        findings = lint.lint(workspace, today(), gap=share)
    findings = [finding for finding in findings if finding.rule not in ignore]
    return Linted(findings, lint.power(workspace.questions), warning)


def schema_text(name: str) -> str:
    return json.dumps(schemas()[name], indent=2) + "\n"


def write_schema(name: str, folder: Path, root: Path) -> Path:
    path = folder / f"{name}.json"
    check_output(path, root)
    replace_file(path, schema_text(name).encode())
    return path

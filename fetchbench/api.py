"""Verifying, running and grading from Python. Each gives the document that `--json` prints."""

import asyncio
from collections.abc import Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from fetchbench.workspace import Workspace, load_workspace

T = TypeVar("T")


def verify_workspace(workspace: Workspace | str | Path = ".") -> dict[str, Any]:
    """Re-fetch every source, and check the key against it."""
    from fetchbench.record.verify import verify
    from fetchbench.report.document import verification_document

    verified = _wait_for(verify(_loaded(workspace)))
    return _plain(verification_document(verified.checked_at, verified.verdicts, verified.pages))


def run_workspace(
    workspace: Workspace | str | Path = ".",
    *,
    providers: Iterable[str] = (),
    unverified: bool = False,
    resume: str | Path | None = None,
    max_cost: float | None = None,
) -> dict[str, Any]:
    """Verify, call each provider, read result pages, store the run in snapshots/, and grade it."""
    from fetchbench.record.recording import record
    from fetchbench.store import find_run

    loaded = _loaded(workspace)
    folder = None if resume is None else find_run(resume, loaded.root)
    names = [providers] if isinstance(providers, str) else list(providers)
    run = _wait_for(
        record(loaded, providers=names, unverified=unverified, resume=folder, max_cost=max_cost)
    )
    return grade_run(run.folder.absolute())


def grade_run(
    run: str | Path = "latest",
    *,
    workspace: Workspace | str | Path = ".",
    keys: Iterable[str | Path] = (),
) -> dict[str, Any]:
    """Grade a stored run offline, with its own key or with the one in the files `keys`."""
    from fetchbench.grade.grading import grade
    from fetchbench.report.document import scorecard_document
    from fetchbench.store import open_run
    from fetchbench.workspace.keys import load_questions

    root = workspace.root if isinstance(workspace, Workspace) else workspace
    paths = [Path(keys)] if isinstance(keys, str | Path) else [Path(path) for path in keys]
    card = grade(open_run(run, root), load_questions(paths) if paths else None)
    return _plain(scorecard_document(card))


def _plain(document: dict[str, Any]) -> dict[str, Any]:
    """With lists for tuples, just as if it had been read from JSON."""
    return msgspec.json.decode(msgspec.json.encode(document), type=dict[str, Any])


def _loaded(workspace: Workspace | str | Path) -> Workspace:
    return workspace if isinstance(workspace, Workspace) else load_workspace(workspace)


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    """In a notebook an event loop is already running, so ours needs a thread of its own."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass  # run it below, so that its errors are not chained to this one
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)

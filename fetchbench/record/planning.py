"""What a run will be, before anything is sent: its providers, its calls and its manifest."""

import platform
import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version

import msgspec
from msgspec import Struct

from fetchbench.errors import InputError
from fetchbench.providers.roster import missing_variables, with_those_relied_on
from fetchbench.store import Run
from fetchbench.store.plan import Pending, calls_for, valid_items
from fetchbench.store.records import Manifest
from fetchbench.version import FORMAT_VERSION, RULES_VERSION, __version__
from fetchbench.workspace import Workspace
from fetchbench.workspace.fields import did_you_mean

PRACTICE_MARK = ".practice"  # a workspace that has this file holds practice data

_LIBRARIES = ("httpx", "selectolax", "pypdfium2", "trafilatura", "playwright")


class Planned(Struct, frozen=True, kw_only=True):
    """One provider's share of a run, if every question passes verification."""

    provider: str
    kind: str
    calls: int
    boards: dict[str, int]
    problem: str | None  # why it would not be measured


def select(workspace: Workspace, names: Sequence[str]) -> tuple[str, ...]:
    """The providers to measure: those named, or else all."""
    known = workspace.settings.providers
    if not known:
        raise InputError("bench.toml has no providers. Add a [providers.NAME] table to it.")
    if unknown := [name for name in names if name not in known]:
        listed = f" It has: {', '.join(known)}."
        raise InputError(
            *(
                f'bench.toml has no provider "{n}".{did_you_mean(n, known) or listed}'
                for n in unknown
            )
        )
    if not workspace.questions and not workspace.pages:
        raise InputError(
            "There is nothing to ask: keys/ has no questions and pages/ has no pages. "
            "Add a question with `fetchbench key add`."
        )
    return tuple(name for name in known if not names or name in names)


def plan_run(
    workspace: Workspace, names: Sequence[str], *, unverified: bool, resumed: Run | None = None
) -> list[Planned]:
    questions = [
        question
        for question in workspace.questions
        if not question.skip and (unverified or (question.source and not question.derived))
    ]
    pages = [page for page in workspace.pages if page.phrases]
    plans = []
    lacking = pending_calls(resumed) if resumed else None
    for name in select(workspace, names):
        spec = workspace.settings.providers[name]
        calls = (
            calls_for(name, spec, questions, pages) if lacking is None else lacking.get(name, [])
        )
        plans.append(
            Planned(
                provider=name,
                kind=spec.kind,
                calls=len(calls),
                boards=dict(Counter(key.board for key, _ in calls)),
                problem=missing_variables(name, workspace),
            )
        )
    return plans


def pending_calls(run: Run) -> dict[str, Pending]:
    """The calls still to make, by provider."""
    questions, pages = valid_items(run.manifest, run.checks)
    pending: dict[str, Pending] = {}
    for name in run.manifest.selected:
        planned = calls_for(name, run.providers[name], questions, pages)
        if calls := [(key, item) for key, item in planned if key not in run.calls]:
            pending[name] = calls
    return pending


def new_manifest(workspace: Workspace, names: Sequence[str], *, unverified: bool) -> Manifest:
    selected, specs = select(workspace, names), workspace.settings.providers
    needed = {name: specs[name] for name in with_those_relied_on(selected, specs)}
    started = datetime.now(UTC).replace(microsecond=0)
    return Manifest(
        format=FORMAT_VERSION,
        id=f"{started:%Y-%m-%dT%H%M%SZ}",
        started=started,
        rules=RULES_VERSION,
        tools=tool_versions(),
        settings=msgspec.structs.replace(workspace.settings, providers=needed),
        selected=selected,
        unverified=unverified,
        practice=(workspace.root / PRACTICE_MARK).exists(),
        questions=workspace.questions,
        pages=workspace.pages if any(specs[n].kind == "fetch" for n in selected) else (),
    )


def tool_versions() -> dict[str, str]:
    return {
        "fetchbench": __version__,
        "python": platform.python_version(),
        "system": platform.system(),
        "sqlite": sqlite3.sqlite_version,
        **{name: version(name) for name in _LIBRARIES},
    }

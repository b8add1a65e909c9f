"""Checks that a run can be resumed with today's key and settings, and adds providers to it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from fetchbench.errors import InputError
from fetchbench.model import as_plain
from fetchbench.providers.spec import Spec
from fetchbench.record.caller import with_those_relied_on
from fetchbench.record.planning import pending_calls, tool_versions
from fetchbench.record.setup_faults import setup_fault
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.store.records import Halt, Resumption
from fetchbench.store.signature import changed_ids
from fetchbench.urls import without_login
from fetchbench.wording import listed
from fetchbench.workspace import Workspace

_INSTEAD = "Undo the change, or start a new run."


def resumption(run: Run, workspace: Workspace, names: Sequence[str]) -> list[Halt | Resumption]:
    """The records that begin a resume. A provider that is named, and not in the run, is added.

    Raises InputError if new calls would not compare with those made.
    """
    frozen, now, at = run.manifest, workspace.settings, datetime.now(UTC)
    problems = _key_changes(run, workspace)
    mirrors = {without_login(a): without_login(b) for a, b in frozen.settings.mirrors.items()}
    if mirrors != now.mirrors:
        problems.append(f"bench.toml: [mirrors] changed since run {run.id}. {_INSTEAD}")
    # A run that was killed, or made under earlier rules, may still count calls that were refused.
    faults = {name: setup_fault(run, name) for name in frozen.selected}
    measured = {key.provider for key in run.calls if not faults.get(key.provider)}
    called = with_those_relied_on(measured, run.providers)
    to_call = with_those_relied_on(names, now.providers) if names else run.providers
    specs = {}
    for name, before in run.providers.items():
        problem = _why_not_resumed(run, workspace, name, was_called=name in called)
        is_done = name not in now.providers and not (faults.get(name) or pending_calls(run, [name]))
        if problem and name in to_call and not is_done:
            problems.append(f"bench.toml: [providers.{name}]{problem} {_INSTEAD}")
        specs[name] = before if problem else now.providers[name]
    if problems:
        raise InputError(*problems)
    added = tuple(name for name in dict.fromkeys(names) if name not in frozen.selected)
    specs = now.providers | specs
    needed = {name: specs[name] for name in with_those_relied_on(frozen.selected + added, specs)}
    voids = [
        Halt(at=at, provider=name, reason=fault, void=True)
        for name, fault in faults.items()
        if fault and name in to_call
    ]
    return [
        *voids,
        Resumption(at=at, providers=needed, only=tuple(names), added=added, tools=tool_versions()),
    ]


def _why_not_resumed(run: Run, workspace: Workspace, name: str, *, was_called: bool) -> str | None:
    if (now := workspace.settings.providers.get(name)) is None:
        return f" is part of run {run.id}, but is gone. If it was a function, pass it again."
    # Format 1 stored some literal credentials, which settings now hold as variables.
    before, hide = run.providers[name], workspace.secrets.hide_literals
    before = replace(before, **{k: hide(getattr(before, k), f"{name}_{k}") for k in before.SENT})
    if was_called and (changed := _request_changes(before, now)):
        return (
            f": its requests changed since run {run.id} ({', '.join(changed)}), so new calls "
            "would not compare with those made."
        )
    return None


def _key_changes(run: Run, workspace: Workspace) -> list[str]:
    frozen, problems = run.manifest, []
    pairs: dict[str, tuple[Sequence[Item], Sequence[Item]]] = {
        "key": (frozen.questions, workspace.questions),
        "page set": (frozen.pages, workspace.pages),
    }
    for what, (before, after) in pairs.items():
        changed = sorted(changed_ids(before, after))
        if changed and (what == "key" or before):
            problems.append(
                f"The {what} changed since run {run.id} ({listed(changed, most=5)}). {_INSTEAD} "
                "A corrected key can be applied afterwards, with `fetchbench grade --key`."
            )
    return problems


def _request_changes(before: Spec, after: Spec) -> list[str]:
    # Through JSON, as the run's own settings have been: a date there has become text.
    old, new = (as_plain(s.sent | {"kind": s.kind, "count": s.count}) for s in (before, after))
    return sorted(name for name in old | new if old.get(name) != new.get(name))

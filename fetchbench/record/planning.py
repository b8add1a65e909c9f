"""Plans a run before anything is sent: its providers, its calls and its manifest."""

import platform
import secrets
import sqlite3
from collections import Counter
from collections.abc import Container, Hashable, Sequence
from datetime import UTC, date, datetime
from importlib.metadata import version
from itertools import product
from typing import NamedTuple

import msgspec
from msgspec import Struct

from fetchbench.boards import BOARDS, assignments
from fetchbench.errors import InputError
from fetchbench.model import Question, TruthPage
from fetchbench.providers.call import Task
from fetchbench.providers.read import read_reply
from fetchbench.providers.spec import Spec, over_cap
from fetchbench.record.budget import NO_PRICE, escapes_cap
from fetchbench.record.caller import missing_variables, with_those_relied_on
from fetchbench.store import Run
from fetchbench.store.plan import Item, sources_to_read, valid_items
from fetchbench.store.records import HALTING, CallKey, Manifest
from fetchbench.urls import without_fragment
from fetchbench.version import FORMAT_VERSION, RULES_VERSION, __version__
from fetchbench.wording import did_you_mean
from fetchbench.workspace import Workspace

PRACTICE_MARK = ".practice"  # a workspace that has this file holds practice data

_LIBRARIES = ("httpx", "selectolax", "pypdfium2", "trafilatura", "playwright")


class Planned(Struct, frozen=True, kw_only=True):
    """One provider's share of a run, if every question passes verification."""

    provider: str
    kind: str
    calls: int
    boards: dict[str, int]
    cost: float | None  # in USD, at its listed price
    price_date: date | None
    problem: str | None  # why it would not be measured
    warning: str | None  # of questions that are longer than it takes


class PendingCall(NamedTuple):
    key: CallKey
    item: Item
    also: tuple[tuple[str, str], ...] = ()  # see `Call.also`


def named_provider(workspace: Workspace, name: str) -> Spec:
    if name not in (known := workspace.settings.providers):
        listed = f" It has: {', '.join(known)}." if known else f" Add [providers.{name}] to it."
        raise InputError(
            f'bench.toml has no provider "{name}".{did_you_mean(name, known) or listed}'
        )
    return known[name]


def select(workspace: Workspace, names: Sequence[str]) -> tuple[str, ...]:
    """The providers to measure: those named, or else all."""
    known = workspace.settings.providers
    if not known:
        raise InputError("bench.toml has no providers. Add a [providers.NAME] table to it.")
    for name in names:
        named_provider(workspace, name)
    if not workspace.questions and not workspace.pages:
        raise InputError(
            "There is nothing to ask: keys/ has no questions and pages/ has no pages. "
            "Write some with `fetchbench key draft --site URL`, or `fetchbench key add`."
        )
    return tuple(name for name in known if not names or name in names)


def plan_run(
    workspace: Workspace,
    names: Sequence[str],
    *,
    unverified: bool,
    resumed: Run | None = None,
    capped: bool = False,
) -> list[Planned]:
    questions = [
        question
        for question in workspace.questions
        if not question.skip and (unverified or (question.source and not question.derived))
    ]
    pages = [page for page in workspace.pages if page.phrases]
    plans = []
    lacking = pending_calls(resumed, resumed.manifest.selected, hopeful=True) if resumed else None
    for name in select(workspace, names):
        spec = workspace.settings.providers[name]
        calls = _calls(name, spec, questions, pages) if lacking is None else lacking.get(name, [])
        price = 0.0 if spec.supplied else spec.price
        plans.append(
            Planned(
                provider=name,
                kind=spec.kind,
                calls=len(calls),
                boards=dict(Counter(call.key.board for call in calls)),
                cost=None if price is None else round(price * len(calls), 10),
                price_date=spec.price_date,
                warning=over_cap(spec, (call.item for call in calls)),
                problem=missing_variables(name, workspace)
                or (NO_PRICE if capped and escapes_cap(spec) else None),
            )
        )
    return plans


def pending_calls(
    run: Run, names: Sequence[str], *, hopeful: bool = False
) -> dict[str, list[PendingCall]]:
    """The calls still to make, by provider. `hopeful`: also for sources that will be read again."""
    manifest, pending = run.manifest, {}
    questions, pages = valid_items(manifest, run.checks)
    if hopeful:
        questions += [q for q in to_verify_again(run) if q not in questions]
    for name in names:
        spec = run.providers[name]
        # Signals may have been mended since, and now show that a stored reply is our own fault.
        done = {
            key
            for key in run.calls
            if key.provider == name
            and read_reply(spec, run.calls[key].exchanges, run.providers).outcome not in HALTING
        }
        if calls := _calls(name, spec, questions, pages, done, manifest):
            pending[name] = calls
    return pending


def to_verify_again(run: Run) -> list[Question]:
    """Those with a source that the last check could not read, for a reason that may pass."""
    unread = {page.url for check in run.checks[-1:] for page in check.sources if page.may_pass}
    return [q for q in run.manifest.questions if not unread.isdisjoint(sources_to_read(q))]


def _calls(
    name: str,
    spec: Spec,
    questions: Sequence[Question],
    pages: Sequence[TruthPage],
    done: Container[CallKey] = (),
    whole: Manifest | None = None,
) -> list[PendingCall]:
    """One for each question, or for each URL. That one also serves what `whole` may add later."""

    def lacking(
        questions: Sequence[Question], pages: Sequence[TruthPage]
    ) -> dict[Hashable, list[PendingCall]]:
        groups: dict[Hashable, list[PendingCall]] = {}
        for board, items in assignments(spec, questions, pages).items():
            by_url = BOARDS[board].given_url and not spec.supplied  # a log may go by id
            for item, rollout in product(items, range(spec.repeats)):
                if (key := CallKey(name, board, item.id, rollout)) not in done:
                    url = by_url and without_fragment(Task.of(item, fetch=True).url)
                    groups.setdefault((url, rollout) if url else key, []).append(
                        PendingCall(key, item)
                    )
        return groups

    groups = lacking(questions, pages)
    served = lacking(whole.questions, whole.pages) if whole and spec.kind == "fetch" else groups
    return [
        first._replace(
            also=tuple((c.key.board, c.key.id) for c in served[same] if c.key != first.key)
        )
        for same, (first, *_) in groups.items()
    ]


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
        salt=secrets.token_hex(16),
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

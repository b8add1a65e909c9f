"""Why a provider was not measured, and what to bear in mind about a row or a whole run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from fetchbench.grade.marking import Marking
from fetchbench.grade.scorecard import Leaderboard, Row
from fetchbench.providers.failures import shared_fault
from fetchbench.providers.spec import Spec, over_cap
from fetchbench.store import Run
from fetchbench.store.outages import outage_notes, outage_warnings
from fetchbench.version import RULES_VERSION
from fetchbench.wording import counted, listed

_TOLERABLE_LAG_MS = 25.0
_MOST_NAMED = 10


def why_not_measured(marking: Marking, markings: Sequence[Marking]) -> str | None:
    """`markings` are the provider's on all its boards. Our own faults are never its zero."""
    run, name = marking.run, marking.name
    spec = run.providers[name]
    if unfinished := next((each.unfinished for each in markings if each.unfinished), None):
        return run.halts[name].reason if name in run.halts else unfinished
    if all(each.failures is not None for each in markings):
        failures = (call for each in markings for call in each.failed_calls())
        if fault := shared_fault(name, spec, failures):
            return fault
    optional = () if run.manifest.settings.run.read_pages else ("fields.url",)
    for path in _paths_never_found(markings):
        if path in spec.needed_paths and path not in optional:
            return (
                f"{_finds_nothing(spec, path)}. See a reply with `fetchbench explain`, mend "
                f"[providers.{name}], and resume: no call is made again"
            )
    if any(each.lacks_pages for each in markings):
        return "the run stopped before its result pages were read"
    if len(marking.unlogged) == len(marking.items):
        return f"its log has none of these {marking.board.unit}s. Check the log's ids or queries"
    return None


def with_notes(row: Row, marking: Marking, markings: Sequence[Marking]) -> Row:
    """Notes that name a question or quote a setting are kept apart from those for the public."""
    spec = marking.run.providers[row.provider]
    notes, public = [_finds_nothing(spec, path) for path in _paths_never_found(markings)], []
    if too_long := over_cap(spec, marking.items):
        notes.append(too_long)
    if row.supplied:
        days = dict.fromkeys(map(str, sorted(marking.logged)[:1] + sorted(marking.logged)[-1:]))
        when = f" (logged {' to '.join(days)})" if days else ""
        public.append(f"its results were supplied, and not measured by us{when}")
    if row.unlogged:
        notes.append(f"not in its log: {listed(row.unlogged, _MOST_NAMED)}")
        public.append(f"n leaves out {counted(len(row.unlogged), marking.board.unit)} not logged")
    alerts = sorted(marking.remarks)
    for alert, note in outage_notes(marking.run, row.provider):
        alerts.append(alert)
        notes.append(note)
    if row.late:
        alerts.append(
            f"finished on {row.date}, over 24 hours after the run began, and verified again"
        )
    return replace(row, notes=tuple(notes), public_notes=(*alerts, *public), alerts=tuple(alerts))


def _paths_never_found(markings: Sequence[Marking]) -> list[str]:
    tried = dict.fromkeys(path for marking in markings for path in marking.paths_found)
    return [path for path in tried if not any(m.paths_found.get(path) for m in markings)]


def _finds_nothing(spec: Spec, path: str) -> str:
    setting = f'{path} = "{written}"' if (written := spec.paths().get(path)) else path
    return f"{setting} finds nothing in any reply"


def unused_rank_by(rank_by: str | None, boards: Iterable[Leaderboard]) -> Iterator[str]:
    if rank_by and all(board.score != rank_by for board in boards):
        yield f"No ranked row has a `{rank_by}` score, so each board keeps its own order."


def run_warnings(run: Run) -> Iterator[str]:
    yield from outage_warnings(run)
    if not run.finished:
        yield (
            "The run has no closing record: it was stopped, is still going, or had records cut "
            "off its end. Finish it with `fetchbench run --resume`, or restore it from a copy."
        )
    lag = max((finish.lag_p95_ms for finish in run.finishes), default=0.0)
    if lag > _TOLERABLE_LAG_MS:
        yield (
            f"The machine was too busy for latency to be trusted: timers ran {lag:.0f} ms late "
            "(95th percentile). Close other programs, or lower `concurrency` under [run]."
        )
    if run.manifest.rules != RULES_VERSION:
        yield (
            f"The run was verified under version {run.manifest.rules} of the matching rules, and "
            f"is graded here under version {RULES_VERSION}."
        )


def mixed_profiles(run: Run, boards: Mapping[str, Sequence[Row]]) -> Iterator[str]:
    """A board that sets one vendor's best against another's default says so."""
    for board, rows in boards.items():
        names: dict[str, list[str]] = {}
        for row in sorted(rows, key=lambda row: row.provider):
            spec = run.providers[row.provider]
            if row.ranked and spec.use and spec.source:  # our own readers have no tiers
                names.setdefault(_label(spec), []).append(row.provider)
        if len(names) > 1:
            groups = "; ".join(f"{label}: {', '.join(each)}" for label, each in names.items())
            yield (
                f"The {board} board mixes profiles ({groups}), so a gap may be one of settings. "
                "To compare vendors, give them the same `profile`."
            )


def _label(spec: Spec) -> str:
    changes = f" with its {' and '.join(spec.changed)} changed" if spec.changed else ""
    return f"{spec.profile}{changes}"

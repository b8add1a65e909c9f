"""What makes a run's numbers doubtful as a whole, each with its likely cause and its remedy."""

from collections.abc import Iterator

from fetchbench.store import Run
from fetchbench.version import RULES_VERSION

_TOLERABLE_LAG_MS = 25.0


def doubts_about(run: Run) -> Iterator[str]:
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

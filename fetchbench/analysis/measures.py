"""The measures that are not scores: latency, cost and size. Less is better."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from fetchbench.grade.scorecard import Row


class Measure(NamedTuple):
    name: str
    field: str  # its name in JSON, which a gate takes too
    of: Callable[[Row], float | None]
    pattern: str  # for writing an amount
    units: Mapping[str, float]  # that an amount may be given in

    def written(self, amount: float) -> str:
        return self.pattern.format(f"{float(f'{amount:.6g}'):,.10g}")


_TIME, _USD, _CHARS = {"ms": 1, "s": 1000}, {"$": 1, "usd": 1}, {"chars": 1, "k": 1000}

MEASURES = (
    Measure("latency", "latency_ms", lambda row: row.latency_ms, "{} ms", _TIME),
    Measure("p95", "latency_p95_ms", lambda row: row.latency_p95_ms, "{} ms", _TIME),
    Measure("cost", "per_1000_calls", lambda row: row.cost.per_1000_calls, "${} per 1,000", _USD),
    Measure("size", "delivered_chars", lambda row: row.delivered_chars, "{} characters", _CHARS),
)

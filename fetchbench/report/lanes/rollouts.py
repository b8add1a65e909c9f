"""Every measure of every rollout, for the JSON report."""

from typing import Any

from fetchbench.grade.scorecard import Scorecard


def rollout_records(card: Scorecard) -> list[dict[str, Any]]:
    return [
        {
            "provider": row.provider,
            "id": mark.call.id,
            "rollout": mark.call.rollout,
            "answered": mark.answered,
            "reason": mark.reason or None,
            "latency_ms": mark.call.latency_ms,
            "cost": mark.cost,
            "scores": mark.scores,
            **{n: round(v, 6) if isinstance(v, float) else v for n, v in mark.details.items()},
        }
        for row in card.boards.get("agent", ())
        for mark in row.marks
    ]

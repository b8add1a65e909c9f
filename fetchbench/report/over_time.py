"""The JSON documents of `history` and `compare`. A released field never changes its meaning."""

from collections.abc import Sequence
from typing import Any

from fetchbench.grade.changes import Changes
from fetchbench.grade.history import History


def history_document(history: History, warnings: Sequence[str]) -> dict[str, Any]:
    return {"runs": history.runs, "trends": history.trends, "warnings": warnings}


def changes_document(changes: Changes) -> dict[str, Any]:
    a, b = (
        {"run": card.run.id, "date": card.date, "signature": card.signature}
        for card in (changes.before, changes.after)
    )
    return {
        "a": a,
        "b": b,
        "shared": changes.shared,
        "changes": changes.changes,
        "key_drift": changes.drift,
        "uncompared": changes.uncompared,
        "warnings": changes.warnings,
    }

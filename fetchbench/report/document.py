"""The documents that `--json` prints. A released field never changes its meaning."""

import json
from collections import Counter
from typing import Any

import msgspec
from msgspec.structs import asdict

from fetchbench.analysis.lanes import LaneAnalysis, analyse_lanes
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.store.records import read_in_browser


def scorecard_document(card: Scorecard, lanes: LaneAnalysis | None = None) -> dict[str, Any]:
    """`lanes` stands in place of the card's own analysis."""
    manifest = card.run.manifest
    document: dict[str, Any] = msgspec.to_builtins(
        {
            "run": card.run.id,
            "signature": str(card.signature),
            "date": card.date,
            "practice": manifest.practice,
            "boards": {
                name: [_row(card, row) for row in rows] for name, rows in card.boards.items()
            },
            "rankings": {
                name: {field: value for field, value in asdict(board).items() if field != "pairs"}
                for name, board in card.leaderboards.items()
            },
            "pairs": card.pairs,
            "lanes": lanes or analyse_lanes(card),
            "verdicts": dict(sorted(Counter(v.verdict for v in card.verdicts).items())),
            "dropped": card.dropped,
            "read_in_browser": read_in_browser(card.run.pages),
            "mirrors": manifest.settings.mirrors,
            "warnings": card.warnings,
            "on_trust": card.on_trust,
        }
    )
    return document


def _row(card: Scorecard, row: Row) -> dict[str, Any]:
    spec = card.run.providers[row.provider]
    return {
        "provider": row.provider,
        "status": "measured" if row.measured else "not_measured",
        "reason": row.reason,
        "reference": row.reference,
        "supplied": row.supplied,
        "n": row.n,
        "pages": row.pages,
        "unlogged": row.unlogged,
        "on_trust": len(row.withheld),
        "answered": row.answered,
        "latency_ms": row.latency_ms and round(row.latency_ms, 2),
        "latency_p95_ms": row.latency_p95_ms and round(row.latency_p95_ms, 2),
        "latency_interval": row.latency_interval and [round(ms, 2) for ms in row.latency_interval],
        "context_chars": row.context_chars,
        "delivered_chars": row.delivered_chars,
        "cost": row.cost,
        "scores": row.scores,
        "intervals": row.intervals,
        "date": row.date,
        "late": row.late,
        "preset": spec.use,
        "profile": spec.profile,
        "notes": row.notes,
        "review": row.review and {**row.review, "corrected": row.corrected},
        **msgspec.to_builtins(row.totals),
    }


def as_json(document: object, indent: int | None = 2) -> str:
    """ASCII only, so that it is the same bytes in every locale, and inert on a terminal."""
    return json.dumps(msgspec.to_builtins(document), indent=indent).replace("\x7f", "\\u007f")

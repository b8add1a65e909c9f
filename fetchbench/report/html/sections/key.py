"""What verification found, and what no score covers."""

from typing import NamedTuple

from fetchbench.grade.scorecard import Dropped
from fetchbench.match.verdict import MANUAL_DAYS
from fetchbench.model import Verdict
from fetchbench.report.contents import Report

_MEANINGS = {
    "exact": "The quote is on the page, word for word",
    "close": "The quote was slightly reworded, with every fact intact",
    "facts": "Every fact is on the page",
    "manual": f"The source cannot be read, and a person checked it within {MANUAL_DAYS} days",
    "unverified": "No page states the answer",
    "failed": "A fact has changed or is missing",
    "unreadable": "The source could not be read",
    "skipped": "The key leaves it out",
}


class Key(NamedTuple):
    counts: list[tuple[str, int, str]]
    dropped: tuple[Dropped, ...]
    dropped_count: int
    doubtful: list[Verdict]  # graded, but worth a look


def view(report: Report) -> Key | None:
    card = report.card
    names: list[str] = [verdict.verdict for verdict in card.verdicts]
    key = Key(
        counts=[
            (name, names.count(name), words) for name, words in _MEANINGS.items() if name in names
        ],
        dropped=card.dropped,
        dropped_count=len(report.whole.dropped),
        doubtful=[v for v in card.verdicts if v.graded and (v.warnings or _is_reworded(v))],
    )
    return key if key.counts or key.dropped_count else None


def _is_reworded(verdict: Verdict) -> bool:
    return any(passage.found for passage in verdict.passages)

"""A board that sets one vendor's best against another's default says so."""

from collections.abc import Iterator, Mapping, Sequence

from fetchbench.grade.scorecard import Row
from fetchbench.store import Run
from fetchbench.store.records import BoardName
from fetchbench.workspace.specs.base import Spec


def mixed_profiles(run: Run, boards: Mapping[BoardName, Sequence[Row]]) -> Iterator[str]:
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

"""Comparing two runs: each provider's change, kept apart from changes in the key."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fetchbench.analysis.measures import MEASURES, Measure
from fetchbench.boards import BOARDS, boards_for
from fetchbench.boards.board import Score
from fetchbench.boards.marks import mean
from fetchbench.grade.pairs import compare_rows
from fetchbench.grade.rows import summed
from fetchbench.grade.scorecard import SIGNIFICANCE, Row, Scorecard
from fetchbench.grade.stats import Interval, holm
from fetchbench.model import TruthPage, as_plain
from fetchbench.store.plan import Item
from fetchbench.store.signature import graded_fields

Direction = Literal["better", "worse", "not distinguishable"]


class Change(Struct, frozen=True, kw_only=True):
    """One provider's score, after minus before, on the questions that both runs share."""

    board: str
    provider: str
    score: str
    verdict: Direction
    before: float | None
    after: float | None
    difference: float
    key_drift: float  # the rest of the gap between the scores that the two runs printed
    n: int
    pages: int
    wins: int
    ties: int
    losses: int
    interval: Interval | None
    p: float
    p_adjusted: float
    test: str
    detectable: float | None
    better_on: tuple[str, ...]
    worse_on: tuple[str, ...]
    other_reading_agrees: bool | None = None  # None if this test finds no change, or stands alone


class Shift(Struct, frozen=True, kw_only=True):
    """One provider's latency, cost or size on the shared questions. It is not tested."""

    board: str
    provider: str
    measure: str
    before: float | None
    after: float | None
    difference: float | None
    growth: float | None  # as a share of `before`


class Drift(Struct, frozen=True):
    """A question or page that one run graded, and that cannot be compared."""

    id: str
    change: Literal["added", "removed", "edited", "dropped", "restored"]
    reason: str = ""


class Uncompared(Struct, frozen=True):
    board: str
    provider: str
    reason: str
    lost: bool = False  # it was measured before, was tried again, and has nothing to show


class Changes(Struct, frozen=True, kw_only=True):
    before: Scorecard
    after: Scorecard
    shared: int  # questions and pages that are valid and unchanged in both
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...]
    drift: tuple[Drift, ...]
    uncompared: tuple[Uncompared, ...]
    warnings: tuple[str, ...]

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.verdict == "worse"]

    def shift_of(self, row: Row, measure: Measure) -> Shift | None:
        key = row.board, row.provider, measure.field
        return next((s for s in self.shifts if (s.board, s.provider, s.measure) == key), None)


class _RowPair(NamedTuple):
    """One provider's rows in two runs: as they were printed, and on the shared questions."""

    printed: tuple[Row, Row]
    old: Row
    new: Row


def changes_between(before: Scorecard, after: Scorecard) -> Changes:
    old, new = (
        {(row.board, row.provider): row for row in card.rows if not row.reference}
        for card in (before, after)
    )
    pairs, uncompared = [], []
    for key in new | old:
        if reason := _why_uncompared(old.get(key), new.get(key)):
            lost = key in old and key in new and old[key].measured
            uncompared.append(Uncompared(*key, reason, lost))
        else:
            ids = sorted(_unchanged(old[key], new[key]))
            shared = _summed_over(before, old[key], ids), _summed_over(after, new[key], ids)
            pairs.append(_RowPair((old[key], new[key]), *shared))
    changes = [
        change
        for name, board in BOARDS.items()
        for score in board.scores
        for change in _changes([pair for pair in pairs if pair.new.board == name], score)
    ]
    return Changes(
        before=before,
        after=after,
        shared=len(_fingerprints(before) & _fingerprints(after)),
        changes=tuple(_under_both_readings(changes)),
        shifts=tuple(_shift(pair, measure) for pair in pairs for measure in MEASURES),
        drift=tuple(_drift(before, after)),
        uncompared=tuple(uncompared),
        warnings=tuple(_warnings(before, after)),
    )


def _fingerprints(card: Scorecard) -> set[bytes]:
    return {msgspec.json.encode(graded_fields(item)) for item in card.items}


def _why_uncompared(old: Row | None, new: Row | None) -> str | None:
    if old is None or new is None:
        return f"only in the {'second' if old is None else 'first'} run"
    for row, which in ((new, "second"), (old, "first")):
        if not row.measured:
            return f"not measured in the {which} run: {row.reason}"
    return None if _unchanged(old, new) else "no valid, unchanged question in both runs"


def _unchanged(old: Row, new: Row) -> list[str]:
    return [
        id
        for id, cell in old.cells.items()
        if id in new.cells and graded_fields(cell.item) == graded_fields(new.cells[id].item)
    ]


def _summed_over(card: Scorecard, row: Row, ids: Sequence[str]) -> Row:
    """Cells taken on trust have no id, so they cannot be paired across runs."""
    part = replace(row, cells={id: row.cells[id] for id in ids}, withheld={})
    return summed(part, card.run.providers[row.provider])


def _changes(pairs: Sequence[_RowPair], score: Score) -> Iterator[Change]:
    """Holm's family is one board and score, as it is between providers."""
    tested = [(c, found) for c in pairs if (found := compare_rows(c.new, c.old, score))]
    sign = -1 if score.lower_is_better else 1
    adjusted = holm([found.p for _, found in tested])
    for ((printed, old, new), found), p in zip(tested, adjusted, strict=True):
        both = {id: score.of_both(cell, new.cells[id]) for id, cell in old.cells.items()}
        values = {id: (a, b) for id, (a, b) in both.items() if a is not None and b is not None}
        first, second = (row.score(score.name) or 0.0 for row in printed)
        gains = {id: sign * round(now - was, 12) for id, (was, now) in values.items()}
        direction: Direction = "better" if sign * found.difference > 0 else "worse"
        yield Change(
            board=new.board,
            provider=new.provider,
            score=score.name,
            verdict=direction if p < SIGNIFICANCE else "not distinguishable",
            before=mean(was for was, _ in values.values()),
            after=mean(now for _, now in values.values()),
            key_drift=round(second - first - found.difference, 12) + 0.0,  # never -0.0
            p_adjusted=p,
            better_on=tuple(id for id, gain in gains.items() if gain > 0),
            worse_on=tuple(id for id, gain in gains.items() if gain < 0),
            **asdict(found),
        )


def _under_both_readings(changes: Sequence[Change]) -> Iterator[Change]:
    """A provider that only reworded its answers is neither better nor worse."""
    verdicts = {(c.board, c.provider, c.score): c.verdict for c in changes}
    for change in changes:
        score = BOARDS[change.board].score(change.score)
        other = verdicts.get((change.board, change.provider, (score and score.other_reading) or ""))
        if other is None or change.verdict == "not distinguishable":
            yield change
        elif other == change.verdict:
            yield replace(change, other_reading_agrees=True)
        else:
            yield replace(change, verdict="not distinguishable", other_reading_agrees=False)


def _shift(pair: _RowPair, measure: Measure) -> Shift:
    was, now = measure.of(pair.old), measure.of(pair.new)
    difference = None if was is None or now is None else round(now - was, 10) + 0.0
    return Shift(
        board=pair.new.board,
        provider=pair.new.provider,
        measure=measure.field,
        before=was,
        after=now,
        difference=difference,
        growth=difference / was if was and difference is not None else None,
    )


def _drift(before: Scorecard, after: Scorecard) -> Iterator[Drift]:
    old, new = ({(type(item), item.id): item for item in card.items} for card in (before, after))
    was_dropped, is_dropped = (
        {d.id: f"{d.verdict}: {d.reason}" for d in card.dropped} for card in (before, after)
    )
    taken = _kinds_taken(before) & _kinds_taken(after)
    for key in sorted(old | new, key=lambda key: key[1]):
        kind, id = key
        withheld = (before.on_trust or after.on_trust) and not (new.get(key) or old[key]).public
        if withheld or (kind is TruthPage and kind not in taken):
            continue
        if key not in new:
            yield Drift(id, "dropped" if id in is_dropped else "removed", is_dropped.get(id, ""))
        elif key not in old:
            yield Drift(id, "restored" if id in was_dropped else "added")
        elif graded_fields(old[key]) != graded_fields(new[key]):
            yield Drift(id, "edited", ", ".join(_differing(old[key], new[key], "checked", "note")))


def _kinds_taken(card: Scorecard) -> set[type[Item]]:
    """A run with no fetch tool takes no pages, whatever the page sets hold."""
    specs = (card.run.providers[name] for name in card.run.manifest.selected)
    return {board.takes for spec in specs for board in boards_for(spec)}


def _warnings(before: Scorecard, after: Scorecard) -> Iterator[str]:
    first, second = before.run, after.run
    if parts := before.signature.differences(after.signature):
        yield (
            f"The signatures differ in more than the date ({', '.join(parts)}), so the scores "
            "that the two runs printed cannot be set side by side. Use the paired ones."
        )
    if before.on_trust or after.on_trust:
        yield "A public edition withholds its private questions, so only public ones are compared."
    if first.manifest.rules != second.manifest.rules:
        yield "The runs were verified under different versions of the matching rules."
    reconfigured: dict[str, list[str]] = {}
    for name in second.manifest.selected:
        was, now = first.providers.get(name), second.providers[name]
        if was and (changed := _differing(was, now, "concurrency", "per_minute", "price")):
            reconfigured.setdefault(", ".join(changed), []).append(name)
    for settings, names in reconfigured.items():
        yield (
            f"The settings of {', '.join(names)} changed ({settings}), so a change in the scores "
            "may be yours and not the provider's."
        )
    if first.manifest.practice != second.manifest.practice:
        yield "Only one of the runs is practice data."
    if first.journal.seal == second.journal.seal:
        yield "Both are the same run."
    elif (first.manifest.started, first.id) > (second.manifest.started, second.id):
        yield "The first run is the later one, so a gain here is a loss over time."


def _differing(old: Struct, new: Struct, *ignored: str) -> list[str]:
    was, now = as_plain(old), as_plain(new)
    return [name for name in was | now if name not in ignored and was.get(name) != now.get(name)]

"""Gates for CI. Each gives its reasons for tripping, and none passes for want of a measurement."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Self

from fetchbench.analysis.comparison import Changes
from fetchbench.analysis.measures import MEASURES, Measure
from fetchbench.boards import BOARDS, SCORES
from fetchbench.errors import InputError
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.wording import did_you_mean, listed

Side = Literal["under", "over"]

_LIMIT = re.compile(
    r"(?:(?P<who>.+):)?\s*(?:(?P<name>[^=]+)=)?\s*"
    r"(?P<prefix>[+$]?)(?P<number>\d+\.?\d*|\.\d+)\s*(?P<unit>%|[a-zA-Z]*)"
)
_MEASURES = {name: measure for measure in MEASURES for name in (measure.name, measure.field)}
_ADVICE = {
    "under": "write a floor like 0.8, 80%, full=70% or exa:top3=60%.",
    "over": "write a ceiling like p95=800ms, exa:cost=5, size=20000 or noise=30%.",
}


class Limit(NamedTuple):
    """`[WHO:][NAME=]VALUE`, where WHO is a provider or a board, and NAME a score or a measure."""

    side: Side  # on which it trips
    written: str
    who: str | None
    name: str | None  # None is each board's first score
    value: float
    on_growth: bool = False  # the value is a share of what the earlier run measured

    @classmethod
    def parse(cls, side: Side, text: str, *, comparing: bool) -> Self:
        if (found := _LIMIT.fullmatch(text.strip())) is None:
            raise _mistake(side, text, _ADVICE[side])
        who, name = (part and part.strip() for part in found.group("who", "name"))
        if complaint := _wrong_name(side, name):
            raise _mistake(side, text, complaint)
        number, unit = float(found["number"]), found["prefix"] + found["unit"].lower()
        if (measure := _MEASURES.get(name or "")) is None:
            if number > 100 or unit not in ("", "%"):
                raise _mistake(side, text, _ADVICE[side])
            return cls(side, text, who, name, number / 100 if unit or number > 1 else number)
        if unit == "+%":
            if not comparing:
                raise _mistake(side, text, "growth takes two runs. Use it with `compare`.")
            return cls(side, text, who, name, number / 100, on_growth=True)
        if unit and unit not in measure.units:
            units = " or ".join(measure.units)
            raise _mistake(side, text, f"give {name} in {units}, or its growth as in +20%.")
        return cls(side, text, who, name, number * measure.units.get(unit, 1))

    def check_who(self, providers: Iterable[str]) -> None:
        known = [*providers, *BOARDS]
        if self.who is not None and self.who not in known:
            hint = did_you_mean(self.who, known)
            complaint = f'"{self.who}" is no provider or board of the run.{hint}'
            raise _mistake(self.side, self.written, complaint)

    def is_for(self, row: Row) -> bool:
        """A reference row has to be named. A score that is null for a row does not apply to it."""
        if self.who != row.provider and (row.reference or self.who not in (None, row.board)):
            return False
        name = self.name or BOARDS[row.board].headline.name
        if name in _MEASURES:
            return True
        return row.score(name) is not None if row.measured else bool(BOARDS[row.board].score(name))

    def is_broken_by(self, amount: float) -> bool:
        excess = round(amount - self.value, 12)
        return excess < 0 if self.side == "under" else excess > 0


def parse_limits(under: Iterable[str], over: Iterable[str], *, comparing: bool) -> list[Limit]:
    sides: dict[Side, Iterable[str]] = {"under": under, "over": over}
    return [Limit.parse(side, text, comparing=comparing) for side in sides for text in sides[side]]


def _wrong_name(side: Side, name: str | None) -> str | None:
    if name is None:
        return _ADVICE[side] if side == "over" else None
    if name not in SCORES and name not in _MEASURES:
        fitting = [s.name for s in SCORES.values() if s.lower_is_better == (side == "over")]
        fitting += [measure.name for measure in MEASURES if side == "over"]
        hint = did_you_mean(name, [*SCORES, *_MEASURES]) or f" It takes {listed(fitting)}."
        return f'there is no score "{name}".{hint}'
    lower_is_better = name in _MEASURES or SCORES[name].lower_is_better
    if lower_is_better and side == "under":
        return f"lower is better for {name}, so it has no floor. Use --fail-over."
    if not lower_is_better and side == "over":
        return f"higher is better for {name}, so it has no ceiling. Use --fail-under."
    return None


def limits_broken(
    card: Scorecard, limits: Sequence[Limit], changes: Changes | None = None
) -> Iterator[str]:
    for limit in limits:
        limit.check_who(card.run.manifest.selected)
        rows = [row for row in card.rows if limit.is_for(row)]
        if not rows:
            yield f"No row of run {card.run.id} has a score that {limit.written} applies to."
        for row in rows:
            if complaint := _complaint(limit, row, changes):
                yield f"{row.provider} ({row.board}){complaint}"


def _complaint(limit: Limit, row: Row, changes: Changes | None) -> str | None:
    name = limit.name or BOARDS[row.board].headline.name
    if not row.measured:
        return f" was not measured, so it does not meet {limit.written}."
    if name in _MEASURES:
        return _over_measure(limit, _MEASURES[name], row, changes)
    share = row.score(name) or 0.0
    broken = f": {name} is {share * 100:.4g}%, {limit.side} {limit.value * 100:.4g}%."
    return broken if limit.is_broken_by(share) else None


def _over_measure(limit: Limit, measure: Measure, row: Row, changes: Changes | None) -> str | None:
    name, written = measure.name, measure.written
    if not limit.on_growth:
        if (amount := measure.of(row)) is None:
            return f": its {name} is not known, so it does not meet {limit.written}."
        over = f": {name} is {written(amount)}, over {written(limit.value)}."
        return over if limit.is_broken_by(amount) else None
    shift = changes.shift_of(row, measure) if changes else None
    if not shift or shift.before is None or shift.after is None:
        return f": its {name} is not known in both runs, so it does not meet {limit.written}."
    if round(shift.after - shift.before * (1 + limit.value), 9) <= 0:
        return None
    grew = f"{name} grew from {written(shift.before)} to {written(shift.after)}"
    return f": {grew}, by over {limit.value * 100:.4g}%."


def regressions_in(changes: Changes) -> Iterator[str]:
    for change in changes.regressions:
        yield (
            f"{change.provider} ({change.board}): {change.score} is worse by "
            f"{abs(change.difference) * 100:.0f} points (adjusted p = {change.p_adjusted:.2g})."
        )
    for row in changes.uncompared:
        if row.lost:
            yield f"{row.provider} ({row.board}) cannot be compared: {row.reason.rstrip('.')}."
    if not changes.changes:
        yield "The two runs have nothing to compare."


def _mistake(side: Side, written: str, complaint: str) -> InputError:
    return InputError(f'--fail-{side} "{written}": {complaint}')

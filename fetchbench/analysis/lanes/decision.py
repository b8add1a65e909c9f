"""Applying the decision rule that was frozen in the run. The first criterion that holds decides."""

from collections.abc import Container, Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.analysis.lanes.head_to_head import LANE_SCORES, head_to_head, is_above
from fetchbench.grade.pairs import compare_rows
from fetchbench.grade.scorecard import Row
from fetchbench.workspace.decision import DecisionRule

Outcome = Literal["switch", "route", "drop", "veto", "not_enough_evidence"]


class Decision(Struct, frozen=True, kw_only=True):
    rule: DecisionRule
    outcome: Outcome
    use: str | None = None  # the lane to use; under `route`, for a class that `routes` lacks
    routes: dict[str, str] = {}
    summary: str
    grounds: tuple[str, ...] = ()


def decide(rule: DecisionRule, measured: Mapping[str, Row]) -> Decision:
    if absent := [name for name in (rule.default, rule.challenger) if name not in measured]:
        return _undecided(rule, f"the run did not measure {' or '.join(absent)}")
    if measured[rule.default].withheld or measured[rule.challenger].withheld:
        return _undecided(rule, "the rule goes by class, which a public edition withholds")
    criteria = _Criteria(rule, measured[rule.challenger], measured[rule.default])
    decision = criteria.by_veto() or criteria.by_routes() or criteria.by_classes_won()
    return replace(decision, grounds=criteria.grounds())


def _undecided(rule: DecisionRule, why: str) -> Decision:
    summary = f"Not enough evidence: {why}."
    return Decision(rule=rule, outcome="not_enough_evidence", summary=summary)


class _Criteria:
    """Every gap here is the challenger's score minus the default's."""

    def __init__(self, rule: DecisionRule, challenger: Row, default: Row) -> None:
        self._rule, self._rows = rule, (challenger, default)
        found = head_to_head(challenger, default)
        self._classes = list(found.by_class)
        self._unsupported = found.overall["unsupported"]
        self._gaps = {
            name: rate.difference
            for name, rates in found.by_class.items()
            if (rate := rates[rule.score]) and rate.n >= rule.min_questions
        }

    def by_veto(self) -> Decision | None:
        rule, rate = self._rule, self._unsupported
        if not rule.veto:
            return None
        if rate is None or rate.n < rule.min_questions:
            null = [row.provider for row in self._rows if (row.scores or {})["unsupported"] is None]
            lack = f"null for {' and '.join(null)}" if null else "known for too few questions"
            return _undecided(rule, f"the veto rests on `unsupported`, which is {lack}")
        if not rate.difference or abs(rate.difference) < rule.veto_margin:
            return None
        vetoed, use = self._higher_first(rate.difference)
        claim = f"{vetoed} gives more unsupported answers"
        sure = self._is_above(vetoed, "unsupported", self._classes)
        return self._decided(sure, "veto", use, f"Veto {vetoed} and use {use}", claim)

    def by_routes(self) -> Decision | None:
        rule = self._rule
        routes = {
            name: self._higher_first(gap)[0]
            for name, gap in self._gaps.items()
            if abs(gap) >= rule.route_margin
        }
        if len(set(routes.values())) < 2:
            return None
        won = {lane: [c for c in routes if routes[c] == lane] for lane in routes.values()}
        sure = all(self._is_above(lane, rule.score, won[lane]) for lane in won)
        advice = f"Route {', '.join(won[rule.challenger])} to {rule.challenger}"
        advice += f", and the rest to {rule.default}"
        decision = self._decided(sure, "route", rule.default, advice, "each wins a class widely")
        return replace(decision, routes=routes) if sure else decision

    def by_classes_won(self) -> Decision:
        rule, gaps = self._rule, self._gaps.values()
        if not gaps:
            few = f"no class has {rule.min_questions} questions with `{rule.score}` in both lanes"
            return _undecided(rule, few)
        won = sum(gap > rule.tie_margin for gap in gaps)
        lost = sum(gap < -rule.tie_margin for gap in gaps)
        use, other = self._higher_first(won - lost)
        sure = self._is_above(use, rule.score, self._gaps)
        if (won and not lost) or (lost and not won):
            return self._decided(
                sure, "drop", use, f"Drop {other}", f"{use} wins or ties every class"
            )
        if won < rule.majority * len(gaps):
            return _undecided(rule, "no criterion is met" if won else "every class is a tie")
        claim = f"{use} wins {won} of {len(gaps)} classes"
        if rule.veto and self._unsupported and self._unsupported.difference > 0:
            return _undecided(rule, f"{claim}, but gives more unsupported answers")
        return self._decided(sure, "switch", use, "Switch", claim)

    def grounds(self) -> tuple[str, ...]:
        groups: dict[str, list[str]] = {}
        for name in self._classes:
            if (gap := self._gaps.get(name)) is None:
                groups.setdefault("Left out", []).append(name)
            elif abs(gap) <= self._rule.tie_margin:
                groups.setdefault("Tied", []).append(name)
            else:
                label = f"Won by {self._higher_first(gap)[0]}"
                groups.setdefault(label, []).append(f"{name} (+{100 * abs(gap):.0f})")
        classes = (
            f"{label}: {', '.join(groups[label])}." for label in sorted(groups, reverse=True)
        )
        return (*map(self._gap_in_words, (self._rule.score, "unsupported")), " ".join(classes))

    def _gap_in_words(self, score: str) -> str:
        if not (found := compare_rows(*self._rows, LANE_SCORES[score])):
            return f"`{score}` cannot be compared between these lanes."
        gap = f"{100 * found.difference:+.1f} points for {self._rule.challenger}"
        return f"`{score}`: {gap} (n = {found.n:,}, p = {found.p:.2g})."

    def _higher_first(self, gap: float) -> tuple[str, str]:
        rule = self._rule
        return (rule.challenger, rule.default) if gap > 0 else (rule.default, rule.challenger)

    def _is_above(self, lane: str, score: str, classes: Container[str]) -> bool:
        """Whether the lane's score is the higher on these classes, by more than noise."""
        if self._rule.max_p == 1:
            return True
        row, other = self._rows if lane == self._rule.challenger else reversed(self._rows)
        cells = {id: cell for id, cell in row.cells.items() if cell.item.class_ in classes}
        return is_above(replace(row, cells=cells), other, score, self._rule.max_p)

    def _decided(self, sure: bool, outcome: Outcome, use: str, advice: str, claim: str) -> Decision:
        if not sure:
            return _undecided(self._rule, f"{claim}, but that could be noise")
        return Decision(rule=self._rule, outcome=outcome, use=use, summary=f"{advice}: {claim}.")

"""Agent lanes compared: what search adds, who wins, and what went wrong.

This is the `lanes` object of the JSON document.
"""

from collections.abc import Container, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.analysis.diagnostics.slices import AGES, cells_by_age
from fetchbench.analysis.lanes.decision import Decision, decide
from fetchbench.analysis.lanes.head_to_head import LANE_SCORES, HeadToHead, head_to_head, is_above
from fetchbench.analysis.lanes.triage import Triage, triage
from fetchbench.boards.agent import AGENT
from fetchbench.boards.marks import Cell, Scores, mean
from fetchbench.grade.pairs import compare_rows
from fetchbench.grade.scorecard import SIGNIFICANCE, Row, Scorecard
from fetchbench.providers.agent.spec import NONE, LaneSpec
from fetchbench.workspace.decision import DecisionRule

_SEARCH_COUNTS = ("0", "1", "2", "3", "4", "5+")


class Gain(Struct, frozen=True, kw_only=True):
    """In `full`, over the same model with no search."""

    over: str
    n: int
    difference: float
    interval: tuple[float, float] | None
    p: float
    clear: bool  # it is a gain by more than noise, read strictly and leniently


class LaneSlice(Struct, frozen=True, kw_only=True):
    label: str
    n: int
    full: float | None
    gain: float | None = None


class LaneFindings(Struct, frozen=True, kw_only=True):
    gain: Gain | None
    by_searches: tuple[LaneSlice, ...]  # of rollouts
    by_event_age: tuple[LaneSlice, ...]  # of questions


class LaneAnalysis(Struct, frozen=True, kw_only=True):
    decision: Decision | None
    by_lane: dict[str, LaneFindings]
    duels: tuple[HeadToHead, ...]
    triage: tuple[Triage, ...]
    by_question: dict[str, dict[str, dict[str, float | None]]]  # then by lane, then by score

    def naming_only(self, ids: Container[str]) -> "LaneAnalysis":
        """With every count as it was."""

        def kept(questions: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(id for id in questions if id in ids)

        duels = (
            replace(
                duel,
                only_a_questions=kept(duel.only_a_questions),
                only_b_questions=kept(duel.only_b_questions),
            )
            for duel in self.duels
        )
        triage = (
            replace(each, questions={name: kept(found) for name, found in each.questions.items()})
            for each in self.triage
        )
        by_question = {id: scores for id, scores in self.by_question.items() if id in ids}
        return replace(self, duels=tuple(duels), triage=tuple(triage), by_question=by_question)


class _LanesOfModel(NamedTuple):
    searching: list[Row]
    unaided: list[Row]


def analyse_lanes(card: Scorecard) -> LaneAnalysis | None:
    run, board = card.run, card.rows_on(AGENT)
    if not board:
        return None
    rows = {row.provider: row for row in sorted(board, key=lambda r: r.provider) if row.measured}
    specs = {name: s for name in rows if isinstance(s := run.providers[name], LaneSpec)}
    models = _by_model(specs, rows)
    baselines = {
        row.provider: _baseline_of(row, model.unaided)
        for model in models
        for row in model.searching
    }
    by_question: dict[str, dict[str, Scores]] = {}
    for name, row in rows.items():
        for id, cell in row.cells.items():
            by_question.setdefault(id, {})[name] = cell.scores
    rule = run.manifest.settings.decision
    return LaneAnalysis(
        decision=decision_on(card),
        by_lane={name: _lane(row, baselines.get(name)) for name, row in rows.items()},
        duels=tuple(head_to_head(rows[a], rows[b]) for a, b in _pairs_to_compare(specs, rule)),
        triage=tuple(triage(m.searching, m.unaided) for m in models if m.searching),
        by_question=by_question,
    )


def decision_on(card: Scorecard) -> Decision | None:
    rule, rows = card.run.manifest.settings.decision, card.rows_on(AGENT)
    return decide(rule, {row.provider: row for row in rows if row.measured}) if rule else None


def _by_model(specs: Mapping[str, LaneSpec], rows: Mapping[str, Row]) -> list[_LanesOfModel]:
    models: dict[str | None, _LanesOfModel] = {}
    for name, spec in specs.items():
        model = models.setdefault(spec.model_name, _LanesOfModel([], []))
        (model.searching if spec.can_search else model.unaided).append(rows[name])
    return list(models.values())


def _baseline_of(row: Row, unaided: Sequence[Row]) -> Row | None:
    """A model may have several no-search lanes. glm-high-exa takes glm-high-none, not glm-none."""

    def shared_prefix(other: Row) -> int:
        prefix = other.provider.removesuffix(NONE)
        return len(prefix) if row.provider.startswith(prefix) else 0

    return max(unaided, key=shared_prefix, default=None)


def _pairs_to_compare(
    specs: Mapping[str, LaneSpec], rule: DecisionRule | None
) -> list[tuple[str, str]]:
    """The rule's two lanes, and the searches of each model. Failing that, each with each."""
    every = list(combinations(specs, 2))
    searching = [(a, b) for a, b in every if specs[a].can_search and specs[b].can_search]
    alike = [(a, b) for a, b in searching if specs[a].model_name == specs[b].model_name]
    ruled = [pair for pair in every if rule and set(pair) == {rule.default, rule.challenger}]
    return list(dict.fromkeys([*ruled, *(alike or searching or every)]))


def _lane(row: Row, unaided: Row | None) -> LaneFindings:
    gain = None
    if unaided and (found := compare_rows(row, unaided, LANE_SCORES["full"])):
        gain = Gain(
            over=unaided.provider,
            n=found.n,
            difference=found.difference,
            interval=found.interval,
            p=found.p,
            clear=is_above(row, unaided, "full", SIGNIFICANCE),
        )
    return LaneFindings(
        gain=gain, by_searches=_by_searches(row), by_event_age=_by_age(row, unaided)
    )


def _by_searches(row: Row) -> tuple[LaneSlice, ...]:
    groups: dict[int, list[float | None]] = {}
    for mark in (mark for cell in row.all_cells.values() for mark in cell.marks):
        if mark.answered:
            # A public edition's counts are read as floats.
            searches = int(max(0, min(mark.evidence.searches, len(_SEARCH_COUNTS) - 1)))
            groups.setdefault(searches, []).append(mark.scores["full"])
    return tuple(
        LaneSlice(label=_SEARCH_COUNTS[searches], n=len(scores), full=mean(scores))
        for searches, scores in sorted(groups.items())
    )


def _by_age(row: Row, unaided: Row | None) -> tuple[LaneSlice, ...]:
    before = unaided.cells if unaided else {}
    return tuple(
        LaneSlice(
            label=AGES[age],
            n=len(cells),
            full=mean(map(_full, cells)),
            gain=mean(_full(c) - _full(before[c.item.id]) for c in cells if c.item.id in before),
        )
        for age, cells in cells_by_age(row).items()
    )


def _full(cell: Cell) -> float:
    return cell.scores["full"] or 0.0

"""Agent lanes compared, as tables that any format can lay out."""

from collections.abc import Iterator, Sequence

from fetchbench.analysis.lanes import LaneAnalysis
from fetchbench.analysis.lanes.decision import Decision
from fetchbench.analysis.lanes.head_to_head import HeadToHead, WinRate
from fetchbench.analysis.lanes.triage import PROBLEMS
from fetchbench.boards.agent import LaneTotals
from fetchbench.grade.scorecard import Row
from fetchbench.report.numbers import (
    NOT_APPLICABLE,
    count,
    dollars,
    percent,
    points,
    signed,
    signed_range,
)
from fetchbench.report.table import Table
from fetchbench.wording import listed

_EVIDENCE = {
    "surfaced": "Source surfaced",
    "fetched": "Fetched",
    "cited": "Cited",
    "answer_coverage": "Answer coverage",
    "evidence_precision": "Evidence precision",
    "token_discounted_gain": "Discounted gain",
    "temporal_grounding": "Temporal grounding",
    "dated_results": "Dated results",
    "source_diversity": "Source diversity",
    "distinctness": "Distinctness",
}
_COMPARED_SCORES = ("full", "source", "unsupported")
_MOST_NAMED = 3


def lanes_among(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if isinstance(row.totals, LaneTotals)]


def lane_tables(analysis: LaneAnalysis, rows: Sequence[Row], *, advise: bool) -> list[Table]:
    searching = [row for row in rows if _means(row).skipped_search is not None]
    found = analysis.by_lane
    tables = [
        _effort_table(analysis, rows),
        *_triage_tables(analysis, advise=advise),
        Table(
            "Lane",
            title="What the searches brought",
            note="A dash is a figure that the route hides, or that does not apply. Diversity and "
            "distinctness change with the number of results: compare them at equal counts.",
            figures=list(_EVIDENCE.values()),
            rows=[
                (r.provider, *(percent(getattr(_means(r), name)) for name in _EVIDENCE))
                for r in searching
            ],
        ),
        Table(
            "Lane",
            title="By number of searches",
            note="Hard questions cause both long searches and wrong answers, so this shows no "
            "effect of searching.",
            figures=("Searches", "Rollouts", "With every fact"),
            rows=[
                (row.provider, part.label, count(part.n), percent(part.full))
                for row in searching
                for part in found[row.provider].by_searches
            ],
        ),
        Table(
            "Lane",
            title="By age of the event",
            note="Gain is over the same model with no search.",
            figures=("Age", "Questions", "With every fact", "Gain, points"),
            rows=[
                (row.provider, part.label, count(part.n), percent(part.full), signed(part.gain))
                for row in rows
                for part in found[row.provider].by_event_age
            ],
        ),
    ]
    return [table for table in tables if table]


def _effort_table(analysis: LaneAnalysis, rows: Sequence[Row]) -> Table:
    def line(row: Row) -> Sequence[str]:
        means, cost, gain = _means(row), row.cost, analysis.by_lane[row.provider].gain
        tokens = (
            None if means.input_tokens is None else means.input_tokens + (means.output_tokens or 0)
        )
        return (
            row.provider,
            signed(gain.difference if gain else None),
            signed_range(gain.interval if gain else None),
            *map(_tenths, (means.searches, means.fetches)),
            percent(means.skipped_search),
            count(tokens),
            "unknown" if cost.basis == "unknown" else dollars(cost.per_full_answer),
        )

    effort = ("Searches", "Fetches", "Skipped search", "Tokens", "Cost of a full answer")
    return Table(
        "Lane",
        title="What search adds, and what it takes",
        note="Gain is in answers with every fact, over the same model with no search. Counts "
        "are means for a rollout.",
        figures=("Gain, points", "95% interval", *effort),
        rows=[line(row) for row in rows],
    )


def head_to_head_table(pair: HeadToHead) -> Table:
    groups = [*(pair.by_class.items() if len(pair.by_class) > 1 else ()), ("All", pair.overall)]
    return Table(
        "Class",
        title=f"{pair.a} against {pair.b}",
        note=f"Questions that {pair.a} won and lost on each score, with rollouts averaged "
        f"within each. The rest were tied. Passed by {pair.a} alone: {pair.only_a:,}. "
        f"By {pair.b} alone: {pair.only_b:,}. By both: {pair.both:,}. "
        f"By neither: {pair.neither:,}.",
        figures=("Questions", *_COMPARED_SCORES),
        rows=[
            (name, count(full.n), *(_record(rates[score]) for score in _COMPARED_SCORES))
            for name, rates in groups
            if (full := rates["full"])
        ],
    )


def rule_in_words(decision: Decision) -> str:
    rule = decision.rule
    veto = f"A gap of {points(rule.veto_margin)} in `unsupported` vetoes the worse lane. "
    return (
        f"The rule, frozen before the run: {rule.challenger} challenges {rule.default} on "
        f"`{rule.score}`. {veto if rule.veto else ''}Route if each wins a class by "
        f"{points(rule.route_margin)}; drop a lane that loses a class and wins none; switch if the "
        f"challenger wins {percent(rule.majority)} of classes. A class needs "
        f"{rule.min_questions} questions, and is tied within {points(rule.tie_margin)}."
        + (f" The gap that decides needs p ≤ {rule.max_p:g}." if rule.max_p < 1 else "")
    )


def _triage_tables(analysis: LaneAnalysis, *, advise: bool) -> Iterator[Table]:
    for triage in analysis.triage:
        yield Table(
            "Likely problem",
            title="What went wrong",
            note=f"Over {listed(triage.lanes)}. A question may show several problems.",
            figures=("Questions",),
            rows=[
                (
                    problem.name,
                    count(triage.counts[name]),
                    problem.sign.capitalize(),
                    *([problem.remedy] if advise else []),
                    ", ".join(triage.questions[name][:_MOST_NAMED]) or NOT_APPLICABLE,
                )
                for name, problem in PROBLEMS.items()
                if triage.counts[name]
            ],
            prose=("The sign", *(["What to do"] if advise else []), "Such as"),
        )


def _means(row: Row) -> LaneTotals:
    assert isinstance(row.totals, LaneTotals)
    return row.totals


def _record(rate: WinRate | None) -> str:
    if rate is None:
        return NOT_APPLICABLE
    outcomes = (("won", rate.wins), ("lost", rate.losses))
    return ", ".join(f"{word} {n:,}" for word, n in outcomes if n) or "all tied"


def _tenths(number: float | None) -> str:
    return NOT_APPLICABLE if number is None else f"{number:.1f}"

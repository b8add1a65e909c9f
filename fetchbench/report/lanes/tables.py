"""The tables of the lanes section, as text that any format can lay out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fetchbench.grade.lanes.analysis import AGES, SEARCH_COUNTS
from fetchbench.grade.lanes.findings import Decision, Duel, Gain, LaneAnalysis, Slice, WinRate
from fetchbench.grade.lanes.triage import PROBLEMS
from fetchbench.grade.scorecard import Row
from fetchbench.report.figures import NOT_APPLICABLE, count, dollars, percent, points
from fetchbench.wording import listed

_EVIDENCE = {
    "surfaced": "source surfaced",
    "fetched": "fetched",
    "cited": "cited",
    "answer_coverage": "answer coverage",
    "evidence_precision": "evidence precision",
    "token_discounted_gain": "discounted gain",
    "temporal_grounding": "temporal grounding",
    "dated_results": "dated results",
    "source_diversity": "source diversity",
    "distinctness": "distinctness",
}
_DUEL_SCORES = ("full", "source", "unsupported")
_MOST_NAMED = 3


class Table(NamedTuple):
    title: str
    note: str
    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    prose_from: int | None = None  # the first column of sentences, if any


def lane_tables(analysis: LaneAnalysis, board: Sequence[Row]) -> list[Table]:
    rows = [row for row in board if row.measured]
    searching = [row for row in rows if row.details["skipped_search"] is not None]
    found = analysis.by_lane
    tables = [
        effort_table(analysis, rows),
        Table(
            "What the searches brought",
            f"{NOT_APPLICABLE} is hidden by the route, or does not apply. Diversity and "
            "distinctness change with the number of results: compare them at equal counts.",
            ("lane", *_EVIDENCE.values()),
            [(r.provider, *(percent(r.details[name]) for name in _EVIDENCE)) for r in searching],
        ),
        _sliced(
            "By number of searches",
            "The share of rollouts that are full, and their number. Hard questions cause both "
            "long searches and wrong answers, so this shows no effect of searching.",
            SEARCH_COUNTS,
            {row.provider: found[row.provider].by_searches for row in searching},
        ),
        _sliced(
            "By age of the event",
            "The full score and the number of questions, then the gain over no search in points.",
            AGES,
            {row.provider: found[row.provider].by_event_age for row in rows},
        ),
        *_triage_tables(analysis),
    ]
    return [table for table in tables if table.lines]


def effort_table(analysis: LaneAnalysis, rows: Sequence[Row]) -> Table:
    def line(row: Row) -> Sequence[str]:
        means, cost = row.details, row.cost
        metered = means["input_tokens"] is not None
        return (
            row.provider,
            _gain(analysis.by_lane[row.provider].gain),
            *map(_tenths, (means["searches"], means["fetches"])),
            percent(means["skipped_search"]),
            count(means["input_tokens"] + means["output_tokens"] if metered else None),
            "unknown" if cost.basis == "unknown" else dollars(cost.per_full_answer),
        )

    return Table(
        "What search adds, and what it takes",
        "Gain is in points of the full score over the same model with no search, with its 95% "
        "interval. Counts are means for a rollout.",
        ("lane", "gain", "searches", "fetches", "skipped search", "tokens", "per full answer"),
        [line(row) for row in rows],
    )


def duel_table(duel: Duel) -> Table:
    groups = [*(duel.by_class.items() if len(duel.by_class) > 1 else ()), ("all", duel.overall)]
    return Table(
        f"{duel.a} against {duel.b}",
        f"Questions that {duel.a} won, tied and lost, with rollouts averaged within each.",
        ("class", *_DUEL_SCORES),
        [(name, *(_record(rates[score]) for score in _DUEL_SCORES)) for name, rates in groups],
    )


def disagreement_in_words(duel: Duel) -> str:
    return (
        f"Passed by {duel.a} alone: {duel.only_a:,}. By {duel.b} alone: {duel.only_b:,}. "
        f"By both: {duel.both:,}. By neither: {duel.neither:,}."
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


def _sliced(
    title: str, note: str, labels: Sequence[str], by_lane: Mapping[str, Sequence[Slice]]
) -> Table:
    cells = {lane: {s.label: _slice(s) for s in each} for lane, each in by_lane.items() if each}
    used = [label for label in labels if any(label in each for each in cells.values())]
    lines = [
        (lane, *(each.get(label, NOT_APPLICABLE) for label in used)) for lane, each in cells.items()
    ]
    return Table(title, note, ("lane", *used), lines)


def _triage_tables(analysis: LaneAnalysis) -> Iterator[Table]:
    for triage in analysis.triage:
        yield Table(
            "What went wrong",
            f"Over {listed(triage.lanes)}. A question may show several problems.",
            ("likely problem", "questions", "the sign", "what to do", "such as"),
            [
                (
                    problem.name,
                    count(triage.counts[name]),
                    problem.sign.capitalize(),
                    problem.remedy,
                    ", ".join(triage.questions[name][:_MOST_NAMED]),
                )
                for name, problem in PROBLEMS.items()
                if triage.counts[name]
            ],
            prose_from=2,
        )


def _gain(gain: Gain | None) -> str:
    if gain is None:
        return NOT_APPLICABLE
    interval = f" ({' to '.join(map(_signed, gain.interval))})" if gain.interval else ""
    return _signed(gain.difference) + interval


def _slice(found: Slice) -> str:
    gain = "" if found.gain is None else f", {_signed(found.gain)}"
    return f"{percent(found.full)} of {found.n:,}{gain}"


def _record(rate: WinRate | None) -> str:
    return f"{rate.wins:,}–{rate.ties:,}–{rate.losses:,}" if rate else NOT_APPLICABLE


def _signed(share: float) -> str:
    return f"{round(100 * share):+d}"


def _tenths(number: float | None) -> str:
    return NOT_APPLICABLE if number is None else f"{number:.1f}"

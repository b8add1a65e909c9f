"""The tables that a board folds away: tests, causes of misses, slices, second calls and lanes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fetchbench.analysis.diagnostics import BoardFindings
from fetchbench.analysis.diagnostics.depth import BUDGETS, SearchFindings
from fetchbench.analysis.diagnostics.routing import Fallback, SecondCalls
from fetchbench.analysis.lanes.head_to_head import HeadToHead
from fetchbench.grade.scorecard import Pair, Row
from fetchbench.report.addresses import anchor
from fetchbench.report.contents import Report
from fetchbench.report.excerpts import title_of
from fetchbench.report.html.charts import Plot, curves
from fetchbench.report.lanes import head_to_head_table, lane_tables, lanes_among
from fetchbench.report.numbers import (
    NOT_APPLICABLE,
    count,
    dollars,
    duration,
    p_value,
    percent,
    points,
    signed,
    signed_range,
)
from fetchbench.report.slices import (
    age_table,
    causes_table,
    class_table,
    heated,
    review_tables,
    tag_table,
)
from fetchbench.report.summary import Summary
from fetchbench.report.table import Styled, Table

_FEWEST_BUDGETS = 4
_MOST_LISTED = 50


class Fold(NamedTuple):
    title: str
    tables: Sequence[Table]
    plots: Sequence[Plot] = ()


def folds(report: Report, summary: Summary) -> list[Fold]:
    if not (findings := report.diagnostics.get(summary.board.name)):
        return []
    rows, ranking = summary.measured, summary.ranking
    every = (
        Fold("Which gaps are real?", [_tests(ranking.pairs, findings), _latencies(rows)]),
        Fold("Why did they miss?", [causes_table(summary, findings), _suspects(rows, findings)]),
        Fold("What did a review find?", review_tables(summary)),
        Fold("Who is best at what?", [f(summary, findings) for f in (class_table, tag_table)]),
        Fold("Who knows what is new?", [age_table(summary, findings)]),
        Fold("Would a second call help?", [_second_calls(findings)]),
        *_depth(findings),
        *_lanes(report, lanes_among(rows)),
    )
    kept = (fold._replace(tables=[table for table in fold.tables if table]) for fold in every)
    return [fold for fold in kept if fold.tables]


def _tests(pairs: Sequence[Pair], findings: BoardFindings) -> Table:
    def verdict(pair: Pair) -> Styled:
        if pair.ahead:
            return Styled(f"{pair.ahead} is ahead")
        is_split = pair.other_reading_agrees is False
        return Styled("not distinguishable" + (" under both readings" if is_split else ""), "muted")

    gap = findings.detectable_gap
    return Table(
        "A",
        "B",
        title=f"Paired tests on {findings.score}",
        note="p is the chance of a gap this large between equals, adjusted for the number of "
        "pairs. Under 0.05, the gap is clear."
        + (
            f" One test would detect a true gap of {points(gap)} four times in five." if gap else ""
        ),
        figures=("A wins", "Ties", "B wins", "A − B, points", "95% interval", "p"),
        prose=("Verdict",),
        rows=[
            (
                pair.a,
                pair.b,
                *map(count, (pair.wins, pair.ties, pair.losses)),
                signed(pair.difference),
                Styled(signed_range(pair.interval), "muted"),
                p_value(pair.p_adjusted),
                verdict(pair),
            )
            for pair in pairs
        ],
    )


def _latencies(rows: Sequence[Row]) -> Table:
    return Table(
        "Provider",
        title="Latency",
        note="Where two intervals overlap, neither provider is clearly faster.",
        figures=("Median", "95% interval", "p95"),
        rows=[
            (
                row.provider,
                duration(row.latency_ms),
                Styled(" to ".join(map(duration, row.latency_interval)), "muted"),
                duration(row.latency_p95_ms),
            )
            for row in rows
            if row.latency_interval
        ],
    )


def _suspects(rows: Sequence[Row], findings: BoardFindings) -> Table:
    return Table(
        "Question",
        title="Suspect keys",
        note="For these, the fault may be in the key and not in the replies.",
        prose=["Why"],
        rows=[(_question(rows, id), why) for id, why in findings.doubts.items()][:_MOST_LISTED],
    )


def _question(rows: Sequence[Row], id: str) -> Styled:
    row = next(row for row in rows if id in row.cells)
    return Styled(title_of(row.cells[id].item), link=anchor(row.board, id))


def _second_calls(findings: BoardFindings) -> Table:
    """After each provider, the one that adds most, and of those the cheapest."""

    def outcome(fallback: Fallback, second: SecondCalls) -> Sequence[Styled | str]:
        if not second.called:
            return Styled("never", "muted"), "", ""
        both = Styled(percent(round(fallback.alone + second.adds, 9)), "strong")
        return percent(second.called), both, dollars(second.cost and second.cost * 1000)

    best: dict[str, Fallback] = {}
    for each in sorted(findings.fallbacks, key=lambda f: (-f.on_miss.adds, f.on_miss.cost or 0.0)):
        if each.on_miss.adds:
            best.setdefault(each.first, each)
    return Table(
        "First",
        "Then",
        title="The best second call",
        note="Scores are of replies with every fact, and added costs are for 1,000 first calls. A "
        "caller can see a failure but has no key to see a miss by, so that gain is an upper bound.",
        figures=(
            "First alone",
            *("Fails or is empty", "With a second call then", "Added cost"),
            *("Misses", "With a second call then", "Added cost"),
        ),
        rows=[
            (f.first, f.then, percent(f.alone), *outcome(f, f.on_failure), *outcome(f, f.on_miss))
            for name in findings.rows
            if (f := best.get(name))
        ],
    )


def _depth(findings: BoardFindings) -> Iterator[Fold]:
    if not (rows := {name: row.search for name, row in findings.rows.items() if row.search}):
        return
    budgets = list(BUDGETS)
    while len(budgets) > _FEWEST_BUDGETS and all(
        row.budgets.get(budgets[-2]) == row.budgets.get(budgets[-1]) for row in rows.values()
    ):
        budgets.pop()  # every curve is flat from here on
    ranks = sorted({k for row in rows.values() for k in row.fact_at_k})
    plots = (
        curves(
            "Log scale: facts found, by characters read",
            {name: row.budgets for name, row in rows.items()},
            {size: f"{size // 1000}k" if size >= 1000 else str(size) for size in budgets},
        ),
        curves(
            "Facts found, by results read",
            {name: row.fact_at_k for name, row in rows.items()},
            {k: str(k) for k in ranks},
        ),
    )
    yield Fold("Better results, or just more text?", [_depth_table(rows, budgets, ranks)], plots)


def _depth_table(rows: dict[str, SearchFindings], budgets: list[int], ranks: list[int]) -> Table:
    return Table(
        "Provider",
        title="Facts found at equal length",
        note="Longer replies hold more facts. Here each is cut to the same number of characters, "
        "or of results, and graded again. MRR is the mean of 1 over the rank of the source.",
        figures=(
            *(f"{size:,} chars" for size in budgets),
            *(f"Top {k}" for k in ranks),
            *("Source first", "Source in five", "MRR"),
        ),
        rows=[
            (
                name,
                *(heated(row.budgets.get(size)) for size in budgets),
                *(heated(row.fact_at_k.get(k)) for k in ranks),
                *(percent(row.source_at_k.get(k)) for k in (1, 5)),
                NOT_APPLICABLE if row.source_mrr is None else f"{row.source_mrr:.2f}",
            )
            for name, row in rows.items()
        ],
    )


def _lanes(report: Report, rows: Sequence[Row]) -> Iterator[Fold]:
    if not (rows and report.lanes):
        return
    for table in lane_tables(report.lanes, rows, advise=not report.public):
        yield Fold(table.title, [table])
    for pair in report.lanes.duels:
        if pair.by_class:  # they share a question
            table = head_to_head_table(pair)
            yield Fold(table.title, [table, _disagreements(rows, pair)])


def _disagreements(rows: Sequence[Row], pair: HeadToHead) -> Table:
    sides = {pair.a: pair.only_a_questions, pair.b: pair.only_b_questions}
    return Table(
        "Question",
        "Passed by",
        title="Where they disagree",
        note=f"Up to {_MOST_LISTED} a side. Each opens what the lanes searched, read and answered.",
        rows=[
            (_question(rows, id), lane) for lane, ids in sides.items() for id in ids[:_MOST_LISTED]
        ],
    )

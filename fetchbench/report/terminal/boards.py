"""A graded run on the terminal: for each board the decision, the table and then the caveats."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from fetchbench.analysis.lanes import decision_on
from fetchbench.grade.scorecard import Scorecard
from fetchbench.report.columns import board_table
from fetchbench.report.key import verdict_counts
from fetchbench.report.lanes import lanes_among
from fetchbench.report.picks import picks_in_a_line
from fetchbench.report.sentences import (
    PRACTICE_NOTICE,
    cost_summary,
    not_measured,
    on_trust,
    phrases,
)
from fetchbench.report.slices import review_tables
from fetchbench.report.summary import Summary, summaries
from fetchbench.report.terminal.screen import Labelled, indented, print_table, shown
from fetchbench.report.terminal.verdicts import print_browser_reads
from fetchbench.wording import counted, listed

_MOST_DOUBTS = 20


def print_scorecard(console: Console, card: Scorecard) -> None:
    console.print(Text.assemble((f"Run {card.run.id}", "bold"), f", measured on {card.date}"))
    for notice in (*([PRACTICE_NOTICE] if card.run.manifest.practice else ()), *on_trust(card)):
        console.print(notice, style="yellow")
    left_out, above = [], ""
    for summary in summaries(card, card):
        extent = "" if summary.extent in ("", above) else f"  {summary.extent}"
        console.print(Text.assemble((f"\n{summary.board.title}", "bold"), (extent, "dim")))
        above = summary.extent
        left_out += _print_board(console, card, summary)
    console.print()
    if left_out:
        columns = ", ".join(dict.fromkeys(left_out))
        console.print(f"Columns with no room (see --json): {columns}", style="dim")
    _print_footer(console, card)


def _print_board(console: Console, card: Scorecard, summary: Summary) -> list[str]:
    """Returns the columns that had no room."""
    _say(console, [summary.disagreement], "yellow")
    if len(summary.ranked) > 1:
        _say(console, [summary.verdict, picks_in_a_line(summary)])
    if lanes_among(summary.rows) and (decision := decision_on(card)):
        _say(console, [f"Decision: {decision.summary}"], "bold")
    left_out = print_table(console, board_table(summary)) if summary.measured else []
    _say(console, (*not_measured(summary.rows), *summary.alerts), "yellow")
    resolution = "" if summary.is_clear else summary.resolution
    _say(
        console, (resolution, summary.reference and f"* {summary.reference}", *summary.notes), "dim"
    )
    _print_reviews(console, summary)
    return left_out


def _print_reviews(console: Console, summary: Summary) -> None:
    for table in review_tables(summary):
        console.print(f"\n {table.title}", style="bold")
        print_table(console, table)
    reviewed = (row for row in summary.rows if row.review and row.answered and not row.withheld)
    if lacking := [row.provider for row in reviewed if not row.corrected]:
        advice = "it takes verdicts on hits and on both kinds of miss, as `review --sample 20` asks"
        _say(console, [f"No corrected score yet for {listed(lacking)}: {advice}."], "dim")


def _say(console: Console, sentences: Iterable[str], style: str = "") -> None:
    for sentence in filter(None, sentences):
        parts = (
            shown(f"`{text}`" if kind == "code" else text, "bold" if kind == "name" else "")
            for text, kind in phrases(sentence)
        )
        console.print(indented(Text.assemble(*parts, style=style), 1))


def _print_footer(console: Console, card: Scorecard) -> None:
    console.print(Text.assemble(("Key: ", "bold"), verdict_counts(card.verdicts)))
    _print_doubts(console, "dropped", ((d.id, d.verdict, d.reason) for d in card.dropped))
    warned = (v for v in card.verdicts if v.graded and v.warnings)
    _print_doubts(console, "warning", ((v.id, v.verdict, "; ".join(v.warnings)) for v in warned))
    if any(row.measured for row in card.rows):
        console.print(Text.assemble(("Cost: ", "bold"), cost_summary(card.rows)))
    print_browser_reads(console, card.run.pages)
    if mirrors := card.run.manifest.settings.mirrors:
        few = ", ".join(mirrors) if len(mirrors) < 4 else f"{len(mirrors)} URL prefixes"
        console.print(Text.assemble(("Read from mirrors: ", "bold"), shown(few)))
    for warning in card.warnings:
        console.print(shown(warning, "yellow"))
    console.print(Text.assemble(("Signature: ", "bold"), str(card.signature)), soft_wrap=True)


def _print_doubts(console: Console, label: str, doubts: Iterable[tuple[str, str, str]]) -> None:
    """Each is an id, a verdict and a reason. Those with the same reason share a line."""
    by_reason: dict[tuple[str, str], list[str]] = {}
    for id, verdict, reason in doubts:
        by_reason.setdefault((verdict, reason), []).append(id)
    for (verdict, reason), ids in list(by_reason.items())[:_MOST_DOUBTS]:
        why = shown(f"{listed(ids, _MOST_DOUBTS)} ({verdict}): {reason}")
        console.print(Labelled(Text(f" {label} ", "yellow"), why))
    if (unlisted := len(by_reason) - _MOST_DOUBTS) > 0:
        console.print(indented(f"and for {counted(unlisted, 'other reason')}; see the report", 1))

"""The boards."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fetchbench.grade.boards import BOARDS
from fetchbench.grade.boards.board import Board
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.report.figures import count, counted, duration, percent
from fetchbench.report.summary import PRACTICE_NOTICE, Summary
from fetchbench.report.terminal.blocked import print_classes
from fetchbench.report.terminal.costs import COST_HEADINGS, cost_cells, cost_summary, print_costs
from fetchbench.report.terminal.lanes import print_lanes
from fetchbench.report.terminal.reviews import print_reviews
from fetchbench.report.terminal.screen import indented, shown
from fetchbench.report.terminal.verdicts import print_browser_reads, verdict_counts

_MOST_DROPPED = 20


def print_scorecard(console: Console, card: Scorecard) -> None:
    console.print(Text.assemble((f"Run {card.run.id}", "bold"), f", measured on {card.date}"))
    if card.run.manifest.practice:
        console.print(PRACTICE_NOTICE, style="yellow")
    for name, rows in card.boards.items():
        console.print()
        print_board(console, BOARDS[name], rows, Summary(card).standings(BOARDS[name]))
        if name == "agent" and card.lanes:
            print_lanes(console, card.lanes, practice=card.run.manifest.practice)
    console.print()
    console.print(Text.assemble(("Key: ", "bold"), verdict_counts(card.verdicts)))
    _print_dropped(console, card)
    if any(row.measured for row in card.rows):
        console.print(Text.assemble(("Cost: ", "bold"), cost_summary(card.rows)))
    print_browser_reads(console, card.run.pages)
    if mirrors := card.run.manifest.settings.mirrors:
        few = ", ".join(mirrors) if len(mirrors) < 4 else f"{len(mirrors)} URL prefixes"
        console.print(Text.assemble(("Read from mirrors: ", "bold"), shown(few)))
    for warning in card.warnings:
        console.print(shown(warning, "yellow"))
    console.print(Text.assemble(("Signature: ", "bold"), card.signature))


def print_board(
    console: Console, board: Board, rows: Sequence[Row], standings: Sequence[str]
) -> None:
    console.print(board.title, style="bold")
    if measured := [row for row in rows if row.measured]:
        whole = _table(board, measured, costs=True)
        unbounded = console.options.update_width(10 * console.width)
        fits = console.measure(whole, options=unbounded).maximum <= console.width
        console.print(whole if fits else _table(board, measured, costs=False))
        if not fits:
            print_costs(console, measured)
    if standings:
        console.print(indented(" ".join(standings), 1))
    for note, style in _notes(rows):
        console.print(indented(note, 1, style))
    print_reviews(console, rows)
    if board.name == "blocked":
        print_classes(console, rows)


def _table(board: Board, rows: Sequence[Row], *, costs: bool) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        header_style="dim",
        padding=(0, 1),
        collapse_padding=True,
    )
    table.add_column("provider", overflow="fold")
    headline, *others = (score.name for score in board.scores)
    for heading in (headline, "95% interval", *others, "answered", "latency", "chars"):
        table.add_column(heading, justify="right", no_wrap=True)
    for heading in COST_HEADINGS if costs else ():
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        scores, interval = row.scores or {}, (row.intervals or {}).get(headline)
        table.add_row(
            shown(row.provider + (" *" if row.reference else "")),
            Text(percent(scores[headline]), "bold"),
            Text(
                f"{interval[0] * 100:.0f}–{interval[1]:.0%}" if interval else percent(None), "dim"
            ),
            *(percent(scores[name]) for name in others),
            f"{row.answered}/{row.n}",
            duration(row.latency_ms),
            count(row.context_chars),
            *(cost_cells(row.cost) if costs else ()),
            style="dim" if row.reference else None,
        )
    return table


def _notes(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    if any(row.reference and row.measured for row in rows):
        yield "* A reference: it chose these questions, so it is not ranked.", "dim"
    for row in rows:
        if row.reason:
            yield f"{row.provider}: not measured: {row.reason.rstrip('.')}.", "yellow"
        for note in row.notes:
            yield f"{row.provider}: {note}.", "dim"


def _print_dropped(console: Console, card: Scorecard) -> None:
    """Those dropped for the same reason share a line."""
    by_reason: dict[tuple[str, str], list[str]] = {}
    for dropped in card.dropped:
        by_reason.setdefault((dropped.verdict, dropped.reason), []).append(dropped.id)
    for (verdict, reason), ids in list(by_reason.items())[:_MOST_DROPPED]:
        more = f" and {len(ids) - _MOST_DROPPED:,} more" if len(ids) > _MOST_DROPPED else ""
        named = ", ".join(ids[:_MOST_DROPPED]) + more
        console.print(indented(f"dropped {named} ({verdict}): {reason}", 1))
    if (unlisted := len(by_reason) - _MOST_DROPPED) > 0:
        console.print(indented(f"and for {counted(unlisted, 'other reason')}; --json lists all", 1))

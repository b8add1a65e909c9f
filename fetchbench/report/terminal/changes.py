"""`compare`: each provider's changes in scores, latency, cost and size, and the key's."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from fetchbench.analysis.comparison import Change, Changes, Drift, Shift
from fetchbench.analysis.measures import MEASURES
from fetchbench.boards import BOARDS
from fetchbench.report.numbers import NOT_APPLICABLE, count, dollars, duration, percent
from fetchbench.report.sentences import PRACTICE_NOTICE, grouped
from fetchbench.report.table import Styled, Table, Tone
from fetchbench.report.terminal.screen import Labelled, indented, print_table, shown
from fetchbench.wording import counted, listed

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "not distinguishable": "muted"}
_MOST_NAMED = 8
_AMOUNTS = {"latency": duration, "p95": duration, "cost": dollars, "size": count}
_HEADINGS = {"cost": "per 1,000 calls", "size": "characters"}


def print_changes(console: Console, changes: Changes) -> None:
    for letter, card in (("A", changes.before), ("B", changes.after)):
        console.print(
            Text.assemble((f"{letter}  {card.run.id}  ", "bold"), str(card.signature)),
            soft_wrap=True,
        )
    if changes.before.run.manifest.practice and changes.after.run.manifest.practice:
        console.print(PRACTICE_NOTICE, style="yellow")
    console.print(f"Questions and pages that are valid and unchanged in both: {changes.shared:,}")
    for name, board in BOARDS.items():
        on_board = [change for change in changes.changes if change.board == name]
        uncompared = [row for row in changes.uncompared if row.board == name]
        if on_board or uncompared:
            console.print()
            console.print(board.title, style="bold")
        if on_board:
            print_table(
                console, _table(on_board, with_drift=any(c.key_drift for c in changes.changes))
            )
            console.print()
            print_table(console, _shifts_table([s for s in changes.shifts if s.board == name]))
        for change in on_board:
            if change.verdict == "worse":
                lost = listed(change.worse_on, _MOST_NAMED)
                console.print(indented(f"{change.provider}: {change.score} is worse on {lost}.", 1))
            elif change.other_reading_agrees is False and change.score == board.success:
                wording = f"{change.provider}: {change.score} moved, but not under both readings."
                console.print(indented(f"{wording} It may only have changed its wording.", 1))
        for names, reason in grouped((row.provider, row.reason) for row in uncompared):
            console.print(indented(f"{names}: not compared: {reason}.", 1, "yellow"))
    console.print()
    _print_drift(console, changes.drift)
    for warning in changes.warnings:
        console.print(shown(warning, "yellow"))


def _table(changes: Sequence[Change], *, with_drift: bool) -> Table:
    figures = ("n", "A", "B", "change", "95% interval", "key drift")
    table = Table("provider", "score", figures=figures, prose=[""], spare=("n", "95% interval"))
    previous = None
    for change in sorted(changes, key=lambda change: change.provider):
        ends = [_points(end) for end in change.interval or ()]
        table.add_row(
            change.provider if change.provider != previous else "",
            change.score,
            f"{change.n:,}",
            percent(change.before),
            percent(change.after),
            Styled(_points(change.difference), "strong"),
            Styled(" to ".join(ends) or NOT_APPLICABLE, "muted"),
            _points(change.key_drift) if with_drift else "",
            Styled(change.verdict, _TONES[change.verdict]),
        )
        previous = change.provider
    return table


def _shifts_table(shifts: Sequence[Shift]) -> Table:
    """Under each provider's figures in A and B stands their growth."""
    table = Table("provider", "", figures=[_HEADINGS.get(m.name, m.name) for m in MEASURES])
    found = {(shift.provider, shift.measure): shift for shift in shifts}
    for provider in sorted({shift.provider for shift in shifts}):
        each = [(_AMOUNTS[measure.name], found[provider, measure.field]) for measure in MEASURES]
        table.add_row(provider, "A", *(written(shift.before) for written, shift in each))
        table.add_row("", "B", *(written(shift.after) for written, shift in each))
        table.add_row("", "change", *(_growth(shift.growth) for _, shift in each), tone="strong")
    return table


def _print_drift(console: Console, drift: Sequence[Drift]) -> None:
    summary = f"{counted(len(drift), 'question')} left out of the comparison" if drift else "none"
    console.print(Text.assemble(("Key drift: ", "bold"), summary))
    groups: dict[str, list[str]] = {}
    for entry in drift:
        cause = entry.reason.partition(":")[0]  # a dropped question's verdict, or the edited fields
        groups.setdefault(entry.change + (f" ({cause})" if cause else ""), []).append(entry.id)
    for change, ids in sorted(groups.items()):
        console.print(Labelled(shown(f" {change}: "), shown(listed(ids, _MOST_NAMED))))


def _growth(share: float | None) -> str:
    return NOT_APPLICABLE if share is None else f"{_points(share)}%"


def _points(difference: float) -> str:
    return f"{points:+}" if (points := round(difference * 100)) else "0"

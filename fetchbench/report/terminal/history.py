"""`history`: every run, each provider's trend, and its days to learn a dated fact."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from rich.console import Console
from rich.text import Text

from fetchbench.analysis.history import History, PastRun, Trend
from fetchbench.analysis.learning import Learning
from fetchbench.boards import BOARDS
from fetchbench.report.numbers import percent
from fetchbench.report.table import Styled, Table
from fetchbench.report.terminal.screen import print_table, shown
from fetchbench.wording import listed

_BARS = "▁▂▃▄▅▆▇█"
_RUNS_IN_FIGURES, _RUNS_IN_BARS = 6, 26


def print_history(
    console: Console, history: History, score: str | None, warnings: Sequence[str]
) -> None:
    runs = history.runs
    rebased = {
        later.run
        for earlier, later in pairwise(runs)
        if earlier.signature.differences(later.signature)
    }
    if runs:
        print_table(console, _runs_table(runs, rebased))
    for name, board in BOARDS.items():
        trends = [trend for trend in history.trends if trend.board == name]
        shows = score or board.headline.name
        if trends and board.score(shows):
            console.print()
            console.print(Text.assemble((board.title, "bold"), f": {shows}"))
            print_table(console, _trends_table(trends, shows, runs, rebased))
        if learning := history.learning.get(name):
            console.print()
            console.print(Text.assemble((board.title, "bold"), ": days to learn a dated fact"))
            print_table(console, _learning_table(trends, learning))
    if history.learning or rebased or warnings:
        console.print()
    if history.learning:
        console.print(
            "Days count from a question's event_date. They are a range, as a fact was learned "
            "between two runs. Facts not learned yet count in the median.",
            style="dim",
        )
    if rebased:
        console.print(
            "* Graded on another key, or under other rules, than the run before. `fetchbench "
            "compare` tells a provider's change from the key's.",
            style="dim",
        )
    for warning in warnings:
        console.print(shown(warning, "yellow"))


def _runs_table(runs: Sequence[PastRun], rebased: set[str]) -> Table:
    table = Table("", "run", figures=("questions", "providers"), prose=[""])
    for number, entry in enumerate(runs, 1):
        notes = {
            "practice data": entry.practice,
            "unfinished": not entry.finished,
            f"not measured: {listed(entry.not_measured, 3)}": entry.not_measured,
        }
        table.add_row(
            f"#{number}",
            entry.run + (" *" if entry.run in rebased else ""),
            f"{entry.questions:,}",
            str(len(entry.measured)),
            Styled("; ".join(note for note, applies in notes.items() if applies), "warn"),
        )
    return table


def _trends_table(
    trends: Sequence[Trend], score: str, runs: Sequence[PastRun], rebased: set[str]
) -> Table:
    """A run without the provider is blank; one that did not measure it has a dash."""
    latest = list(enumerate(runs, 1))[-_RUNS_IN_FIGURES:]
    headings = [f"#{n}{'*' * (entry.run in rebased)}\n{entry.date:%m-%d}" for n, entry in latest]
    table = Table("provider", figures=headings, prose=[""], spare=headings[:-2])
    in_bars = runs[-_RUNS_IN_BARS:] if len(runs) > 2 else ()  # two figures show their own trend
    for trend in trends:
        values = {point.run: (point.scores or {}).get(score) for point in trend.points}
        table.add_row(
            _name(trend),
            *(percent(values[entry.run]) if entry.run in values else "" for _, entry in latest),
            "".join(_bar(values.get(entry.run)) for entry in in_bars),
        )
    return table


def _learning_table(trends: Sequence[Trend], learning: Mapping[str, Learning]) -> Table:
    """The quickest first."""
    figures = ("median days", "facts learned", "known when first asked", "not yet")
    table = Table("provider", figures=figures, prose=[""], spare=["known when first asked"])
    known = [(learning[each.provider], _name(each)) for each in trends if each.provider in learning]
    known.sort(key=lambda each: (each[0].median_days is None, each[0].median_days or 0))
    for found, provider in known:
        waits = [lag.missed_at or 0 for lag in found.facts if lag.days is None]
        table.add_row(
            provider,
            Styled(_days(found.median_at_least, found.median_days), "strong"),
            *(f"{n:,}" for n in (found.learned, found.known_at_once, found.not_learned)),
            Styled(f"missed on day {max(waits):,}" if waits else "", "muted"),
        )
    return table


def _name(trend: Trend) -> str:
    return trend.provider + (" (supplied)" if trend.points[-1].supplied else "")


def _days(least: float, most: float | None) -> str:
    if most is None:
        return f"{least:g} or more"
    if least == most:
        return f"{most:g}"
    return f"{least:g} to {most:g}" if least else f"{most:g} or fewer"


def _bar(share: float | None) -> str:
    return "·" if share is None else _BARS[round(share * (len(_BARS) - 1))]

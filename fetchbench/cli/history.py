from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context
from fetchbench.errors import InputError, RunError

if TYPE_CHECKING:
    from fetchbench.grade.scorecard import Scorecard
    from fetchbench.store import Run


@click.command()
@click.argument("names", metavar="[RUN]...", nargs=-1)
@click.option("--score", metavar="NAME", help="The score to show. By default each board's first.")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the latest N runs.")
@context.json_option
def history(names: tuple[str, ...], score: str | None, last: int | None, as_json: bool) -> None:
    """List the runs, and each provider's scores over time.

    By default, every run in snapshots/. Exits with 1 if one of them cannot be read.

    \b
    Examples:
      fetchbench history --score top3 --last 12
      fetchbench history bundles/*.zip latest
    """
    from fetchbench.grade.boards import BOARDS
    from fetchbench.grade.grading import grade
    from fetchbench.grade.history import age_warning, history_of
    from fetchbench.report.over_time import history_document
    from fetchbench.report.terminal.history import print_history
    from fetchbench.store import list_runs

    scores = dict.fromkeys(s.name for board in BOARDS.values() for s in board.scores)
    if score is not None and score not in scores:
        raise InputError(f'There is no score "{score}". The scores are: {", ".join(scores)}.')
    root = context.folder()
    places: list[str | Path] = [*names] or [folder.absolute() for folder in list_runs(root)]
    unreadable: list[str] = []

    def cards() -> Iterator["Scorecard"]:
        for place in places[-(last or 0) :]:
            try:
                yield grade(context.stored_run(place))
            except RunError as error:
                if names:
                    raise
                unreadable.append(str(error))

    found = history_of(cards())
    too_old = age_warning(found.runs[-1].date, _today()) if found.runs else None
    warnings = [*unreadable, *filter(None, [too_old])]
    if as_json:
        context.print_json(history_document(found, warnings))
    elif places:
        print_history(context.console(), found, score, warnings)
    else:
        click.echo(f"There is no run yet. Make one with `{context.command_line('run')}`.")
    click.get_current_context().exit(int(bool(unreadable)))


def warn_if_old(run: "Run | None" = None) -> None:
    """Of this run, or else of the workspace's latest. On stderr, so no report depends on today."""
    from fetchbench.grade.history import age_warning
    from fetchbench.store import latest_start

    started = run.manifest.started if run else latest_start(context.folder())
    which = f"Run {run.id}" if run else "The latest run"
    if started and (warning := age_warning(started.date(), _today(), which)):
        context.warn(warning)


def _today() -> date:
    return datetime.now(UTC).date()

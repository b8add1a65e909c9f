"""`fetchbench key quote`: fill in quotes from their sources."""

from collections.abc import Sequence

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import dry_run_option, say

_OTHERS_SHOWN = 5


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--pick", type=click.IntRange(1), metavar="N", help="With one ID: take passage N.")
@dry_run_option
def quote(ids: tuple[str, ...], pick: int | None, dry_run: bool) -> None:
    """Fill in quotes, from their sources, for questions that have none.

    A question named by ID gets a new quote even if it has one. Exits with 1 if any got none.
    When several passages fit, it takes the one most like the question, and lists the others.

    \b
    Example:
      fetchbench key quote
    """
    from fetchbench.api.questions import quote_questions
    from fetchbench.report.terminal.progress import ProgressDisplay

    if pick and len(ids) != 1:
        raise click.UsageError("--pick needs exactly one ID.")
    workspace = context.workspace()
    with ProgressDisplay(context.console(stderr=True)) as progress:
        outcomes = quote_questions(
            workspace, ids, pick=pick or 1, dry_run=dry_run, progress=progress
        )
    for question, problem, others in outcomes:
        say(question.id, style="bold")
        for line in [problem] if problem else question.quote:
            say(line, by=2, style="red" if problem else "")
        if others and not pick:
            _list_others(question.id, others)
    quoted = sum(not outcome.problem for outcome in outcomes)
    done = f"{'Would quote' if dry_run else 'Quoted'} {quoted} of {len(outcomes)}."
    click.echo(done if outcomes else "No question with a source lacks a quote.")
    context.fail_if(quoted < len(outcomes))


def _list_others(id_: str, others: Sequence[str]) -> None:
    say(
        f"warning: several passages fit ({len(others) + 1}). Check that the one above is meant, "
        f"or take another with `fetchbench key quote {id_} --pick N`.",
        by=2,
        style="yellow",
    )
    for number, passage in enumerate(others[:_OTHERS_SHOWN], 2):
        say(f"{number}. {passage}", by=4)

"""`fetchbench compare`: show what changed between two runs."""

from pathlib import Path

import click

from fetchbench.cli import context


@click.command()
@click.argument("first", metavar="[A]", default="previous")
@click.argument("second", metavar="[B]", default="latest")
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit with 1 if a score is worse in B by more than noise, or was lost.",
)
@context.fail_under_option
@context.fail_over_option
@context.key_option
@context.json_option
def compare(
    first: str,
    second: str,
    fail_on_regression: bool,
    fail_under: tuple[str, ...],
    fail_over: tuple[str, ...],
    keys: list[Path],
    as_json: bool,
) -> None:
    """Show what changed from run A to run B.

    Each provider is paired with itself, on the questions that are valid and unchanged in both
    runs. By default A is the previous run and B the latest. --key corrects both. Limits apply to
    B, and --fail-over also takes growth since A.

    \b
    Examples:
      fetchbench compare
      fetchbench compare march.zip latest
      fetchbench compare --fail-on-regression --fail-under full=60%
      fetchbench compare --fail-over p95=800ms --fail-over cost=+20%
    """
    from fetchbench.api.gates import Gates
    from fetchbench.api.over_time import changes_document, load_changes
    from fetchbench.report.terminal.changes import print_changes

    gates = Gates(fail_under, fail_over, fail_on_regression, comparing=True)
    context.limit_memory(first, second)
    changes = load_changes(first, second, context.folder(), keys)
    tripped = gates.tripped(changes.after, changes)
    if as_json:
        context.print_json(changes_document(changes))
    else:
        print_changes(context.console(), changes)
    context.fail_with(tripped)

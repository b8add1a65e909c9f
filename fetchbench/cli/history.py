"""`fetchbench history`: list the runs, and scores over time."""

import click

from fetchbench.cli import context


@click.command()
@click.argument("names", metavar="[RUN]...", nargs=-1)
@click.option("--score", metavar="NAME", help="The score to show. By default each board's first.")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the latest N runs.")
@context.json_option
def history(names: tuple[str, ...], score: str | None, last: int | None, as_json: bool) -> None:
    """List the runs, and each provider's scores over time.

    By default, every run in snapshots/. Exits with 1 if one of them cannot be read. For facts
    with an `event_date`, it also says how many days each provider took to learn them.

    \b
    Examples:
      fetchbench history --score top3 --last 12
      fetchbench history bundles/*.zip latest
    """
    from fetchbench.api.arguments import as_score
    from fetchbench.api.over_time import history_document, load_history
    from fetchbench.report.terminal.history import print_history

    as_score(score)
    context.limit_memory(*names)
    found = load_history(context.folder(), names, last)
    document = history_document(found)
    if as_json:
        context.print_json(document)
    elif found.runs or found.warnings:
        print_history(context.console(), found, score, document["warnings"])
    else:
        click.echo(f"There is no run yet. Make one with `{context.command_line('run')}`.")
    context.fail_if(found.warnings)

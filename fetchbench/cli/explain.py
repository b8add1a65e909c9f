"""`fetchbench explain`: show the text behind one question's scores."""

from pathlib import Path

import click

from fetchbench.cli import context


@click.command()
@click.argument("run_name", metavar="[RUN]", required=False)
@click.argument("question", metavar="QUESTION", required=False)
@click.argument("provider", required=False)
@context.key_option
def explain(
    run_name: str | None, question: str | None, provider: str | None, keys: list[Path]
) -> None:
    """Show the text behind a question's scores.

    Each fact found is shown in its context, and each miss with its cause. QUESTION is the id of a
    question, or of a page in a page set. RUN is the latest by default.

    \b
    Examples:
      fetchbench explain harbor-team-price
      fetchbench explain harbor-team-price exa
      fetchbench explain march.zip harbor-team-price
    """
    from fetchbench.api.explaining import explain_item, is_id_in_latest
    from fetchbench.report.terminal.explanation import print_explanation

    if run_name is None:
        raise click.UsageError("Give the id of a question, as it stands in the key.")
    if question is None or (provider is None and is_id_in_latest(run_name, context.folder())):
        run_name, question, provider = "latest", run_name, question
    context.limit_memory(run_name)
    explained = explain_item(run_name, question, provider, root=context.folder(), keys=keys)
    print_explanation(context.console(), *explained)

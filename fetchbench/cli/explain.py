import click

from fetchbench.cli import context


@click.command()
@click.argument("run_name", metavar="RUN")
@click.argument("question")
@click.argument("provider", required=False)
def explain(run_name: str, question: str, provider: str | None) -> None:
    """Show each fact found in its context, and each fact missed.

    QUESTION is the id of a question, or of a page in a page set.

    \b
    Example:
      fetchbench explain latest harbor-team-price exa
    """
    from fetchbench.grade.grading import grade
    from fetchbench.report.terminal.explanation import print_explanation

    print_explanation(context.console(), grade(context.stored_run(run_name)), question, provider)

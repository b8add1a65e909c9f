"""`fetchbench key lint`: weak spots in keys and page sets."""

from contextlib import suppress

import click

from fetchbench.cli import context
from fetchbench.errors import RunError
from fetchbench.report.escaping import one_line
from fetchbench.wording import counted


@click.command()
@click.option(
    "--gap",
    type=click.FloatRange(0.001, 100),
    metavar="POINTS",
    help="The gap between two providers that the key should be able to show, such as 10.",
)
@click.option("--ignore", metavar="RULE", multiple=True, help="Leave out a rule, such as `short`.")
@context.json_option
def lint(gap: float | None, ignore: tuple[str, ...], as_json: bool) -> None:
    """Find weak facts, questions and truth phrases, offline.

    If there is a run, facts are also tried on its unrelated pages. Exits with 1 on any finding.

    \b
    Example:
      fetchbench key lint --gap 10
    """
    from fetchbench.api.keys import lint_key

    with suppress(RunError):  # there need be no run
        context.limit_memory("latest")
    findings, power, warning = lint_key(context.workspace(), gap=gap, ignore=ignore)
    if warning:
        context.warn(warning)
    if as_json:
        context.print_json({"findings": findings})
    else:
        for finding in findings:
            click.echo(one_line(str(finding)))
        found = counted(len(findings), "weak spot") if findings else "nothing"
        context.console().print(f"Found {found}. {power}")
    context.fail_if(findings)

from datetime import UTC, datetime
from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.cli.key_add import add, quote
from fetchbench.cli.key_exchange import export, import_
from fetchbench.cli.key_mine import mine


@click.group(commands=[add, quote, import_, mine, export])
def key() -> None:
    """Write, import and check answer keys.

    \b
    Examples:
      fetchbench key add https://harbor.example/pricing --find '$12'
      fetchbench key lint
    """


@key.command()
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
    from fetchbench.authoring import lint as linting
    from fetchbench.errors import InputError, RunError
    from fetchbench.report.terminal.screen import one_line
    from fetchbench.store import list_runs
    from fetchbench.wording import counted

    if unknown := [rule for rule in ignore if rule not in linting.RULES]:
        raise InputError(
            f'There is no rule "{unknown[0]}". The rules are: {", ".join(linting.RULES)}.'
        )
    workspace, today = context.workspace(), datetime.now(UTC).date()
    share = gap / 100 if gap and gap >= 1 else gap  # 0.1 is a share, as in the JSON of a run
    try:
        measure = "common" not in ignore and list_runs(workspace.root)
        run = context.stored_run("latest") if measure else None
        findings = linting.lint(workspace, today, gap=share, run=run)
    except RunError as error:
        click.echo(one_line(f"Chance matches were not measured. {error}"), err=True)
        findings = linting.lint(workspace, today, gap=share)
    findings = [finding for finding in findings if finding.rule not in ignore]
    if as_json:
        context.print_json({"findings": findings})
    else:
        for finding in findings:
            click.echo(one_line(str(finding)))
        found = counted(len(findings), "weak spot") if findings else "nothing"
        context.console().print(f"Found {found}. {linting.power(workspace.questions)}")
    click.get_current_context().exit(int(bool(findings)))


@key.command()
@click.argument("name", type=click.Choice(["key", "pages", "bench"]), required=False)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write key.json, pages.json and bench.json there.",
)
def schema(name: str | None, output: Path | None) -> None:
    """Print or write JSON Schemas, for completion in an editor.

    \b
    Example:
      fetchbench key schema -o schemas
    """
    import json

    from fetchbench.authoring.editing import replace_file
    from fetchbench.authoring.schemas import schemas

    texts = {each: json.dumps(document, indent=2) for each, document in schemas().items()}
    if output is None:
        click.echo(texts[name or "key"])
        return
    for each in [name] if name else texts:
        replace_file(output / f"{each}.json", f"{texts[each]}\n".encode())
        click.echo(f"Wrote {click.format_filename(output / each)}.json")

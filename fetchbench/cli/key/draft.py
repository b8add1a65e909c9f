"""`fetchbench key draft`: verified questions from a site, feeds or real queries."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import to_option
from fetchbench.report.escaping import one_line
from fetchbench.wording import counted

if TYPE_CHECKING:
    from fetchbench.authoring.drafting.job import Drafted, DraftOptions
    from fetchbench.model import Question
    from fetchbench.workspace import Workspace

_SAMPLE = 5
_count = click.IntRange(1)
_file = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option("--site", metavar="URL", help="Lift questions from the pages under this address.")
@click.option("--feed", "feeds", metavar="NAME", multiple=True, help="Feed or preset. Repeatable.")
@click.option("--queries", metavar="FILE", type=_file, help="Find answers to these. Costs money.")
@click.option("--limit", type=_count, metavar="N", help="Add at most N questions.")
@click.option(
    "--per-page", type=_count, metavar="N", default=3, help="From one page; 3 by default."
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the choice of questions.")
@click.option("--class", "class_", metavar="NAME", help="The class of the new questions.")
@click.option("--product", metavar="NAME", help="What questions call the site's product.")
@click.option(
    "--max-pages", type=_count, metavar="N", default=2000, help="To read; 2000 by default."
)
@click.option(
    "-p", "--provider", "providers", metavar="NAME", multiple=True, help="Pool only this."
)
@click.option("--model", metavar="NAME", help="A lane, whose model proposes passages and facts.")
@click.option("--max-cost", type=float, metavar="USD", help="Stop before drafting costs more.")
@to_option
@click.option("--sheet", metavar="FILE", type=_file, help="Write a CSV to prune, and not a key.")
@click.option("--review", is_flag=True, help="Skim and prune. Alone, all that has been drafted.")
@click.option("--dry-run", is_flag=True, help="Show the result. Write nothing, and pay nothing.")
@context.json_option
def draft(queries: Path | None, review: bool, as_json: bool, **chosen: Any) -> None:
    """Draft verified questions from a site, a feed or real queries.

    A question is written only if its source states it word for word, and lint finds nothing.
    Questions go to keys/drafted.toml. Exits with 1 if a provider or the cap ended the work early.

    \b
    Examples:
      fetchbench key draft --site https://harbor.example/docs/
      fetchbench key draft --feed releases
      fetchbench key draft --queries asked.txt --model local
    """
    from fetchbench.api.drafting import DraftOptions, DraftReview, draft_questions, drafted_document
    from fetchbench.cli.key.skim import skim
    from fetchbench.report.terminal.progress import ProgressDisplay

    options = DraftOptions(queries=queries and context.given_path(queries), **chosen)
    if review and (as_json or options.dry_run or options.sheet):
        raise click.UsageError("--review edits the key. Leave out --json, --dry-run and --sheet.")
    if as_json:
        context.reserve_stdout()
    workspace = context.workspace()
    if review and options.site is None and not options.feeds and not queries:
        return skim(DraftReview(workspace))
    with ProgressDisplay(context.console(stderr=True)) as progress:
        drafted = draft_questions(workspace, options, progress)
    for warning in drafted.warnings:
        context.warn(warning)
    if as_json:
        context.print_json(drafted_document(drafted, dry_run=options.dry_run))
    else:
        _print(drafted, options, workspace)
    if review and (drafted.added or drafted.updated):
        skim(DraftReview(workspace, drafted))
    return context.fail_if(not drafted.complete)


def _print(drafted: "Drafted", options: "DraftOptions", workspace: "Workspace") -> None:
    from fetchbench.report.numbers import dollars
    from fetchbench.wording import display_path

    added, updated = drafted.added, drafted.updated
    print_questions([*(added if options.dry_run else added[:_SAMPLE]), *updated])
    if options.dry_run and drafted.estimate:
        for each in drafted.estimate:
            cost = "skipped" if each.problem else dollars(each.cost)
            click.echo(one_line(f"{each.provider}: {counted(each.calls, 'call')}, {cost}"))
        click.echo("Nothing was sent to a provider.")
    if added or not (options.dry_run and drafted.estimate):
        about = f" about {drafted.product}" if drafted.product else ""
        verb = "Would add" if options.dry_run else "Added"
        said = f"{verb} {counted(len(added), 'question')}{about} to {display_path(drafted.file)}."
        click.echo(one_line(f"{said} Pages read: {drafted.pages:,}."))
    if updated or drafted.unchanged:
        verb = "Would update" if options.dry_run else "Updated"
        click.echo(f"{verb} {len(updated):,} in the key. Unchanged: {drafted.unchanged:,}.")
    _print_refusals(drafted)
    if drafted.surfaced:
        counts = ", ".join(f"{name} {count}" for name, count in drafted.surfaced.items())
        click.echo(one_line(f"Sources surfaced by: {counts}."))
    if drafted.cost is not None:
        click.echo(f"Spent {dollars(drafted.cost)}.")
    if (added or updated) and not options.dry_run:
        _suggest(drafted, options, workspace)


def print_questions(questions: Iterable["Question"]) -> None:
    for question in questions:
        facts = "; ".join(map(str, question.facts)) or "a draft, with passages to pick from"
        click.echo(f"  {one_line(question.question)}  {click.style(one_line(facts), fg='green')}")


def _print_refusals(drafted: "Drafted") -> None:
    for reason in drafted.refused:
        refusals = [each for each in drafted.refusals if each.reason == reason]
        click.echo(f"{len(refusals):>6,} refused: {refusals[0].why}")
        if not drafted.product or not drafted.added:  # a site's refusals are many, and routine
            for each in [each for each in refusals if each.detail][:3]:
                click.echo(" " * 9 + one_line(f"{each.question[:100]} ({each.detail})"))


def _suggest(drafted: "Drafted", options: "DraftOptions", workspace: "Workspace") -> None:
    if options.sheet:
        importing = context.command_line("key", "import", str(options.sheet))
        click.echo(one_line(f"Delete the rows that you do not want, then: {importing}"))
        return
    waiting = sum(bool(question.skip) for question in (*drafted.added, *drafted.updated))
    to_do = f"finish {counted(waiting, 'draft')}" if waiting else "skim and prune them"
    click.echo(f"To {to_do}: {context.command_line('key', 'draft', '--review')}")
    if (workspace.root / "keys/example.toml").exists():
        click.echo("keys/example.toml is still there, and would be graded too. Delete it.")

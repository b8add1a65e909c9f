import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import dry_run_option, require_ids, say


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@dry_run_option
def quote(ids: tuple[str, ...], dry_run: bool) -> None:
    """Fill in quotes, from their sources, for questions that have none.

    A question named by ID gets a new quote even if it has one. Exits with 1 if any got none.

    \b
    Example:
      fetchbench key quote
    """
    import asyncio

    from fetchbench.authoring.adding import quoted
    from fetchbench.authoring.editing import set_fields
    from fetchbench.report.terminal.progress import ProgressDisplay

    workspace = context.workspace()
    usable = [q for q in workspace.questions if q.source and not (q.skip or q.derived)]
    require_ids(ids, usable, "in use with a source")
    wanted = [q for q in usable if (q.id in ids if ids else not q.quote)]
    with ProgressDisplay(context.console(stderr=True)) as progress:
        outcomes = asyncio.run(quoted(workspace, wanted, progress))
    changes = {}
    for question, problem in outcomes:
        say(question.id, style="bold")
        for line in question.quote or [problem]:
            say(line, by=2, style="red" if problem else "")
        if not problem:
            changes[question.id] = {"quote": question.quote, "checked": question.checked}
    if not dry_run:
        set_fields(workspace.key_files, "question", changes)
    done = f"{'Would quote' if dry_run else 'Quoted'} {len(changes)} of {len(wanted)}."
    click.echo(done if wanted else "No question with a source lacks a quote.")
    context.fail_if(len(changes) < len(wanted))

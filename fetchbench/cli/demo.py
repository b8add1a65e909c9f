"""`fetchbench demo`: the whole job, on a practice web."""

import threading
from pathlib import Path

import click

from fetchbench.cli import context

_SITE = "https://lanterndb.example/"


@click.command()
@click.argument(
    "target",
    metavar="[DIR]",
    default="fetchbench-demo",
    type=click.Path(file_okay=False, path_type=Path),
)
@click.option("--serve", is_flag=True, help="Then keep the practice web up, to try other commands.")
def demo(target: Path, serve: bool) -> None:
    """Do the whole job on a practice web, with no key and no network.

    Leaves a workspace in DIR (fetchbench-demo by default) that you can grade and explain.

    \b
    Example:
      fetchbench demo
    """
    from fetchbench.api.demo import practice_web
    from fetchbench.api.drafting import DraftOptions, draft_questions
    from fetchbench.api.reporting import write_report
    from fetchbench.api.running import RunJob
    from fetchbench.cli.key.draft import print_questions
    from fetchbench.cli.run import run_showing_progress

    root = context.folder() / target
    with practice_web(root) as web:
        # A dry run, so that the run which follows has the same key each time.
        drafted = draft_questions(web.workspace, DraftOptions(site=_SITE, limit=4, dry_run=True))
        click.echo(f"`key draft --site {_SITE}` lifts and verifies questions such as:")
        print_questions(drafted.added)
        click.echo("\nNow a run, on the practice key.\n")
        run = run_showing_progress(RunJob(web.workspace))
        context.print_scores(run.card, as_json=False)
        if web.left_out:
            click.echo(f"\n{web.left_out}")
        click.echo(f"\nThe report is in {write_report(run)}")
        _suggest(root, run.card.questions[0].id, serve=serve)
        if serve:
            click.echo(f"\nThe practice web is at {web.url}. Ctrl-C stops it.")
            threading.Event().wait()


def _suggest(root: Path, question: str, *, serve: bool) -> None:
    click.echo("\nThat was practice data. Try next:")
    drafting = context.command_line("key", "draft", "--site", _SITE, "--dry-run", within=root)
    context.suggest(
        {
            context.command_line("report", "--open", within=root): "the full report",
            context.command_line("explain", question, within=root): "why it scored",
            context.command_line("grade", within=root): "again, offline",
            **({drafting: "more questions"} if serve else {}),
            context.command_line("init", "my-bench", within=Path()): "your own bench",
        }
    )

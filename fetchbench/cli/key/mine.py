"""`fetchbench key mine`: drafts from the searches in agents' transcripts."""

from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import dry_run_option, files_argument, say, to_option
from fetchbench.report.escaping import one_line
from fetchbench.wording import counted, display_path

_MOST_SHOWN = 20


@click.command()
@files_argument
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the N most often sent.")
@to_option
@dry_run_option
@context.json_option
def mine(
    files: tuple[Path, ...], limit: int | None, to: Path | None, dry_run: bool, as_json: bool
) -> None:
    """Draft questions from the searches in agents' transcripts.

    Reads Claude Code's stream-json or saved sessions, and Codex's JSON events. Drafts go to
    keys/mined.toml with `skip` set, and the page fetched next as their source. Nothing is sent.

    \b
    Example:
      fetchbench key mine transcripts/*.jsonl --limit 40
    """
    from fetchbench.api.keys import mine_key

    paths = [*map(context.given_path, files)]
    path, mined = mine_key(context.workspace(), paths, limit=limit, to=to, dry_run=dry_run)
    drafts = mined.drafts
    for note in mined.notes:
        say(note)
    if as_json:
        counts = {"searches": mined.searches, "already_in_key": mined.known}
        context.print_json({"file": str(path), **counts, "drafts": drafts})
        return
    for number, draft in enumerate(drafts):
        if number < _MOST_SHOWN or draft.flags:
            flagged = f"  (may hold {', '.join(draft.flags)})" if draft.flags else ""
            click.echo(f"{draft.times:>4}x  {one_line(draft.question.question[:120])}{flagged}")
    verb = "Would add" if dry_run else "Added"
    known = f" Already in the key: {mined.known:,}." if mined.known else ""
    click.echo(
        f"{verb} {counted(len(drafts), 'draft')} to {one_line(display_path(path))}. "
        f"Searches read: {mined.searches:,}.{known}"
    )
    if drafts and not dry_run:
        click.echo("Read each before you share the file. Add its facts, then remove its `skip`.")

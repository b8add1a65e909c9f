from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import dry_run_option, say, to_option
from fetchbench.report.escaping import one_line

_MOST_SHOWN = 20


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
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
    from fetchbench.authoring.editing import append_entries
    from fetchbench.authoring.mining import mine_transcripts
    from fetchbench.authoring.naming import key_file
    from fetchbench.wording import counted, display_path

    workspace = context.workspace()
    mined = mine_transcripts([context.given_path(file) for file in files], workspace.questions)
    drafts, path = mined.drafts[:limit], key_file(workspace, to or Path("mined"))
    if not dry_run:
        append_entries(path, [draft.question for draft in drafts])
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

"""`fetchbench key import`: questions from sheets and public sets."""

from pathlib import Path
from typing import Any

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import dry_run_option, files_argument, say, to_option
from fetchbench.report.escaping import one_line
from fetchbench.wording import counted, display_path

_LAYOUTS = (
    *("sheet", "simpleqa", "simpleqa-verified", "freshqa", "frames", "livenewsbench"),
    *("sealqa", "deepsearchqa", "nq-open"),
)


@click.command("import")
@files_argument
@click.option("--layout", type=click.Choice(_LAYOUTS), help="By default, told from the columns.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
@click.option(
    "--column",
    "columns",
    metavar="HEADING=FIELD",
    multiple=True,
    help="Read a column as this field. With no FIELD, leave it out.",
)
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Take N, keeping class shares.")
@click.option(
    "--per-class", type=click.IntRange(1), metavar="N", help="Take up to N of each class."
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the sample.")
@to_option
@dry_run_option
@context.json_option
def import_(
    files: tuple[Path, ...], to: Path | None, dry_run: bool, as_json: bool, **chosen: Any
) -> None:
    """Add questions from CSV, TSV, xlsx or JSON Lines.

    Reads a sheet of your own, with columns such as question, source and facts, and the layouts of
    public sets. Questions go to a key file named after the first FILE. Exits with 1 if no row was
    added or already there.

    \b
    Examples:
      fetchbench key import questions.xlsx
      fetchbench key import simple_qa_test_set.csv --sample 200
    """
    from fetchbench.api.keys import ImportOptions, import_key

    paths, options = [*map(context.given_path, files)], ImportOptions(**chosen)
    path, result = import_key(context.workspace(), paths, options, to=to, dry_run=dry_run)
    for note in result.notes:
        say(note)
    count, drafts = len(result.questions), sum(bool(q.skip) for q in result.questions)
    if as_json:
        counts = {"imported": count, "drafts": drafts, "skipped": dict(result.skipped)}
        context.print_json({"file": str(path)} | counts)
    else:
        verb, rows = "Would add" if dry_run else "Added", count + result.skipped.total()
        share = f"{count:,} of {counted(rows, 'question')}"
        click.echo(one_line(f"{verb} {share} to {display_path(path)}."))
        for reason, skipped in result.skipped.most_common():
            click.echo(f"{skipped:>6} skipped: {one_line(reason)}")
        unsourced = sum(not (q.source or q.skip) for q in result.questions)
        for number, how in (
            (drafts, "with `skip` set, and left out of runs until it is removed"),
            (unsourced, "with no source, and graded only by `run --unverified`"),
        ):
            if number:
                click.echo(f"{number:>6} added {how}")
    context.fail_if(result.is_empty)

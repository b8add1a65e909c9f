"""`fetchbench key export`: the key as a sheet."""

import sys
from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.report.escaping import inert
from fetchbench.wording import counted


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="In place of standard output.",
)
def export(output: Path | None) -> None:
    """Write every question as CSV, which imports back to the same key.

    \b
    Example:
      fetchbench key export -o key.csv
    """
    from fetchbench.api.keys import export_key

    workspace = context.workspace()
    text = export_key(workspace, output)
    if output:
        written = counted(len(workspace.questions), "question")
        click.echo(f"Wrote {written} to {click.format_filename(output)}.")
    else:
        click.echo(inert(text) if sys.stdout.isatty() else text.encode(), nl=False)

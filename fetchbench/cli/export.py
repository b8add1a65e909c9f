"""`fetchbench export`: pack a run into a bundle."""

import shlex
from pathlib import Path

import click

import fetchbench
from fetchbench.cli import context
from fetchbench.wording import counted


@click.command()
@context.run_argument
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The zip file, or a folder for it. By default RUN.zip, in the workspace.",
)
@context.key_option
@click.option(
    "--public", is_flag=True, help="Of a private question, keep only its scores and a hash."
)
@click.option("--whole", is_flag=True, help="Keep result pages' raw bytes, however large.")
@context.json_option
def export(
    run_name: str,
    output: Path | None,
    keys: list[Path],
    public: bool,
    whole: bool,
    as_json: bool,
) -> None:
    """Pack a run into one file that regrades anywhere.

    The bundle holds the whole key, every request and reply, and the reviews, but no secret.
    Every command that reads a RUN takes it, zipped or unpacked, and checks its hashes.

    \b
    Examples:
      fetchbench export -o march.zip
      fetchbench grade march.zip
      fetchbench export --public -o march-public.zip
    """
    context.limit_memory(run_name)
    made = fetchbench.export_run(
        run_name, output, workspace=context.folder(), keys=keys, public=public, whole=whole
    )
    for warning in made["warnings"]:
        context.warn(warning)
    if as_json:
        context.print_json(made)
        return
    name, megabytes = click.format_filename(made["bundle"]), max(made["bytes"] / 2**20, 0.1)
    click.echo(f"Wrote {name}: {counted(made['files'], 'file')}, {megabytes:,.1f} MB.")
    if made["private"]:
        click.echo(
            f"It holds only scores and a hash for {counted(made['private'], 'private question')}. "
            "Keep the full run: `fetchbench audit` checks this edition against it."
        )
    if left_out := made["raw_pages_left_out"]:
        click.echo(
            f"To keep it small, it holds {counted(left_out, 'result page')} as text and a hash, "
            "which is all that grading reads. --whole adds their raw bytes."
        )
    click.echo(f"SHA-256: {made['sha256']}")
    click.echo(f"To check it anywhere: fetchbench grade {shlex.quote(name)}")

from pathlib import Path

import click

from fetchbench.cli import context


@click.command()
@click.argument(
    "target", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
def init(target: Path) -> None:
    """Make a new workspace, with settings and an example key.

    No file that is already there is changed, except that .gitignore gains a line for .env.

    \b
    Example:
      fetchbench init my-bench
    """
    from fetchbench.workspace.scaffold import lay_out

    root = context.folder() / target
    for name, done in lay_out(root):
        click.echo(f"{done:<9}{click.format_filename(root / name)}")
    click.echo("\nNext, put your providers in bench.toml and your questions in keys/. Then:")
    context.suggest(
        {
            context.command_line("verify", within=root): "check the key",
            context.command_line("run", "--dry-run", within=root): "count the calls and their cost",
            context.command_line("run", within=root): "measure",
        }
    )

"""`fetchbench init`: make a new workspace."""

from pathlib import Path

import click

import fetchbench
from fetchbench.cli import context
from fetchbench.report.escaping import one_line


@click.command()
@click.argument(
    "target", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--from", "run_name", metavar="BUNDLE", help="Take the key, pages and settings of this run."
)
@click.option("--empty", is_flag=True, help="Write no example key, as you will draft your own.")
def init(target: Path, run_name: str | None, empty: bool) -> None:
    """Make a new workspace, with settings and an example key.

    No file that is already there is changed, except that .gitignore gains a line for .env.

    \b
    Examples:
      fetchbench init my-bench
      fetchbench init again --from march.zip
    """
    from fetchbench.api.starting import lay_out

    root = context.folder() / target
    if run_name is None:
        for name, done in lay_out(root, example=not empty):
            click.echo(f"{done:<9}{click.format_filename(root / name)}")
        click.echo("\nNext, choose your providers in bench.toml. Then:")
    else:
        _copy(run_name, root)
        click.echo("\nNext, read bench.toml, and put your API keys in .env. Then:")
    first = {"verify": "check the key"} if run_name else {"key draft --site URL": "write questions"}
    steps = first | {"run --dry-run": "count the calls and their cost", "run": "measure"}
    context.suggest(
        {context.command_line(*step.split(), within=root): why for step, why in steps.items()}
    )


def _copy(run_name: str, root: Path) -> None:
    context.limit_memory(run_name)
    made = fetchbench.workspace_from_run(run_name, root, workspace=context.folder())
    for name in made["files"]:
        click.echo(f"{'wrote':<9}{click.format_filename(root / name)}")
    if made["switched_off"]:
        click.echo("\nA bundle may be a stranger's, so these are switched off in bench.toml:")
    for name, why in made["switched_off"].items():
        click.echo("  " + one_line(f"{name}: {why}"))
    for prefix, mirror in made["mirrors"].items():
        context.warn(f"[mirrors] reads {prefix} from {mirror}. Remove that to read the real site.")

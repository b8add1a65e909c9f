"""What commands share: the workspace's folder, common options, and where output goes."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

    from fetchbench.grade.scorecard import Scorecard
    from fetchbench.store import Run
    from fetchbench.workspace import Workspace

_FOLDER = "fetchbench.folder"

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
run_argument = click.argument("run_name", metavar="[RUN]", default="latest")


def folder_option(*, hidden: bool) -> Callable[[Any], Any]:
    def remember(ctx: click.Context, _: click.Parameter, value: Path | None) -> None:
        if value is not None:
            ctx.meta[_FOLDER] = value

    return click.option(
        "-C",
        "folder",
        metavar="DIR",
        type=click.Path(file_okay=False, path_type=Path),
        callback=remember,
        expose_value=False,
        hidden=hidden,
        help="The workspace to act on, in place of the current folder.",
    )


def folder() -> Path:
    return Path(click.get_current_context().meta.get(_FOLDER, "."))


def given_path(path: Path) -> Path:
    """A file to read, named from the current folder or else from the workspace."""
    return path if path.exists() or not (folder() / path).exists() else folder() / path


def workspace() -> "Workspace":
    from fetchbench.workspace import load_workspace

    return load_workspace(folder())


def stored_run(name: str | Path) -> "Run":
    from fetchbench.cli.memory import memory_ceiling
    from fetchbench.store import locate_run, open_run
    from fetchbench.store.bundle import is_bundle

    if is_bundle(locate_run(name, folder())):
        click.get_current_context().with_resource(memory_ceiling())
    return open_run(name, folder())


def command_line(*arguments: str, within: Path | None = None) -> str:
    """A command that the user can paste, for this workspace."""
    import shlex

    within = within or folder()
    return shlex.join(
        ["fetchbench", *(("-C", str(within)) if within != Path() else ()), *arguments]
    )


def suggest(purposes: dict[str, str]) -> None:
    """Commands to paste, each with a comment if there is room for them all."""
    width = max(map(len, purposes))
    has_room = width + max(map(len, purposes.values())) + len("    # ") <= console().width
    for command, purpose in purposes.items():
        comment = click.style(f"# {purpose}", dim=True)
        click.echo(f"  {command:<{width}}  {comment}" if has_room else f"  {command}")


def console(*, stderr: bool = False) -> "Console":
    from fetchbench.report.terminal.screen import make_console

    return make_console(stderr=stderr)


def warn(message: str, *, label: str = "warning") -> None:
    from fetchbench.report.terminal.screen import one_line

    click.echo(f"{click.style(f'{label}:', fg='yellow', bold=True)} {one_line(message)}", err=True)


def print_json(document: Any) -> None:
    from fetchbench.report.document import as_json

    click.echo(as_json(document))


def print_scores(card: "Scorecard", *, as_json: bool) -> None:
    if as_json:
        from fetchbench.report.document import scorecard_document

        print_json(scorecard_document(card))
    else:
        from fetchbench.report.terminal.boards import print_scorecard

        print_scorecard(console(), card)

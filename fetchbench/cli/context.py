"""What commands share: the workspace's folder, common options, and where output goes."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

import fetchbench
from fetchbench.cli.process import memory_ceiling, take_stdout
from fetchbench.report.escaping import one_line

if TYPE_CHECKING:
    from rich.console import Console

    from fetchbench.grade.scorecard import Scorecard
    from fetchbench.workspace import Workspace

Decorated = TypeVar("Decorated", bound=Callable[..., object])

_FOLDER, _STDOUT = "fetchbench.folder", "fetchbench.stdout"

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
run_argument = click.argument("run_name", metavar="[RUN]", default="latest")
key_option = click.option(
    "--key",
    "keys",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Grade with the key in this file or folder, joined to the run by id. Repeatable.",
    callback=lambda _ctx, _parameter, paths: [*map(given_path, paths)],
)
rank_by_option = click.option(
    "--rank-by",
    metavar="SCORE",
    help="Order each board that has this score by it, and give its verdicts on it.",
)
fail_under_option = click.option(
    "--fail-under",
    metavar="[WHO:][SCORE=]N",
    multiple=True,
    help="Exit with 1 if a score is under this, as in 80% or exa:full=0.7. Repeatable.",
)
fail_over_option = click.option(
    "--fail-over",
    metavar="[WHO:]NAME=N",
    multiple=True,
    help="Exit with 1 if latency, p95, cost (per 1,000 calls), size or a score such as noise "
    "is over this, as in p95=800ms. Repeatable.",
)


def folder_option(*, hidden: bool) -> Callable[[Decorated], Decorated]:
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
        is_eager=True,  # other options' paths may be named from it
        hidden=hidden,
        help="The workspace to act on, in place of the current folder.",
    )


def folder() -> Path:
    return Path(click.get_current_context().meta.get(_FOLDER, "."))


def given_path(path: Path) -> Path:
    """A file to read, named from the current folder or else from the workspace."""
    return path if path.exists() or not (folder() / path).exists() else folder() / path


def workspace() -> "Workspace":
    return fetchbench.load_workspace(folder())


def limit_memory(*names: str) -> None:
    """For the rest of the command, if one of these runs is a bundle. No names means all runs."""
    from fetchbench.api.results import any_is_bundle

    if any_is_bundle(names, folder()):
        click.get_current_context().with_resource(memory_ceiling())


def fail_if(condition: object) -> None:
    """Exit status 1 says that the command worked, and found something wrong."""
    if condition:
        click.get_current_context().exit(1)


def fail_with(reasons: Sequence[str]) -> None:
    """Exit with 1 if there are any. They go to stderr, so stdout is the same either way."""
    for reason in reasons:
        warn(reason, label="failed")
    fail_if(reasons)


def command_line(*arguments: str, within: Path | None = None) -> str:
    """A command that the user can paste, for this workspace."""
    within = within or folder()
    where = ["-C", str(within)] if within != Path() else []
    return shlex.join(["fetchbench", *where, *arguments])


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
    click.echo(f"{click.style(f'{label}:', fg='yellow', bold=True)} {one_line(message)}", err=True)


def reserve_stdout() -> None:
    """Keep stdout for our JSON: a user's function may print, or start a program that does."""
    ctx = click.get_current_context()
    ctx.meta[_STDOUT] = take_stdout()


def print_json(document: object) -> None:
    from fetchbench.report.document import as_json

    click.echo(as_json(document), file=click.get_current_context().meta.get(_STDOUT))


def print_scores(card: "Scorecard", *, as_json: bool) -> None:
    if as_json:
        from fetchbench.report.document import scorecard_document

        print_json(scorecard_document(card))
    else:
        from fetchbench.report.terminal.boards import print_scorecard

        print_scorecard(console(), card)

"""Options, prompts and messages that the `key` commands share."""

import sys
from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.report.escaping import one_line

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the result, and write nothing.")
files_argument = click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
to_option = click.option(
    "-o",
    "--to",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The key file to add to. A bare name means a file in keys/.",
)


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def say(text: str, by: int = 0, style: str = "") -> None:
    from fetchbench.report.terminal.screen import shown

    context.console(stderr=True).print(" " * by, shown(text, style), sep="", soft_wrap=True)


def confirm(text: str, *, default: bool = False) -> bool:
    return click.confirm(one_line(text), default=default, err=True)

"""Options, prompts and messages that the `key` commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context
from fetchbench.errors import InputError
from fetchbench.report.escaping import one_line

if TYPE_CHECKING:
    from fetchbench.model import Question

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the result, and write nothing.")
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


def say_left_alone(ids: Sequence[str]) -> None:
    for id_ in ids:
        say(f"{id_}: edited meanwhile, so left as it is. Run the command again.", style="yellow")


def confirm(text: str, *, default: bool = False) -> bool:
    return click.confirm(one_line(text), default=default, err=True)


def require_ids(ids: Sequence[str], questions: Sequence["Question"], which: str) -> None:
    from fetchbench.wording import did_you_mean

    known = [question.id for question in questions]
    if unknown := [id_ for id_ in ids if id_ not in known]:
        raise InputError(
            *(f'No question {which} has the id "{n}".{did_you_mean(n, known)}' for n in unknown)
        )

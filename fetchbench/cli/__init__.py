"""The command line. A command's file is thin, and imports what is heavy only when it runs."""

import errno
import io
import sys
from importlib import import_module
from typing import Any

import click

from fetchbench.cli.context import folder_option
from fetchbench.errors import FetchbenchError
from fetchbench.version import __version__

# In the order of the help. Each is a command in the module of the same name.
_COMMANDS = (
    "demo",
    "init",
    "key",
    "verify",
    "truth",
    "providers",
    "run",
    "grade",
    "report",
    "explain",
    "review",
    "match",
    "history",
    "compare",
    "export",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        _accept_folder(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            from fetchbench.workspace.fields import did_you_mean

            ctx.fail(f"No such command {args[0]!r}.{did_you_mean(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # a legacy code page cannot hold every page
        try:
            return super().invoke(ctx)
        except FetchbenchError as error:
            _complain(str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly, as `| head` expects
            _complain(f"{error.filename or 'The system refused'}: {error.strerror or error}.")
        except MemoryError:
            _complain("Out of memory. If this was a bundle, it asks for more than a run needs.")
        except KeyboardInterrupt:
            raise click.exceptions.Exit(130) from None
        raise click.exceptions.Exit(2)


def _accept_folder(command: click.Command) -> None:
    """`-C` may stand before the command or after it."""
    if not any("-C" in parameter.opts for parameter in command.params):
        folder_option(hidden=True)(command)
    for subcommand in getattr(command, "commands", {}).values():
        _accept_folder(subcommand)


def _complain(message: str) -> None:
    from fetchbench.report.terminal.screen import inert

    for line in inert(message).splitlines():
        click.echo(f"{click.style('error:', fg='red', bold=True)} {line}", err=True)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@folder_option(hidden=False)
@click.version_option(__version__, prog_name="fetchbench", message="%(prog)s %(version)s")
def main() -> None:
    """Find out which search, fetch or answer API really serves your agents.

    fetchbench checks your answer key against its sources, calls each provider once, and scores the
    replies by string matching. No model grades. To see it work, with no key or network:

    \b
      fetchbench demo
    """

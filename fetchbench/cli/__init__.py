"""The command line. Each command parses its arguments, calls the API, and prints.

A command imports the API only when it runs, so that --help is instant.
"""

import atexit
import errno
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from fetchbench.cli.context import folder_option
from fetchbench.cli.process import mend_streams, stopping_cleanly
from fetchbench.errors import FetchbenchError
from fetchbench.report.escaping import inert
from fetchbench.version import __version__
from fetchbench.wording import did_you_mean

# The sections of the help. Each name is a command in the module or package of the same name.
_SECTIONS = {
    "Start here": ("demo", "init", "run"),
    "Write the questions": ("key", "verify", "truth", "match"),
    "Set up providers": ("providers",),
    "Read the results": ("report", "explain", "grade", "review"),
    "Track and share": ("history", "compare", "export", "audit"),
}
_COMMANDS = [name for names in _SECTIONS.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        _accept_folder(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for title, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            room = formatter.width - width - 4
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:<{width}}", each.get_short_help_str(room)) for each in commands]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            nested = {
                inner: f' Did you mean "{name} {inner}"?'
                for name in _COMMANDS
                for inner in getattr(self.get_command(ctx, name), "commands", ())
            }
            hint = nested.get(args[0]) or did_you_mean(args[0], _COMMANDS)
            ctx.fail(f'No such command "{args[0]}".{hint}')
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        mend_streams()
        gc.set_threshold(20_000)  # at the default of 700, its pauses show in the latencies
        atexit.register(gc.freeze)  # a last collection would cost a tenth of a second
        try:
            with stopping_cleanly(), _usage_errors():
                return super().invoke(ctx)
        except FetchbenchError as error:
            _complain(str(error))
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly, as `| head` expects
            _complain(f"{error.filename or 'The system refused'}: {error.strerror or error}.")
        except MemoryError:
            _complain("Out of memory. If this was a bundle, it asks for more than a run needs.")
        raise click.exceptions.Exit(2)


@contextmanager
def _usage_errors() -> Iterator[None]:
    """They look like every other error, with the cause first."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        _complain(error.format_message())
        if ctx := error.ctx:
            click.echo(f"\n{ctx.get_usage()}\nFor more: {ctx.command_path} --help", err=True)
        raise click.exceptions.Exit(2) from None


def _accept_folder(command: click.Command) -> None:
    """`-C` may stand before the command or after it."""
    if not any("-C" in parameter.opts for parameter in command.params):
        folder_option(hidden=True)(command)
    for subcommand in getattr(command, "commands", {}).values():
        _accept_folder(subcommand)


def _complain(message: str) -> None:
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

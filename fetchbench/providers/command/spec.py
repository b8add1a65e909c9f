"""The settings of a local command: a list of arguments, which no shell reads."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import ClassVar

from fetchbench.providers.mapping.spec import MappedSpec
from fetchbench.providers.spec import RUNS_A_COMMAND, is_filled_in

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish")
_WINDOWS_SHELLS = ("cmd", "powershell", "pwsh")
_SCRIPT_FLAG = re.compile("-[a-z]*c[a-z]*")  # -c, alone or as in -lc


class ToolSpec(MappedSpec, frozen=True, kw_only=True):
    """A program or an MCP tool. With no mapping, the text that it gives is its reply."""

    env: dict[str, str] = {}

    @property
    def is_unmapped(self) -> bool:
        return self.results is None and self.fields.text is None and self.fields.title is None

    @property
    def needs_ranked_list(self) -> bool:
        return super().needs_ranked_list and not self.is_unmapped


class CommandSpec(ToolSpec, frozen=True, kw_only=True, tag="command"):
    CHOSEN_BY: ClassVar = ("command",)
    RISKS: ClassVar = {"command": RUNS_A_COMMAND}
    CALL: ClassVar = "call:CommandProvider"
    READ: ClassVar = "read:read_command"
    SENT: ClassVar = ("command", "stdin", "env")

    command: list[str]
    stdin: str | None = None

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        yield from program_problems(self.command, self.env)
        if self.command and any(map(is_filled_in, _read_by_a_shell(self.command))):
            yield (
                '"command" would have a shell read the question as code. Pass it as an argument '
                'of its own, as in ["sh", "-c", \'tool "$1"\', "sh", "{query}"], or by "stdin".'
            )


def program_problems(command: list[str], env: Mapping[str, str]) -> Iterator[str]:
    if not command or not command[0].strip() or is_filled_in(command[0]):
        yield '"command" must begin with a program, as in ["my-tool", "--json"].'
    if any(map(is_filled_in, env.values())):
        yield '"env" is the same for every call, so it cannot hold a question or URL.'


def _read_by_a_shell(command: list[str]) -> list[str]:
    """The shell may be started by another program, such as `env` or `docker exec`."""
    names = [PureWindowsPath(word).stem.lower() for word in command]  # with either kind of slash
    if names[0] in _WINDOWS_SHELLS:
        return [] if "-file" in map(str.lower, command) else command[1:]
    shell = next((place for place, name in enumerate(names) if name in _SHELLS), len(command))
    return [script for flag, script in pairwise(command[shell:]) if _SCRIPT_FLAG.fullmatch(flag)]

"""Running a local command once for each question or page."""

import sys
from typing import Any

from fetchbench.providers.call import (
    NotReady,
    Provider,
    Services,
    Task,
    Values,
    Wire,
    fill_text,
    values_of,
)
from fetchbench.providers.command.process import environment, find_program, run_process
from fetchbench.providers.command.spec import CommandSpec
from fetchbench.providers.spec import PLACEHOLDER


class CommandProvider(Provider[Any]):
    def __init__(self, spec: CommandSpec, services: Services) -> None:
        self._spec, self._root, self._env = spec, services.workspace.root, environment(spec.env)

    async def start(self) -> None:
        program = find_program(self._spec.command[0], self._root, self._env)
        is_batch = sys.platform == "win32" and program.lower().endswith((".bat", ".cmd"))
        if is_batch and any(map(PLACEHOLDER.search, self._spec.command)):
            raise NotReady(
                f"Windows runs {program} in a shell, which would read a question as commands. "
                'Send it with stdin = "{query}", or name the program that the file starts'
            )

    async def call(self, task: Task, wire: Wire) -> None:
        values, stdin = values_of(task, self._spec.count), self._spec.stdin
        exchange = await run_process(
            arguments(self._spec.command, values),
            cwd=self._root,
            env=self._env,
            stdin=None if stdin is None else fill_text(stdin, values).encode(),
            deadline=wire.deadline,
            max_bytes=wire.max_bytes,
        )
        wire.exchanges.append(exchange)


def arguments(command: list[str], values: Values) -> list[str]:
    """A question that would read as a flag, or as curl's @file, gets a space in front of it."""
    filled = []
    for place, template in enumerate(command):
        argument = fill_text(template, values).replace("\0", " ")
        misleading = ("@",) if "--" in command[:place] else ("@", "-")
        is_shielded = PLACEHOLDER.match(template) and argument.startswith(misleading)
        filled.append(f" {argument}" if is_shielded else argument)
    return filled

"""Running a local command once for each question or page."""

import sys

from fetchbench.providers.call import NotReady, Provider, Task, Values, Wire, fill_text, values_of
from fetchbench.providers.command.process import environment, find_program, run_process
from fetchbench.providers.command.spec import CommandSpec
from fetchbench.providers.spec import PLACEHOLDER


class CommandProvider(Provider[CommandSpec]):
    async def start(self) -> None:
        self._env = environment(self.spec.env)
        program = find_program(self.spec.command[0], self.workspace.root, self._env)
        is_batch = sys.platform == "win32" and program.lower().endswith((".bat", ".cmd"))
        if is_batch and any(map(PLACEHOLDER.search, self.spec.command)):
            raise NotReady(
                f"Windows runs {program} in a shell, which would read a question as commands. "
                'Send it with stdin = "{query}", or name the program that the file starts'
            )

    async def call(self, task: Task, wire: Wire) -> None:
        values, stdin = values_of(task, self.spec.count), self.spec.stdin
        exchange = await run_process(
            arguments(self.spec.command, values),
            cwd=self.workspace.root,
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
        needs_space = PLACEHOLDER.match(template) and argument.startswith(misleading)
        filled.append(f" {argument}" if needs_space else argument)
    return filled

"""The settings of one MCP tool, whose server is a program to start or an HTTP endpoint."""

from collections.abc import Iterator
from typing import Any, ClassVar

from fetchbench.providers.command.spec import ToolSpec, program_problems
from fetchbench.providers.spec import RUNS_A_COMMAND, Count, is_filled_in, url_problems


class McpSpec(ToolSpec, frozen=True, kw_only=True, tag="mcp"):
    CHOSEN_BY: ClassVar = ("tool", "arguments")
    RISKS: ClassVar = {"command": RUNS_A_COMMAND}
    CALL: ClassVar = "call:McpProvider"
    READ: ClassVar = "read:read_mcp"
    SENT: ClassVar = ("tool", "arguments", "command", "env", "url", "base_url", "headers")

    tool: str | list[str]  # of several names, the first that the server has
    arguments: dict[str, Any] = {}
    command: list[str] | None = None
    url: str | None = None
    base_url: str | None = None
    headers: dict[str, str] = {}
    concurrency: Count = 1  # each call in flight has a connection, or a server, to itself

    @property
    def tool_names(self) -> list[str]:
        return [self.tool] if isinstance(self.tool, str) else self.tool

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if (self.command is None) == (self.url is None):
            yield 'give either "command", to start the MCP server, or "url", to reach it.'
        if self.command is not None:
            yield from program_problems(self.command, self.env)
        if self.url is None and self.headers:
            yield '"headers" go with "url". Give a key to a local server in "env".'
        if self.command is None and self.env:
            yield '"env" goes with "command". Give a key to a remote server in "headers".'
        yield from url_problems({"url": self.url, "base_url": self.base_url})
        if any(map(is_filled_in, [*(self.command or ()), self.url or "", *self.headers.values()])):
            yield 'the server is reached once for all calls, so only "arguments" is filled in.'
        if not self.tool:
            yield '"tool" must name one of the server\'s tools.'

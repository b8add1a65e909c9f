"""Calling a tool of an MCP server, through the official client.

Each call in flight has a connection to itself, so that one which hangs, floods or kills its
server fails alone.
"""

import asyncio
import importlib
from typing import TYPE_CHECKING

from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire, fill, values_of
from fetchbench.providers.mcp.spec import McpSpec

if TYPE_CHECKING:
    from fetchbench.providers.mcp.connection import Connection

_NO_EXTRA = (
    "MCP servers need the extra fetchbench[mcp]. In the checkout, run `pip install '.[mcp]'`"
)


class McpProvider(Provider[McpSpec]):
    def __init__(self, spec: McpSpec, services: Services) -> None:
        super().__init__(spec, services)
        self._connections: list[Connection] = []
        self._idle: list[Connection] = []
        self._reopening = asyncio.Lock()

    async def start(self) -> None:
        try:
            importlib.import_module("mcp.client.client")
        except ImportError:
            raise NotReady(_NO_EXTRA) from None
        from fetchbench.providers.mcp.connection import Connection

        for _ in range(self.spec.concurrency):
            self._connections.append(connection := Connection(self.spec, self.services))
            await connection.open()
            self._idle.append(connection)

    async def recover(self) -> None:
        async with self._reopening:
            while broken := next((c for c in self._idle if c.is_broken), None):
                await broken.close()
                await broken.open()

    async def call(self, task: Task, wire: Wire) -> None:
        arguments = fill(self.spec.arguments, values_of(task, self.spec.count))
        connection = self._idle.pop()
        try:
            await connection.call(arguments, wire)
        finally:
            self._idle.append(connection)

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections))

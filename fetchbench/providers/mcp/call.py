"""Calling a tool of an MCP server, through the official client.

Each call in flight has a connection to itself, so that one which hangs, floods or kills its
server fails alone.
"""

import asyncio
import importlib
from typing import TYPE_CHECKING, Any

from fetchbench.providers.call import NotReady, Provider, Services, Task, Wire, fill, values_of
from fetchbench.providers.mcp.spec import McpSpec

if TYPE_CHECKING:
    from fetchbench.providers.mcp.connection import Connection

_NO_CLIENT = (
    "MCP servers need the `mcp` extra. Install it with `pip install 'fetchbench[mcp]'`, "
    "or in a checkout with `pip install -e '.[mcp]'`"
)


class McpProvider(Provider[Any]):
    def __init__(self, spec: McpSpec, services: Services) -> None:
        self._spec, self._services = spec, services
        self._connections: list[Connection] = []
        self._idle: list[Connection] = []
        self._mending = asyncio.Lock()

    async def start(self) -> None:
        try:
            importlib.import_module("mcp.client.client")
        except ImportError:
            raise NotReady(_NO_CLIENT) from None
        from fetchbench.providers.mcp.connection import Connection

        for _ in range(self._spec.concurrency):
            self._connections.append(connection := Connection(self._spec, self._services))
            await connection.open()
            self._idle.append(connection)

    async def recover(self) -> None:
        async with self._mending:
            while broken := next((c for c in self._idle if c.is_broken), None):
                await broken.close()
                await broken.open()

    async def call(self, task: Task, wire: Wire) -> None:
        connection = self._idle.pop()
        try:
            await connection.call(
                fill(self._spec.arguments, values_of(task, self._spec.count)), wire
            )
        finally:
            self._idle.append(connection)

    async def aclose(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections))

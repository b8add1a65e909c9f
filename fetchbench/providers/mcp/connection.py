"""One session with an MCP server: the handshake, finding the tool, and calling it."""

import asyncio
import logging
from typing import Any

from mcp import Client
from mcp.types import Implementation, Tool

from fetchbench.providers.call import Answer, NotReady, Services, Wire, with_retries
from fetchbench.providers.mcp.http import HttpTransport
from fetchbench.providers.mcp.read import read_mcp
from fetchbench.providers.mcp.spec import McpSpec
from fetchbench.providers.mcp.stdio import StdioTransport
from fetchbench.providers.reply import Reply
from fetchbench.store.redaction import redacted
from fetchbench.version import __version__
from fetchbench.wording import did_you_mean

_SECONDS_TO_START = 120.0  # as npx and uvx download a server on first use
_GRACE = 0.1  # HTTP keeps the deadline itself, and reports more

# With no handler, the client's tracebacks would be printed, and they quote replies unredacted.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, spec: McpSpec, services: Services) -> None:
        self._spec, self._services = spec, services
        self._transport: HttpTransport | StdioTransport
        self._session: asyncio.Task[None] | None = None
        self._client: Client | None = None
        self._tool = ""

    @property
    def is_broken(self) -> bool:
        return self._client is None or self._transport.is_broken

    async def open(self) -> None:
        """Raises NotReady, with what the server said."""
        reply = (await with_retries(self._attempt)).reply
        if reply.outcome != "answered":
            raise NotReady(reply.reason)

    async def close(self) -> None:
        if session := self._session:
            self._closing.set()
            if self._client is None:
                session.cancel()
            await asyncio.gather(session, return_exceptions=True)
        self._session = self._client = None

    async def call(self, arguments: dict[str, Any], wire: Wire) -> None:
        """The transport leaves the raw reply on the wire, to be read like any other."""
        self._transport.wire = wire
        try:
            if self._client is None:
                raise ConnectionError("the session had ended")
            async with asyncio.timeout_at(wire.deadline + _GRACE):
                await self._client.call_tool(self._tool, arguments)
        except TimeoutError:
            self._transport.fail("timeout", "timeout")
        except Exception as error:  # the client has many, and the exchange tells the cause better
            if not wire.exchanges:
                self._transport.fail("dropped", f"dropped connection ({_first_line(error)})")
        finally:
            self._transport.wire = None

    async def _attempt(self) -> Answer:
        workspace, http = self._services.workspace, self._services.pages.client
        loop, cap = asyncio.get_running_loop(), workspace.settings.run.max_reply_bytes
        spec = self._spec
        self._transport = (
            HttpTransport(spec, http) if spec.url else StdioTransport(spec, workspace.root, cap)
        )
        self._transport.wire = wire = Wire(http, loop.time() + _SECONDS_TO_START, cap)
        self._closing = asyncio.Event()
        listed: asyncio.Future[list[Tool] | Exception] = loop.create_future()
        self._session = asyncio.create_task(self._run_session(listed))
        await asyncio.wait([listed], timeout=_SECONDS_TO_START + _GRACE)
        if not listed.done():
            self._transport.fail("timeout", f"no answer in {_SECONDS_TO_START:g} s")
        tools = listed.result() if listed.done() else TimeoutError()
        self._transport.wire = None
        if isinstance(tools, Exception):
            await self.close()
            return self._failed_start(tools, wire)
        self._tool = _chosen_tool(spec, tools)
        return Answer((), Reply())

    async def _run_session(self, listed: "asyncio.Future[list[Tool] | Exception]") -> None:
        """The client must be entered and left by one task."""
        us = Implementation(name="fetchbench", version=__version__)
        try:
            async with Client(
                self._transport.streams(), client_info=us, cache=None, validate_tool_results=False
            ) as client:
                tools = await _all_tools(client)
                self._client = client
                listed.set_result(tools)
                await self._closing.wait()
        except Exception as error:
            if not listed.done():
                listed.set_result(error)
        finally:
            self._client = None

    def _failed_start(self, error: Exception, wire: Wire) -> Answer:
        if isinstance(error, NotReady):
            raise error
        exchanges = tuple(redacted(e, self._services.workspace.secrets) for e in wire.exchanges)
        reply = read_mcp(self._spec, exchanges, {}) if exchanges else Reply()
        remedy = "Check its url and key" if self._spec.url else "Try its command in a terminal"
        reason = f"the MCP server would not start: {reply.reason or _first_line(error)}. {remedy}"
        outcome = "setup" if reply.outcome == "answered" else reply.outcome
        return Answer(exchanges, Reply(outcome=outcome, reason=reason))


async def _all_tools(client: Client) -> list[Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _chosen_tool(spec: McpSpec, tools: list[Tool]) -> str:
    offered = {tool.name: tool for tool in tools}
    name = next((name for name in spec.tool_names if name in offered), None)
    if name is None:
        wanted = spec.tool_names[0]
        hint = did_you_mean(wanted, offered) or f" It has: {', '.join(offered) or 'none'}"
        raise NotReady(f'the MCP server has no tool "{wanted}".{hint}')
    required = offered[name].input_schema.get("required") or ()
    if missing := [str(argument) for argument in required if argument not in spec.arguments]:
        raise NotReady(f'the tool "{name}" needs {", ".join(missing)}. Add to "arguments"')
    return name


def _first_line(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0] or type(error).__name__

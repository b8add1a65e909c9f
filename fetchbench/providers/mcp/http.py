"""Streamable HTTP, with the MCP client's requests sent by our own HTTP client.

So deadlines, caps, proxies, timing and the record are those of any other API.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client
from msgspec.structs import replace

from fetchbench.net.client import Client, Request
from fetchbench.providers.call import Wire
from fetchbench.providers.http.call import rebased
from fetchbench.providers.mcp.spec import McpSpec
from fetchbench.store.records import Exchange, WireError

_LEFT_TO_OUR_CLIENT = ("host", "user-agent", "accept-encoding", "connection", "content-length")
# Never `location`: the MCP client would follow it.
_PASSED_BACK = ("content-type", "mcp-session-id")
_SECONDS_TO_CLOSE = 5.0
_MAX_BYTES_ON_CLOSE = 2**16


class HttpTransport(httpx2.AsyncBaseTransport):
    def __init__(self, spec: McpSpec, client: Client) -> None:
        self.wire: Wire | None = None
        self.is_broken = False
        self._client, self._headers = client, spec.headers
        self._url = rebased(spec.url or "", spec.base_url)

    @contextlib.asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(transport=self, trust_env=False) as http,
            streamable_http_client(
                self._url,
                http_client=http,
                max_sse_event_size=None,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    def fail(self, error: WireError, detail: str) -> None:
        self.is_broken = True
        if self.wire:
            self.wire.exchanges.append(
                Exchange(method="POST", url=self._url, error=error, detail=detail)
            )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # the stream of unasked-for messages, which we do not need
        ours = {*_LEFT_TO_OUR_CLIENT, "authorization", *map(str.lower, self._headers)}
        headers = {n: v for n, v in request.headers.items() if n not in ours} | self._headers
        exchange = await self._send(
            Request(request.method, self._url, headers, await request.aread() or None)
        )
        if exchange.error or not exchange.status:
            raise httpx2.ReadError(exchange.detail)
        passed = {n: exchange.headers[n].encode() for n in _PASSED_BACK if n in exchange.headers}
        return httpx2.Response(
            502 if 300 <= exchange.status < 400 else exchange.status,
            headers=[(name.encode(), value) for name, value in passed.items()],
            content=exchange.read(),
        )

    async def _send(self, request: Request) -> Exchange:
        if not (wire := self.wire):
            deadline = asyncio.get_running_loop().time() + _SECONDS_TO_CLOSE
            return await self._client.send(
                request, deadline=deadline, max_bytes=_MAX_BYTES_ON_CLOSE
            )
        exchange = await wire.send(request)
        if exchange.status == 404 and "mcp-session-id" in request.headers:
            # The protocol's way to ask for a new session. The tool did not run, so try again.
            self.is_broken = True
            wire.exchanges[-1] = replace(
                exchange, error="connect", detail="no connection (the session had ended)"
            )
        return exchange

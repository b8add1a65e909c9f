"""An MCP server on stdio. The client's own transport has no cap and keeps no raw reply."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCRequest, jsonrpc_message_adapter

from fetchbench.net.bodies import over_the_cap
from fetchbench.net.pacing import ms_since
from fetchbench.providers.call import Wire
from fetchbench.providers.command.process import Child, environment, running
from fetchbench.providers.mcp.spec import McpSpec
from fetchbench.providers.payloads import parse_json
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, WireError

_SECONDS_TO_EXIT = 1.0  # from the end of its input until it is killed


class StdioTransport:
    def __init__(self, spec: McpSpec, root: Path, max_bytes: int) -> None:
        self.wire: Wire | None = None
        self.is_broken = False
        self._command, self._env = spec.command or [], environment(spec.env)
        self._root, self._max_bytes = root, max_bytes
        self._child: Child | None = None
        self._request_id: int | str | None = None
        self._request, self._sent_at = b"", time.perf_counter()

    @contextlib.asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        server = running(self._command, cwd=self._root, env=self._env, max_bytes=self._max_bytes)
        with to_client, incoming, outgoing, from_client:
            async with server as child, anyio.create_task_group() as pumps:
                self._child = child
                pumps.start_soon(self._read_replies, child, to_client)
                pumps.start_soon(self._write_requests, child, from_client)
                yield incoming, outgoing
                child.stdin.close()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(child.exited.wait(), _SECONDS_TO_EXIT)
                pumps.cancel_scope.cancel()

    def fail(self, error: WireError, detail: str) -> None:
        """The server is ended: still busy with this call, it would slow the next."""
        self.is_broken = True
        if child := self._child:
            child.end()
        self._record(error=error, detail=detail, headers={"stderr": child.stderr if child else ""})
        self.wire = None

    async def _write_requests(
        self, child: Child, source: MemoryObjectReceiveStream[SessionMessage]
    ) -> None:
        async for sent in source:
            line = sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode()
            if isinstance(sent.message, JSONRPCRequest):
                self._request_id, self._request = sent.message.id, line
                self._sent_at = time.perf_counter()
            if not child.stdin.is_closing():
                child.stdin.write(line + b"\n")

    async def _read_replies(
        self, child: Child, sink: MemoryObjectSendStream[SessionMessage | Exception]
    ) -> None:
        with sink, contextlib.suppress(anyio.BrokenResourceError):
            async for line in _lines(child):
                if message := self._parsed(line):
                    await sink.send(message)
            if child.overflowed:
                self.fail("too_large", over_the_cap(self._max_bytes))
            else:
                last_line = child.stderr.rpartition("\n")[2] or "it said nothing"
                self.fail("dropped", f"the server ended with code {child.exit_code} ({last_line})")

    def _parsed(self, line: bytes) -> SessionMessage | None:
        """Many servers log to stdout, so a line that is no message is passed over."""
        data = parse_json(line)
        try:
            message = jsonrpc_message_adapter.validate_python(data, by_name=False)
        except ValueError:
            return None
        if "method" not in data and data.get("id") == self._request_id:
            self._record(body=Blob(line))
        return SessionMessage(message)

    def _record(self, **reply: Any) -> None:
        if self.wire:
            self.wire.exchanges.append(
                Exchange(
                    via="mcp",
                    url=self._command[0],
                    request=Blob(self._request),
                    latency_ms=ms_since(self._sent_at),
                    **reply,
                )
            )


async def _lines(child: Child) -> AsyncIterator[bytes]:
    searched = 0
    while True:
        if (end := child.stdout.find(b"\n", searched)) >= 0:
            line, searched = bytes(child.stdout[:end]), 0
            del child.stdout[: end + 1]
            yield line
        elif child.drained.is_set():
            return
        else:
            searched = len(child.stdout)
            child.changed.clear()
            await child.changed.wait()

"""httpcore's network backend on asyncio's own transports, noting when bytes leave and arrive.

Latency is read from these stamps, so it leaves out the time for which a reply waits its turn.
There are no timeouts here, as a request has one deadline for all.
"""

import asyncio
import os
import selectors
import ssl
import time
from collections import deque
from functools import partial
from typing import Any, Self

import httpcore

_MOST_UNREAD = 4  # chunks, after which the server has to wait
_WOKEN_AT_ONCE = 2  # more would save a little CPU, and make a busy machine's latencies less true
_HEAD_START = 0.25  # seconds that each of a host's addresses has before the next is tried too
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # they open no file


class Backend(httpcore.AsyncNetworkBackend):
    def __init__(self) -> None:
        self.last_write = 0.0  # by `time.perf_counter`, to any of its streams
        self._due: deque[asyncio.Event] = deque()

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> "_TimedStream":
        self.wake_in_turn(turn := asyncio.Event())  # which staggers the calls that start together
        await turn.wait()
        try:
            _transport, stream = await asyncio.get_running_loop().create_connection(
                partial(_TimedStream, self), host, port, happy_eyeballs_delay=_HEAD_START
            )
        except OSError as error:  # whose own words hold the address, which may be a secret
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise httpcore.ConnectError(cause or "none of its addresses answered") from None
        return stream

    def wake_in_turn(self, waiter: asyncio.Event) -> None:
        """A few to each turn of the event loop, which looks at the network between turns.

        Were a burst of replies dealt with in one turn, the next to arrive would be stamped late.
        """
        self._due.append(waiter)
        if len(self._due) == 1:
            asyncio.get_running_loop().call_soon(self._wake_next)

    def _wake_next(self) -> None:
        for _ in range(min(_WOKEN_AT_ONCE, len(self._due))):
            self._due.popleft().set()
        if self._due:
            asyncio.get_running_loop().call_soon(self._wake_next)


class _TimedStream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    _transport: Any

    def __init__(self, backend: Backend) -> None:
        self._backend, self._woken = backend, asyncio.Event()
        self._unread: deque[tuple[float, bytes | Exception]] = deque()
        self.arrived = 0.0  # by `time.perf_counter`, of what was last read

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._keep(data)
        if len(self._unread) > _MOST_UNREAD:
            self._transport.pause_reading()

    def connection_lost(self, error: Exception | None) -> None:
        self._keep(error or b"")

    def _keep(self, chunk: bytes | Exception) -> None:
        self._unread.append((time.perf_counter(), chunk))
        if len(self._unread) == 1:
            self._backend.wake_in_turn(self._woken)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while not self._unread:
            if not self._transport.is_closing():
                self._transport.resume_reading()
            self._woken.clear()
            await self._woken.wait()
        self.arrived, chunk = self._unread.popleft()
        if isinstance(chunk, Exception):
            raise httpcore.ReadError(getattr(chunk, "strerror", None) or chunk)
        return chunk

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._backend.last_write = time.perf_counter()
        if not self._transport.is_closing():  # if it is, the next read says why
            self._transport.write(buffer)

    async def aclose(self) -> None:
        self._transport.abort()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: Any = None
    ) -> Self:
        secure = await asyncio.get_running_loop().start_tls(
            self._transport, self, ssl_context, server_hostname=server_hostname
        )
        if secure is None:
            raise httpcore.ConnectError("closed before its TLS handshake")
        self._transport = secure
        return self

    def get_extra_info(self, info: str) -> Any:
        if info != "is_readable":
            return self._transport.get_extra_info(info)
        # An idle connection that has anything to say has been closed by its server.
        if self._transport.is_closing() or self._unread:
            return True
        with _Selector() as selector:  # the loop may not have heard yet
            selector.register(self._transport.get_extra_info("socket"), selectors.EVENT_READ)
            return bool(selector.select(0))

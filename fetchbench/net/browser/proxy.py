"""A loopback proxy that holds every connection of the browser to the private-address rule.

Request interception would miss WebSockets and workers, and would leave the browser to resolve a
name again after we had checked it. Behind a proxy the browser resolves nothing itself.
"""

import asyncio
import base64
import contextlib
import socket
from typing import NamedTuple, Self
from urllib.parse import SplitResult, unquote, urlsplit

from fetchbench.net.addresses import AddressPolicy, RefusedAddress, origin_of
from fetchbench.net.connections import choose_proxy

_END_OF_HEAD = b"\r\n\r\n"
_LONGEST_HEAD = 256 * 1024  # Chromium's own limit
_SECONDS_PER_ADDRESS = 4  # before the next address of the same host is tried
_BROKEN = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)


class _Stream(NamedTuple):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class GuardProxy:
    """Serves one browser context. With no policy it lets nothing through."""

    def __init__(self, policy: AddressPolicy | None) -> None:
        self._policy = policy
        self._failures: dict[tuple[str, int], str] = {}
        self._connections: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=_LONGEST_HEAD)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def failure(self, url: str) -> str | None:
        """Why the URL's host was not reached. The browser only sees a closed connection."""
        try:
            return self._failures.get(origin_of(url)[1:])
        except RefusedAddress as refusal:
            return str(refusal)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(_Stream(reader, writer)))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, browser: _Stream) -> None:
        with contextlib.suppress(RefusedAddress, *_BROKEN):
            request, *headers = _split(await browser.reader.readuntil(_END_OF_HEAD))
            method, target, version = request.split(" ")
            is_tunnel = method == "CONNECT"
            url = f"https://{target}" if is_tunnel else target
            site, proxy = await self._reach(url, is_tunnel)
            with contextlib.closing(site.writer):
                if proxy:
                    headers += _authorisation(proxy)
                    site.writer.write(
                        _join(request, headers if is_tunnel else _single_use(headers))
                    )
                elif is_tunnel:
                    browser.writer.write(_join("HTTP/1.1 200 OK", []))
                else:
                    path = "/" + target.split("/", 3)[-1]
                    site.writer.write(_join(f"{method} {path} {version}", _single_use(headers)))
                await _relay(browser, site, is_tunnel)

    async def _reach(self, url: str, is_tunnel: bool) -> tuple[_Stream, SplitResult | None]:
        _, host, port = origin_of(url)
        peer = host
        try:
            proxy = _proxy_for(url)
            addresses = await self._check(url, is_tunnel, proxied=proxy is not None)
            if proxy is None:
                return await _connect(addresses or (host,), port), None
            peer = "the proxy"
            scheme, proxy_host, proxy_port = origin_of(proxy.geturl())
            return await _connect((proxy_host,), proxy_port, tls=scheme == "https"), proxy
        except RefusedAddress as refusal:
            self._failures[host, port] = str(refusal)
            raise
        except OSError as error:
            cause = "name not found" if isinstance(error, socket.gaierror) else type(error).__name__
            self._failures[host, port] = f"could not connect to {peer} ({cause})"
            raise

    async def _check(self, url: str, is_tunnel: bool, *, proxied: bool) -> tuple[str, ...]:
        if self._policy is None:
            raise RefusedAddress("the browser makes no requests of its own")
        try:
            return await self._policy.check(url)
        except RefusedAddress:
            if not is_tunnel:
                raise
            # ws:// is tunnelled too, and belongs to the http origin, which may be trusted.
            return await self._policy.check(url.replace("https", "http", 1))
        except socket.gaierror:
            if not proxied:
                raise
            return ()  # on some networks only the proxy can resolve outside names


def _proxy_for(url: str) -> SplitResult | None:
    parts = urlsplit(url)
    if not (chosen := choose_proxy(parts.scheme, parts.netloc)):
        return None
    proxy = urlsplit(chosen)
    if proxy.scheme not in ("http", "https"):
        raise RefusedAddress(f"the browser needs an http or https proxy, not {proxy.scheme}")
    return proxy


def _authorisation(proxy: SplitResult) -> list[str]:
    if proxy.username is None:
        return []
    pair = unquote(f"{proxy.username}:{proxy.password or ''}")
    return [f"Proxy-Authorization: Basic {base64.b64encode(pair.encode()).decode()}"]


async def _connect(addresses: tuple[str, ...], port: int, *, tls: bool = False) -> _Stream:
    for address in addresses[:-1]:
        with contextlib.suppress(OSError):
            return await asyncio.wait_for(_connect((address,), port, tls=tls), _SECONDS_PER_ADDRESS)
    ends = await asyncio.open_connection(addresses[-1], port, ssl=tls or None, limit=_LONGEST_HEAD)
    return _Stream(*ends)


async def _relay(browser: _Stream, site: _Stream, is_tunnel: bool) -> None:
    directions = [
        asyncio.create_task(_copy(browser.reader, site.writer)),
        asyncio.create_task((_copy if is_tunnel else _copy_response)(site.reader, browser.writer)),
    ]
    try:
        await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for direction in directions:
            direction.cancel()
        await asyncio.gather(*directions, return_exceptions=True)


async def _copy_response(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while True:
        status, *headers = _split(await source.readuntil(_END_OF_HEAD))
        sink.write(_join(status, _single_use(headers)))
        if not status.partition(" ")[2].startswith("1"):  # a 1xx precedes the real response
            return await _copy(source, sink)


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while chunk := await source.read(1 << 16):
        sink.write(chunk)
        await sink.drain()


def _single_use(headers: list[str]) -> list[str]:
    """The browser would reuse a kept connection for another host, which needs its own check."""
    hop = ("connection:", "proxy-connection:", "keep-alive:")
    return [*(line for line in headers if not line.lower().startswith(hop)), "Connection: close"]


def _split(head: bytes) -> list[str]:
    return head.removesuffix(_END_OF_HEAD).decode("latin-1").split("\r\n")


def _join(first_line: str, headers: list[str]) -> bytes:
    return "\r\n".join([first_line, *headers]).encode("latin-1") + _END_OF_HEAD

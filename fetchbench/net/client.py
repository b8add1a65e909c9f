"""One HTTP request, timed. No redirect is followed, no cookie is kept and nothing is retried."""

import asyncio
import time
from base64 import b64encode
from collections.abc import AsyncIterable
from functools import lru_cache
from typing import cast
from urllib.request import getproxies

import httpcore
import httpx
from msgspec import Struct

from fetchbench.net.addresses import DEFAULT_PORTS
from fetchbench.net.bodies import ACCEPTED_ENCODINGS, Malformed, TooLarge, over_the_cap, read_body
from fetchbench.net.connections import Connections, Route
from fetchbench.net.proxies import choose_proxy
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, WireError
from fetchbench.version import __version__

_DEFAULT_HEADERS = {
    "user-agent": f"fetchbench/{__version__}",
    "accept": "*/*",
    "accept-encoding": ACCEPTED_ENCODINGS,
}
_ERRORS: tuple[tuple[tuple[type[Exception], ...], WireError, str], ...] = (
    (
        (httpcore.ConnectError, httpcore.ConnectTimeout, httpcore.ProxyError),
        "connect",
        "no connection",
    ),
    ((httpx.InvalidURL, UnicodeError), "setup", "not a valid URL"),
    ((httpcore.LocalProtocolError,), "setup", "not a valid request"),
    ((Malformed,), "malformed", "malformed reply"),
    (
        (httpcore.NetworkError, httpcore.ProtocolError, httpcore.TimeoutException, OSError),
        "dropped",
        "dropped connection",
    ),
)

_parsed = lru_cache(maxsize=64)(httpx.URL)  # most providers are called at one URL throughout


class Request(Struct, frozen=True):
    method: str
    url: str
    headers: dict[str, str] = {}
    body: bytes | None = None
    step: str = ""


class _Attempt:
    """How far a request has got, so that one which fails is recorded up to that point."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.status: int | None = None
        self.headers: dict[str, str] = {}
        self.body: Blob | None = None
        self.began = time.perf_counter()
        self.sent: float | None = None
        self.ended: float | None = None

    async def trace(self, event: str, _: object) -> None:
        """Latency starts when the request is written: after any queue, DNS, TCP and TLS."""
        if event.endswith("send_request_headers.started"):
            self.sent = time.perf_counter()

    def as_exchange(self, error: WireError | None = None, detail: str = "") -> Exchange:
        request = self.request
        ended = self.ended or time.perf_counter()
        sent = self.sent or ended
        return Exchange(
            method=request.method,
            url=request.url,
            request_headers=request.headers,
            request=None if request.body is None else Blob(request.body),
            status=self.status,
            headers=self.headers,
            body=self.body,
            error=error,
            detail=detail,
            latency_ms=round((ended - sent) * 1000, 1),
            connect_ms=round((sent - self.began) * 1000, 1),
            step=request.step,
        )


class Client:
    def __init__(self) -> None:
        self._connections = Connections()
        self._proxies = getproxies()

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def warm_up(self) -> None:
        """Load what httpcore loads at its first request, before anything is being timed."""
        import anyio

        await anyio.lowlevel.checkpoint()

    def proxy_for(self, url: str) -> str | None:
        if not self._proxies:
            return None
        parts = _parsed(url)
        return choose_proxy(self._proxies, parts.scheme, parts.netloc.decode())

    async def send(
        self, request: Request, *, deadline: float, max_bytes: int, address: str = ""
    ) -> Exchange:
        """`deadline` is on the event loop's clock. `address` pins the host to a checked IP."""
        attempt = _Attempt(request)
        try:
            async with asyncio.timeout_at(deadline):
                await self._make(attempt, address, max_bytes)
        except TimeoutError:
            if attempt.sent is None:
                return attempt.as_exchange("connect", "no connection (timeout)")
            return attempt.as_exchange("timeout", "timeout")
        except TooLarge:
            return attempt.as_exchange("too_large", over_the_cap(max_bytes))
        except Exception as error:
            return attempt.as_exchange(*_classify(error))
        return attempt.as_exchange()

    async def _make(self, attempt: _Attempt, address: str, max_bytes: int) -> None:
        request = attempt.request
        url, proxy = _parsed(request.url), self.proxy_for(request.url)
        if url.scheme not in DEFAULT_PORTS or not url.host:
            raise httpx.InvalidURL("it must begin with http:// or https://")
        host = address.encode() if address and not proxy else url.raw_host
        port = url.port or DEFAULT_PORTS[url.scheme]
        route = Route(url.raw_scheme, host, port, url.raw_host.decode(), proxy)
        outgoing = httpcore.Request(
            request.method,
            httpcore.URL(scheme=route.scheme, host=host, port=url.port, target=url.raw_path),
            headers=_headers_for(request, url),
            content=request.body,
            extensions={"trace": attempt.trace} | ({} if proxy else {"sni_hostname": route.name}),
        )
        connection = await self._connections.take(route)
        try:
            response = await connection.handle_async_request(outgoing)
            attempt.status, attempt.headers = response.status, _header_table(response.headers)
            chunks = cast("AsyncIterable[bytes]", response.stream)
            try:
                attempt.body = Blob(await read_body(chunks, attempt.headers, max_bytes))
                attempt.ended = time.perf_counter()
            finally:
                await response.aclose()
        except BaseException:
            await asyncio.shield(connection.aclose())
            raise
        await self._connections.put_back(route, connection)


def _headers_for(request: Request, url: httpx.URL) -> list[tuple[bytes, bytes]]:
    """Ours, then the request's in their place, and a length that fits the body."""
    ours = {"Host": url.netloc.decode(), **_DEFAULT_HEADERS}
    if url.userinfo:
        ours["authorization"] = _basic_auth(url.username, url.password)
    by_name = {name.lower(): (name, value) for name, value in (ours | request.headers).items()}
    by_name.pop("content-length", None)  # one copied from a sample request would be wrong
    if request.body is not None or request.method in ("POST", "PUT", "PATCH"):
        by_name["content-length"] = ("Content-Length", str(len(request.body or b"")))
    return [(name.encode(), value.encode()) for name, value in by_name.values()]


def _basic_auth(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def _header_table(headers: list[tuple[bytes, bytes]]) -> dict[str, str]:
    table: dict[str, str] = {}
    for raw_name, raw_value in headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("utf-8", "replace")
        joiner = "\n" if name == "set-cookie" else ", "
        table[name] = f"{table[name]}{joiner}{value}" if name in table else value
    return table


def _classify(error: Exception) -> tuple[WireError, str]:
    for kinds, wire_error, words in _ERRORS:
        if isinstance(error, kinds):
            # httpcore quotes a header that it refuses, and the header may be a key.
            cause = "check its headers" if httpcore.LocalProtocolError in kinds else str(error)
            return wire_error, f"{words} ({cause or type(error).__name__})"
    raise error

"""One HTTP request, timed. No redirect is followed, no cookie is kept and nothing is retried."""

import asyncio
import os
import ssl
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncIterable
from functools import cached_property
from typing import cast
from urllib.request import getproxies

import httpx
from msgspec import Struct

from fetchbench.errors import InputError
from fetchbench.net.bodies import ACCEPTED_ENCODINGS, Malformed, TooLarge, over_the_cap, read_body
from fetchbench.net.proxies import choose_proxy
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, WireError
from fetchbench.version import __version__

_DEFAULT_HEADERS = {
    "user-agent": f"fetchbench/{__version__}",
    "accept": "*/*",
    "accept-encoding": ACCEPTED_ENCODINGS,
}
# Many servers close an idle connection at 5 s. Sending just then would look like their fault.
_ONE_CONNECTION = httpx.Limits(max_connections=1, keepalive_expiry=3)
_MOST_IDLE_POOLS = 96  # well under macOS's default of 256 open files
_ERRORS: tuple[tuple[type[Exception] | tuple[type[Exception], ...], WireError, str], ...] = (
    ((httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError), "connect", "no connection"),
    ((httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError), "setup", "not a valid URL"),
    (httpx.LocalProtocolError, "setup", "not a valid request"),
    (Malformed, "malformed", "malformed reply"),
    ((httpx.TransportError, OSError), "dropped", "dropped connection"),
)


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
    """Each request gets a pool of one connection: a shared pool costs several times the CPU."""

    def __init__(self) -> None:
        self._idle: dict[tuple[str, ...], list[httpx.AsyncHTTPTransport]] = defaultdict(list)
        self._idle_count = 0
        self._proxies = getproxies()

    async def aclose(self) -> None:
        pools, self._idle = self._idle, defaultdict(list)
        for transport in (transport for idle in pools.values() for transport in idle):
            await transport.aclose()

    async def warm_up(self) -> None:
        """Load what httpx loads at its first request, before anything is being timed."""
        import anyio

        await anyio.lowlevel.checkpoint()
        await httpx.AsyncHTTPTransport(verify=self._no_tls).aclose()

    def proxy_for(self, url: str) -> str | None:
        if not self._proxies:
            return None
        parts = httpx.URL(url)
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
        url, proxy = httpx.URL(request.url), self.proxy_for(request.url)
        named = {name.lower() for name in request.headers}
        headers = {n: v for n, v in _DEFAULT_HEADERS.items() if n not in named} | request.headers
        extensions: dict[str, object] = {"trace": attempt.trace}
        if url.userinfo and "authorization" not in named:
            headers["authorization"] = _basic_auth(url.username, url.password)
        pool = (url.scheme, url.netloc.decode(), address)
        if address and not proxy:
            headers["host"], extensions["sni_hostname"] = pool[1], url.raw_host.decode()
            url = url.copy_with(host=address)
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        # A length copied from a sample request would be wrong for this body.
        encoded = [pair for pair in encoded if pair[0].lower() != b"content-length"]
        outgoing = httpx.Request(
            request.method, url, headers=encoded, content=request.body, extensions=extensions
        )
        transport = self._take(pool, proxy)
        try:
            response = await transport.handle_async_request(outgoing)
            attempt.status, attempt.headers = response.status_code, _header_table(response)
            chunks = cast("AsyncIterable[bytes]", response.stream)
            try:
                attempt.body = Blob(await read_body(chunks, attempt.headers, max_bytes))
                attempt.ended = time.perf_counter()
            finally:
                await response.aclose()
        except BaseException:
            await asyncio.shield(transport.aclose())
            raise
        await self._put_back(pool, transport)

    def _take(self, pool: tuple[str, ...], proxy: str | None) -> httpx.AsyncHTTPTransport:
        if idle := self._idle.get(pool):
            self._idle_count -= 1
            return idle.pop()
        tls = self._tls if pool[0] == "https" or proxy else self._no_tls
        try:
            return httpx.AsyncHTTPTransport(verify=tls, limits=_ONE_CONNECTION, proxy=proxy)
        except (ImportError, ValueError, httpx.InvalidURL):
            raise InputError(
                "The proxy named by HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Give an "
                "http:// or https:// URL, or install socksio for a SOCKS proxy."
            ) from None

    async def _put_back(self, pool: tuple[str, ...], transport: httpx.AsyncHTTPTransport) -> None:
        self._idle[pool] = [*self._idle.pop(pool, ()), transport]  # now the most recently used
        self._idle_count += 1
        if self._idle_count > _MOST_IDLE_POOLS:
            stalest = self._idle.pop(next(iter(self._idle)))
            self._idle_count -= len(stalest)
            for old in stalest:
                await old.aclose()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        bundles = filter(os.environ.get, ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"))
        variable = next(bundles, None)
        try:
            if variable:
                return ssl.create_default_context(cafile=os.environ[variable])
            return httpx.create_ssl_context()
        except OSError:
            raise InputError(
                f"{variable} does not name a readable file of certificates. Mend or unset it."
            ) from None

    @cached_property
    def _no_tls(self) -> ssl.SSLContext:
        """Trusts nobody, and spares plain HTTP the loading of certificates."""
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _basic_auth(user: str, password: str) -> str:
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def _header_table(response: httpx.Response) -> dict[str, str]:
    table: dict[str, str] = {}
    for raw_name, raw_value in response.headers.raw:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("utf-8", "replace")
        joiner = "\n" if name == "set-cookie" else ", "
        table[name] = f"{table[name]}{joiner}{value}" if name in table else value
    return table


def _classify(error: Exception) -> tuple[WireError, str]:
    for kinds, wire_error, words in _ERRORS:
        if isinstance(error, kinds):
            # httpx quotes a header that it refuses, and the header may be a key.
            cause = "check its headers" if kinds is httpx.LocalProtocolError else str(error)
            return wire_error, f"{words} ({cause or type(error).__name__})"
    raise error

"""The httpx transport: connections kept for reuse, with the user's proxy and certificates.

httpx's own looks over every connection at every request, which costs four times the CPU with 32
in flight. This one keeps idle connections by where they lead.
"""

import os
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx
from httpcore import AsyncConnectionInterface as Connection

from fetchbench.errors import InputError
from fetchbench.net.streams import Backend

_KEPT_SECONDS = 3  # many servers close at 5, and sending just then would look like their fault
_MOST_IDLE = 64  # well under macOS's default of 256 open files
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class _Destination(NamedTuple):
    """Requests may share a connection only if all of this is the same."""

    scheme: str
    netloc: bytes
    address: str  # the checked IP address to connect to, if any
    proxy: str

    @property
    def is_stamped(self) -> bool:
        """asyncio mishandles TLS within TLS, so httpcore's own backend serves an HTTPS proxy."""
        return not self.proxy.startswith("https")


def choose_proxy(scheme: str, netloc: str) -> str | None:
    """The URL of the proxy for this origin, if any."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def _note_opened(opened: list[httpcore.AsyncNetworkStream], event: str, info: Any) -> None:
    if event.endswith(".connect_tcp.complete"):
        opened.append(info["return_value"])


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: Any, release: Callable[[], Awaitable[None]]) -> None:
        self._stream, self._release = stream, release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)  # type: ignore[no-any-return]

    async def aclose(self) -> None:
        await self._stream.aclose()
        await self._release()


class Connections(httpx.AsyncBaseTransport):
    """Of a request's extensions, `address` pins its host to an IP, and `on_sent` is told when."""

    def __init__(self) -> None:
        self._idle: list[tuple[_Destination, Connection]] = []  # least recently used first
        self._backend, self._proxy_for = Backend(), lru_cache(maxsize=256)(choose_proxy)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        proxy = self._proxy_for(url.scheme, url.netloc.decode()) or ""
        to = _Destination(url.scheme, url.netloc, request.extensions["address"], proxy)
        outgoing = httpcore.Request(
            request.method,
            httpcore.URL(
                scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
            ),
            headers=request.headers.raw,
            content=self._content_of(request, to),
        )
        opened: list[httpcore.AsyncNetworkStream] = []
        if not (connection := await self._take(to)):
            connection = await self._open(to, outgoing.url.origin)
            if to.proxy:  # httpcore leaves its socket open if a SOCKS or TLS handshake is cut short
                outgoing.extensions = {"trace": partial(_note_opened, opened)}
        try:
            reply = await connection.handle_async_request(outgoing)
        except BaseException:
            await connection.aclose()
            for stream in opened:
                await stream.aclose()
            raise
        body = _Body(reply.stream, partial(self._put_back, to, connection))
        return httpx.Response(
            reply.status, headers=reply.headers, stream=body, extensions=reply.extensions
        )

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop()[1].aclose()

    async def _content_of(self, request: httpx.Request, to: _Destination) -> AsyncIterator[bytes]:
        """httpcore asks for it as soon as it has written the request's own headers."""
        request.extensions["on_sent"](
            self._backend.last_write if to.is_stamped else time.perf_counter()
        )
        if content := request.read():
            yield content

    async def _take(self, to: _Destination) -> Connection | None:
        while latest := next((each for each in reversed(self._idle) if each[0] == to), None):
            self._idle.remove(latest)
            if not (connection := latest[1]).has_expired():
                return connection
            await connection.aclose()
        return None

    async def _put_back(self, to: _Destination, connection: Connection) -> None:
        if connection.is_available():
            self._idle.append((to, connection))
        if len(self._idle) > _MOST_IDLE:
            await self._idle.pop(0)[1].aclose()

    async def _open(self, to: _Destination, origin: httpcore.Origin) -> Connection:
        tls = self._tls if to.scheme == "https" else None
        if to.proxy:
            return httpcore.AsyncConnectionPool(
                tls,
                self._through(to.proxy),
                keepalive_expiry=_KEPT_SECONDS,
                network_backend=self._backend if to.is_stamped else None,
            ).create_connection(origin)
        host = origin.host.decode()
        stream = await self._backend.connect_tcp(to.address or host, origin.port)
        if tls:  # at a pinned address too, the certificate must bear the name
            await stream.start_tls(tls, host)
        return httpcore.AsyncHTTP11Connection(origin, stream, _KEPT_SECONDS)

    def _through(self, written: str) -> httpcore.Proxy:
        try:
            proxy = httpx.Proxy(written)
            if proxy.url.scheme.startswith("socks") and not find_spec("socksio"):
                raise ValueError
        except (ValueError, httpx.InvalidURL):
            raise InputError(
                "The proxy named by HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Give an "
                "http:// or https:// URL, or install socksio for a SOCKS proxy."
            ) from None
        tls = self._tls if proxy.url.scheme == "https" else None
        return httpcore.Proxy(str(proxy.url), proxy.raw_auth, ssl_context=tls)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        variable = next(filter(os.environ.get, _CA_VARIABLES), None)
        try:
            tls = ssl.create_default_context(cafile=os.environ[variable]) if variable else None
        except OSError:
            raise InputError(
                f"{variable} does not name a readable file of certificates. Mend or unset it."
            ) from None
        tls = tls or httpx.create_ssl_context()
        tls.set_alpn_protocols(["http/1.1"])
        return tls

"""Connections kept for reuse, each serving one request at a time.

They come straight from httpcore, the engine under httpx. Its own pool looks over every connection
at every request, and even with a single one takes a third of a request's CPU.
"""

import os
import ssl
from functools import cached_property
from importlib.util import find_spec
from typing import NamedTuple

import httpcore
import httpx

from fetchbench.errors import InputError

Connection = httpcore.AsyncConnectionInterface

# Many servers close an idle connection at 5 s. Sending just then would look like their fault.
_IDLE_SECONDS = 3
_MOST_IDLE = 96  # well under macOS's default of 256 open files
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class Route(NamedTuple):
    """Requests may share a connection only if all of this is the same."""

    scheme: bytes
    host: bytes  # a name, or the checked address that stands for it
    port: int
    name: str  # which the certificate must bear
    proxy: str | None


class Connections:
    def __init__(self) -> None:
        self._idle: dict[Route, list[Connection]] = {}  # the least recently used route first
        self._idle_count = 0

    async def take(self, route: Route) -> Connection:
        while idle := self._idle.get(route):
            self._idle_count -= 1
            connection = idle.pop()
            if connection.is_idle() and not connection.has_expired():
                return connection
            await connection.aclose()
        # Plain HTTP is spared the loading of certificates.
        tls = self._tls if route.scheme == b"https" else None
        maker = httpcore.AsyncConnectionPool(
            ssl_context=tls, proxy=self._proxy(route.proxy), keepalive_expiry=_IDLE_SECONDS
        )
        return maker.create_connection(httpcore.Origin(route.scheme, route.host, route.port))

    async def put_back(self, route: Route, connection: Connection) -> None:
        self._idle[route] = [*self._idle.pop(route, ()), connection]
        self._idle_count += 1
        if self._idle_count > _MOST_IDLE:
            await self._close(next(iter(self._idle)))

    async def aclose(self) -> None:
        while self._idle:
            await self._close(next(iter(self._idle)))

    async def _close(self, route: Route) -> None:
        connections = self._idle.pop(route)
        self._idle_count -= len(connections)
        for connection in connections:
            await connection.aclose()

    def _proxy(self, url: str | None) -> httpcore.Proxy | None:
        if url is None:
            return None
        try:
            proxy = httpx.Proxy(url)
        except (ValueError, httpx.InvalidURL):
            proxy = None
        if proxy is None or (proxy.url.scheme.startswith("socks") and not find_spec("socksio")):
            raise InputError(
                "The proxy named by HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Give an "
                "http:// or https:// URL, or install socksio for a SOCKS proxy."
            )
        tls = self._tls if proxy.url.scheme == "https" else None
        return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth, ssl_context=tls)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        variable = next(filter(os.environ.get, _CA_VARIABLES), None)
        try:
            if variable:
                return ssl.create_default_context(cafile=os.environ[variable])
            return httpx.create_ssl_context()
        except OSError:
            raise InputError(
                f"{variable} does not name a readable file of certificates. Mend or unset it."
            ) from None

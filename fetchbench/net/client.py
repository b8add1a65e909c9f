"""Sends one HTTP request, under a deadline and a size cap. It follows no redirect."""

import asyncio
import logging
import time
from contextlib import aclosing
from contextvars import ContextVar
from functools import lru_cache

import httpcore
import httpx
from httpx import Cookies
from msgspec import Struct

from fetchbench.net.addresses import DEFAULT_PORTS, host_and_port
from fetchbench.net.bodies import (
    ACCEPTED_ENCODINGS,
    Malformed,
    NotText,
    TooLarge,
    over_the_cap,
    read_body,
)
from fetchbench.net.connections import Connections
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, WireError
from fetchbench.version import __version__

_DEFAULT_HEADERS = {
    "user-agent": f"fetchbench/{__version__}",
    "accept": "*/*",
    "accept-encoding": ACCEPTED_ENCODINGS,
}
_ERRORS: tuple[tuple[tuple[type[Exception], ...], WireError, str], ...] = (
    ((httpcore.ConnectError, httpcore.ProxyError), "connect", "no connection"),
    ((httpx.InvalidURL, UnicodeError), "setup", "not a valid URL"),
    ((httpcore.LocalProtocolError,), "setup", "not a valid request"),
    ((Malformed,), "malformed", "malformed reply"),
    ((httpcore.NetworkError, httpcore.ProtocolError, OSError), "dropped", "dropped connection"),
)

_parsed = lru_cache(maxsize=64)(httpx.URL)  # most providers are called at one URL throughout

# httpx logs each URL, and ours may hold a key. httpcore logs a SOCKS proxy's password.
# A program's own requests are logged as before.
_sending = ContextVar("sending", default=False)
for _logger in ("httpx", "httpcore.socks"):
    logging.getLogger(_logger).addFilter(lambda _: not _sending.get())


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
        self.began = time.perf_counter()
        self.sent: float | None = None
        self.ended: float | None = None

    def start_clock(self, sent: float) -> None:
        """Once the request is written: after any queue, DNS, TCP, TLS and a proxy's tunnel."""
        self.sent = sent

    def as_exchange(
        self, error: WireError | None = None, detail: str = "", body: bytes | None = None
    ) -> Exchange:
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
            body=None if body is None else Blob(body),
            error=error,
            detail=detail,
            latency_ms=round(max(ended - sent, 0) * 1000, 1),
            connect_ms=round((sent - self.began) * 1000, 1),
            step=request.step,
        )


async def _take_head(response: httpx.Response) -> None:
    attempt: _Attempt = response.request.extensions["attempt"]
    attempt.status, attempt.headers = response.status_code, dict(response.headers.items())
    response.headers.pop("location", None)  # or httpx raises on one that it cannot parse


class _NoCookies(Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        pass


class _SharedClient(httpx.AsyncClient):
    """It serves unrelated requests, so any cookies are kept by whoever sends them."""

    cookies = _NoCookies()  # type: ignore[override]


class Client:
    def __init__(self) -> None:
        self._http = _SharedClient(
            transport=Connections(), timeout=None, event_hooks={"response": [_take_head]}
        )
        # For each host: when its latest request began, and whether a reply came.
        self.contacts: dict[str, tuple[float, bool]] = {}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def warm_up(self) -> None:
        """Load what httpx loads at its first request, before anything is being timed."""
        import anyio

        await anyio.lowlevel.checkpoint()

    async def send(
        self,
        request: Request,
        *,
        deadline: float,
        max_bytes: int,
        address: str = "",
        cookies: Cookies | None = None,
        text_only: bool = False,
    ) -> Exchange:
        """`deadline` is on the event loop's clock. `address` pins the host to a checked IP."""
        attempt, token = _Attempt(request), _sending.set(True)
        began = time.monotonic()
        try:
            async with asyncio.timeout_at(deadline):
                body = await self._make(attempt, address, cookies, max_bytes, text_only)
        except TimeoutError:
            if attempt.sent is None:
                return attempt.as_exchange("connect", "no connection (timeout)")
            return attempt.as_exchange("timeout", "timeout")
        except TooLarge:
            return attempt.as_exchange("too_large", over_the_cap(max_bytes))
        except NotText:
            return attempt.as_exchange("not_text", "the page has no text")
        except Exception as error:
            return attempt.as_exchange(*_classify(error, was_sent=attempt.sent is not None))
        finally:
            _sending.reset(token)
            self.note_contact(request.url, began, answered=attempt.status is not None)
        return attempt.as_exchange(body=body)

    def note_contact(self, url: str, began: float, *, answered: bool) -> None:
        self.contacts[host_and_port(url)] = began, answered

    async def _make(
        self,
        attempt: _Attempt,
        address: str,
        cookies: Cookies | None,
        cap: int,
        text_only: bool,
    ) -> bytes:
        request = attempt.request
        url = _parsed(request.url)
        if url.scheme not in DEFAULT_PORTS or not url.host:
            raise httpx.InvalidURL("it must begin with http:// or https://")
        if (url.port or 0) >= 2**16:
            raise httpx.InvalidURL("there is no such port")
        headers = _headers_of(request, url)
        outgoing = httpx.Request(
            request.method,
            url,
            headers=list(headers.values()),
            stream=httpx.ByteStream(request.body or b""),
            cookies=cookies,
            extensions={"on_sent": attempt.start_clock, "attempt": attempt, "address": address},
        )
        # With no header of its own, httpx makes one of a login in the URL.
        auth = httpx.Auth() if "authorization" in headers else None
        async with aclosing(await self._http.send(outgoing, auth=auth, stream=True)) as response:
            if cookies is not None and "set-cookie" in attempt.headers:
                cookies.extract_cookies(response)
            body = await read_body(response.aiter_raw(), attempt.headers, cap, text_only=text_only)
        del response.stream  # which refers back to it, and would keep all this until a collection
        attempt.ended = getattr(response.extensions["network_stream"], "arrived", None)
        return body


def _headers_of(request: Request, url: httpx.URL) -> dict[str, tuple[bytes, bytes]]:
    """By their names in lower case, so that the request's own replace the defaults."""
    # httpx would add Host and Content-Length for `content=`, at 40 to 80 µs more a request.
    given = {"Host": url.netloc.decode(), **_DEFAULT_HEADERS, **request.headers}
    headers = {name.lower(): (name.encode(), value.encode()) for name, value in given.items()}
    for framing in ("content-length", "transfer-encoding"):  # a sample request's would be wrong
        headers.pop(framing, None)
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = b"Content-Length", b"%d" % len(request.body or b"")
    return headers


def _classify(error: Exception, *, was_sent: bool) -> tuple[WireError, str]:
    for kinds, wire_error, words in _ERRORS:
        if isinstance(error, kinds):
            if wire_error == "dropped" and not was_sent:  # in a TLS handshake, or by a proxy
                wire_error, words = "connect", "no connection"
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            if isinstance(error, httpcore.LocalProtocolError):  # it quotes a header, perhaps a key
                cause = "check its headers"
            return wire_error, f"{words} ({cause})"
    if type(error).__module__.startswith("socksio"):  # which is installed only where it is used
        return "connect", "no connection (the proxy does not speak SOCKS)"
    raise error

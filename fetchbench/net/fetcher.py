"""Fetches a page by plain HTTP, checking each redirect against mirrors and private addresses."""

import asyncio
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from urllib.parse import urljoin, urlsplit

from httpx import Cookies
from msgspec.structs import replace

from fetchbench.net.addresses import (
    AddressPolicy,
    Mirrors,
    RefusedAddress,
    host_and_port,
    is_redirect,
)
from fetchbench.net.client import Client, Request
from fetchbench.net.connections import choose_proxy
from fetchbench.store.records import Exchange, WireError
from fetchbench.workspace.settings import RunSettings

_MOST_REDIRECTS = 10
_HEADERS = {
    "accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.8",
    "accept-language": "en",
}


class PageFetcher:
    def __init__(
        self,
        client: Client,
        settings: RunSettings,
        policy: AddressPolicy,
        mirrors: Mirrors,
        with_login: Callable[[str], str],
    ) -> None:
        self._client, self._settings = client, settings
        self._policy, self._mirrors, self._with_login = policy, mirrors, with_login
        self._hosts: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(settings.per_host)
        )

    def turn_of(self, url: str) -> asyncio.Semaphore:
        """Hold this while reading the URL, by any means."""
        return self._hosts[host_and_port(url)]

    async def fetch(
        self, url: str, deadline: float, headers: Mapping[str, str] = {}, *, text_only: bool = False
    ) -> list[Exchange]:
        """Every hop, ending with the page or with why there is none. `headers` stay on one site."""
        hops: list[Exchange] = []
        cookies = Cookies()  # some sites redirect for ever until their cookie comes back
        site = urlsplit(self._mirrors.real(url))[:2] if headers else None
        for _ in range(_MOST_REDIRECTS + 1):
            url = self._mirrors.real(url)
            own = headers if site and urlsplit(url)[:2] == site else {}
            request = Request("GET", url, {**_HEADERS, **own})
            hops.append(hop := await self._hop(request, deadline, cookies, text_only))
            if hop.error or not is_redirect(hop.status, hop.headers):
                return hops
            try:
                url = urljoin(url, hop.headers["location"])
            except ValueError:
                return [*hops, _unsent(url, "malformed", "redirected to an invalid URL")]
        return [*hops, _unsent(url, "malformed", f"more than {_MOST_REDIRECTS} redirects")]

    async def knock(self, url: str, deadline: float) -> None:
        """Ask for a page's headers alone, so that the client knows whether its host answers."""
        began = time.monotonic()
        hop = await self._hop(Request("HEAD", url), deadline, Cookies(), text_only=False)
        self._client.note_contact(url, began, answered=hop.status is not None)

    async def _hop(
        self, request: Request, deadline: float, cookies: Cookies, text_only: bool
    ) -> Exchange:
        url = request.url.partition("#")[0]
        try:
            async with asyncio.timeout_at(deadline):
                addresses = await self._policy.check(url)
        except RefusedAddress as refusal:
            return _unsent(url, "refused", str(refusal))
        except TimeoutError:
            return _unsent(url, "connect", "no connection (timeout)")
        except socket.gaierror:
            if not choose_proxy(*urlsplit(url)[:2]):  # behind one, only it may know outside names
                return _unsent(url, "connect", "no connection (the host name does not resolve)")
            addresses = ()
        request = replace(request, url=self._with_login(url))
        # IPv4 first: where IPv6 is broken, it hangs and does not refuse.
        for address in sorted(addresses, key=lambda address: ":" in address)[:3] or [""]:
            hop = await self._client.send(
                request,
                deadline=deadline,
                max_bytes=self._settings.max_page_bytes,
                address=address,
                cookies=cookies,
                text_only=text_only,
            )
            if hop.error == "setup":  # the URL is the page's own, and no fault of our set-up
                return _unsent(url, "refused", hop.detail)
            if hop.error != "connect":
                break
        return replace(hop, url=url)


def _unsent(url: str, error: WireError, detail: str) -> Exchange:
    return Exchange(method="GET", url=url, error=error, detail=detail)

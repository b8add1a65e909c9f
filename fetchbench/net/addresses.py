"""Where a URL leads: to a mirror if it has one, and never to a private address unasked."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable, Mapping
from functools import lru_cache
from urllib.parse import urlsplit

Origin = tuple[str, str, int]

DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class RefusedAddress(Exception):
    """The URL is not http(s), or leads to a private address."""


@lru_cache(maxsize=256)  # one request asks several times
def origin_of(url: str) -> Origin:
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError as error:
        raise RefusedAddress(f"not a valid URL ({error})") from None
    if parts.scheme not in DEFAULT_PORTS or not host:
        raise RefusedAddress("only http and https URLs are read")
    return parts.scheme, host, port or DEFAULT_PORTS[parts.scheme]


def host_and_port(url: str) -> str:
    """Without a usual port, and empty if the URL cannot be read."""
    try:
        _, host, port = origin_of(url)
    except RefusedAddress:
        return ""
    return host if port in DEFAULT_PORTS.values() else f"{host}:{port}"


def is_redirect(status: int | None, headers: Mapping[str, str]) -> bool:
    return status in (301, 302, 303, 307, 308) and "location" in headers


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        # Each of these forms carries an IPv4 address, which is where the packets end up.
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


class Mirrors:
    def __init__(self, by_prefix: Mapping[str, str]) -> None:
        self._pairs = sorted(by_prefix.items(), key=lambda pair: -len(pair[0]))

    def real(self, url: str) -> str:
        """Where the URL is read from. The longest prefix wins."""
        swaps = (to + url[len(prefix) :] for prefix, to in self._pairs if url.startswith(prefix))
        return next(swaps, url)

    def named(self, url: str) -> str:
        """The URL that a mirror's stands for."""
        swaps = (prefix + url[len(to) :] for prefix, to in self._pairs if url.startswith(to))
        return next(swaps, url)


class AddressPolicy:
    """Allows public addresses, and any origin that the user wrote down."""

    def __init__(self, trusted_urls: Iterable[str] = (), *, allow_private: bool = False) -> None:
        self._allow_private = allow_private
        self._trusted: set[Origin] = set()
        for url in trusted_urls:
            try:
                self._trusted.add(origin_of(url))
            except RefusedAddress:
                continue  # refused again, with its reason, when it is read

    async def check(self, url: str) -> tuple[str, ...]:
        """Give the checked addresses to connect to, or none if the origin needs no check.

        Connect to these and not to the name, which could resolve differently a moment later.
        Raises RefusedAddress, or socket.gaierror if the name does not resolve.
        """
        origin = origin_of(url)
        if self._allow_private or origin in self._trusted:
            return ()
        _, host, port = origin
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )
        except UnicodeError:
            raise RefusedAddress("not a valid host name") from None
        addresses = tuple(dict.fromkeys(str(entry[4][0]) for entry in found))
        if not all(map(is_public, addresses)):
            raise RefusedAddress(
                f"{host} is a private address; set allow_private = true under [run] to read it"
            )
        return addresses

"""The user's own proxy, which plain requests and the browser both go through."""

from collections.abc import Mapping
from urllib.request import proxy_bypass


def choose_proxy(proxies: Mapping[str, str], scheme: str, netloc: str) -> str | None:
    """The URL of the proxy for this origin, if any. `proxies` is what `getproxies` gives."""
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"

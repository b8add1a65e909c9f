"""What a web URL is, and when two name the same page."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_LOGIN = re.compile(r"^(\w+://)([^/?#\s]*)@")
_REF = re.compile(r"[?&]ref=([^&#]*)")
_TRACKING = re.compile(
    r"utm_\w+|mc_[ce]id|_ga|_gl|_hs(enc|mi)|ref|ref_src|igshid|mkt_tok|srsltid"
    r"|(g|d|fb|ms|y|tt|tw)clid|msclkid|[gw]braid",
    re.IGNORECASE,
)


def is_web_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        parts.port  # noqa: B018 (raises on a port that is not a number)
    except ValueError:
        return False
    several = re.search(r"[\x00-\x1f]|\shttps?://", text)
    host = parts.hostname or " "
    return parts.scheme in ("http", "https") and " " not in host and not several


def without_fragment(url: str) -> str:
    """What is fetched. A fragment that begins with / or ! is a route in an app, and stays."""
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else page


def login_of(url: str) -> str:
    """Its `user:password`, or ""."""
    return found[2] if (found := _LOGIN.match(url)) else ""


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url)


def host_of(url: str) -> str:
    """In lower case, without `www.` or a port."""
    return re.split(r"[/?:]", comparable(url), maxsplit=1)[0]


def is_on_domain(url: str, domains: Iterable[str]) -> bool:
    """Subdomains are included."""
    return any(f".{host_of(url)}".endswith(f".{host_of(domain)}") for domain in domains)


def same_page(one: str, other: str) -> bool:
    """`ref` mostly says who sent the visitor. But two that differ may be two branches of a file."""
    page = comparable(one)
    path = page.partition("?")[0].partition("#")[0].partition("/")[2]
    if path not in unquote(other) or page != comparable(other):  # the first spares most a parse
        return False
    return len({found[1] for url in (one, other) if (found := _REF.search(url))}) < 2


@lru_cache(maxsize=8192)  # providers and rollouts return the same URLs
def comparable(url: str) -> str:
    """The URL without its scheme, `www.`, anchor, trailing slash and tracking parameters."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    host = (parts.hostname or "").removeprefix("www.").rstrip(".")
    page = f"{host}{port}{unquote(parts.path).rstrip('/')}"
    if parts.query:
        pairs = parse_qsl(parts.query, keep_blank_values=True)
        kept = sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0]))
        page += f"?{urlencode(kept)}" if kept else ""
    return page + without_fragment(f"#{parts.fragment}").rstrip("#!/")

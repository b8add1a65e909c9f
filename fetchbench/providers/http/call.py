"""Building and sending the request that a provider's settings describe."""

import re
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import replace

from fetchbench.net.client import Request
from fetchbench.providers.call import (
    Provider,
    Task,
    Values,
    Wire,
    fill,
    fill_text,
    values_of,
)
from fetchbench.providers.http.read import LOOKUP, resolved_by
from fetchbench.providers.http.spec import HttpSpec
from fetchbench.urls import without_fragment

_SCHEME_AND_HOST = re.compile(r"https?://[^/?]*")
_PDF_URL = re.compile(r"[^?#]*\.pdf(?:[?#]|$)", re.IGNORECASE)
_FORM = "application/x-www-form-urlencoded"
# In a path, as in https://reader.example/{url}, these keep their own punctuation.
_KEPT_IN_A_PATH = {"{url}": ":/?&=@%+,;", "{repo}": "/"}


class HttpProvider(Provider[HttpSpec]):
    keeps_deadline = True

    async def call(self, task: Task, wire: Wire) -> None:
        spec, values = self.spec, values_of(task, self.spec.count)
        if spec.for_pdf and _PDF_URL.match(task.url):
            spec = replace(spec, **spec.for_pdf)
        if spec.lookup:
            await _call_in_two_steps(spec, values, wire)
        else:
            await wire.send(build_request(spec, values))


async def _call_in_two_steps(spec: HttpSpec, values: Values, wire: Wire) -> None:
    first = replace(spec, **{"method": None, "params": {}, "body": None} | spec.lookup)
    found = await wire.send(replace(build_request(first, values), step=LOOKUP))
    if resolved := resolved_by(spec, found):
        second = await wire.send(build_request(spec, {**values, "resolved": resolved}))
        if renamed := resolved_by(spec, second):
            await wire.send(build_request(spec, {**values, "resolved": renamed}))


def build_request(spec: HttpSpec, values: Values) -> Request:
    headers = {name: fill_text(text, values, _for_header) for name, text in spec.headers.items()}
    declared = next((v for n, v in headers.items() if n.lower() == "content-type"), None)
    body = None
    if spec.body is not None:
        body = _encode(fill(spec.body, values), declared or "")
        if declared is None:
            headers["content-type"] = "application/json"
    method = (spec.method or ("GET" if body is None else "POST")).upper()
    return Request(method, _url(spec, values), headers, body)


def rebased(url: str, base_url: str | None) -> str:
    """The URL on another scheme and host. A path in `base_url` goes first, but never twice."""
    if not base_url or not (origin := _SCHEME_AND_HOST.match(url)):
        return url
    base, rest = base_url.rstrip("/"), url[origin.end() :]
    prefix = _SCHEME_AND_HOST.sub("", base, count=1)
    return base + (rest.removeprefix(prefix) if f"{rest}/".startswith(f"{prefix}/") else rest)


def _url(spec: HttpSpec, values: Values) -> str:
    path, _, query = rebased(spec.url, spec.base_url).partition("?")
    kept = next((marks for name, marks in _KEPT_IN_A_PATH.items() if name in path), "")
    in_path = {**values, "url": without_fragment(str(values.get("url", "")))}
    path = fill_text(path, in_path, lambda text: quote(text, safe=kept))
    if auth := spec.basic_auth:  # the client makes it a header, which is then never stored
        user = quote(auth.get("key") or auth.get("user", ""), safe="")
        password = quote(auth.get("password", ""), safe="")
        path = path.replace("://", f"://{user}:{password}@", 1)
    query = fill_text(query, values, lambda text: quote(text, safe=""))
    query = "&".join(filter(None, (query, _form(fill(spec.params, values)))))
    return f"{path}?{query}" if query else path


def _encode(body: Any, content_type: str) -> bytes:
    if isinstance(body, dict) and content_type.startswith(_FORM):
        return _form(body).encode()
    if isinstance(body, str) and content_type and "json" not in content_type:
        return body.encode()
    return msgspec.json.encode(body)


def _form(table: dict[str, Any]) -> str:
    """A list repeats its name. Anything but text is written as JSON writes it."""
    pairs = [
        (name, item if isinstance(item, str) else msgspec.json.encode(item).decode().strip('"'))
        for name, value in table.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    return urlencode(pairs, quote_via=quote)


def _for_header(text: str) -> str:
    """A line break in a question must not start a header of its own."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())

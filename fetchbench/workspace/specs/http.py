"""Any HTTP API, described with no code."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from fetchbench.workspace.specs.base import is_web_url
from fetchbench.workspace.specs.mapping import MappedSpec

_HTTP_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")


class HttpSpec(MappedSpec, frozen=True, kw_only=True, tag="http"):
    SENT: ClassVar = ("method", "url", "base_url", "headers", "params", "body")

    method: str | None = None  # POST with a body, and else GET
    url: str
    base_url: str | None = None
    headers: dict[str, str] = {}
    params: dict[str, Any] = {}
    body: Any = None

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        for name, url in (("url", self.url), ("base_url", self.base_url)):
            if url is not None and not (is_web_url(url) or url.startswith("${")):
                yield f'"{name}" must begin with http:// or https://.'
        if self.method and "${" not in self.method and not self.method.isalpha():
            yield '"method" must be an HTTP method, such as "GET" or "POST".'
        for name in self.headers:
            if not _HTTP_TOKEN.fullmatch(name):
                yield f'"{name}" cannot be the name of a header. Use letters, digits and hyphens.'

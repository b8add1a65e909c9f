"""Reads a URL ourselves, by HTTP or in the browser: sources, result pages and truth alike."""

import asyncio
import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Self

from msgspec.structs import replace

from fetchbench.model import Reading, Unreadable
from fetchbench.net.addresses import AddressPolicy, Mirrors, host_and_port
from fetchbench.net.browser import (
    INSTALL_HINT,
    Browser,
    BrowserUnavailable,
    Rendering,
    find_browser,
)
from fetchbench.net.browser.rendering import Until
from fetchbench.net.client import Client
from fetchbench.net.fetcher import PageFetcher
from fetchbench.net.hosts import OtherHosts
from fetchbench.net.pacing import Heartbeat, Pacer
from fetchbench.net.retries import read_with_retries
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, Outage, Page, WireError
from fetchbench.store.redaction import redacted, redacted_text
from fetchbench.text.pool import ParserPool
from fetchbench.text.worker import Job, Parsed
from fetchbench.workspace import Workspace

_BY_ERROR: dict[str, Unreadable] = {
    "timeout": "timeout",
    "too_large": "too_large",
    "not_text": "no_text",
}
_BY_PROBLEM: dict[str, WireError] = {"timeout": "timeout", "too_large": "too_large"}
_BY_STATUS: dict[int, Unreadable] = {
    **dict.fromkeys((401, 402, 403, 407, 429, 451, 999), "blocked"),
    **dict.fromkeys((404, 410), "gone"),
}
_FINAL_ERRORS = ("refused", "too_large", "not_text")  # the browser is held to the same rules
# Even a weak sign of one of these, or one that is served as a 404, gets a look.
_WORTH_A_BROWSER = ("js_shell", "challenge", "captcha", "block", "consent")
_SCRIPT_OR_FRAME = re.compile(rb"<(?:script|i?frame|object|embed)\b", re.IGNORECASE)
_WAITS_FOR_A_SITE = 2  # after 429s in a row
_MOST_HOSTS_NAMED = 10


class PageReader:
    """Owns the connections, parser processes and browser that one command needs."""

    def __init__(
        self, workspace: Workspace, trusted: Iterable[str] = (), *, headed: bool = False
    ) -> None:
        self.settings, self.secrets = workspace.settings.run, workspace.secrets
        self.root = workspace.root
        self._waits = {page.url: page.wait for page in workspace.pages}
        policy = AddressPolicy(
            [*_written_urls(workspace), *trusted], allow_private=self.settings.allow_private
        )
        self.mirrors = Mirrors(workspace.settings.mirrors)
        self.client, self.parsers = Client(), ParserPool()
        self.fetcher = PageFetcher(
            self.client, self.settings, policy, self.mirrors, self.secrets.with_login
        )
        self.hosts, self.heartbeat = OtherHosts(self.client, self.fetcher), Heartbeat()
        self._pacers: dict[str, Pacer] = defaultdict(lambda: Pacer(patience=_WAITS_FOR_A_SITE))
        self._in_flight = asyncio.Semaphore(self.settings.concurrency)
        path = find_browser(self.settings.browser)
        self.browser = (
            Browser(
                path,
                policy,
                headed=headed,
                mirrors=self.mirrors,
                with_login=self.secrets.with_login,
            )
            if path
            else None
        )

    @property
    def why_no_browser(self) -> str:
        if self.settings.browser:
            return f"no browser was found: {INSTALL_HINT}"
        return "the browser is turned off: remove `browser = false` from [run]"

    async def __aenter__(self) -> Self:
        self.heartbeat.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.heartbeat.stop()
        async with contextlib.AsyncExitStack() as stack:  # each is closed, whatever the others do
            if self.browser:
                await stack.enter_async_context(self.browser)
            stack.push_async_callback(self.parsers.aclose)
            stack.push_async_callback(self.client.aclose)

    async def read(self, url: str) -> Page:
        """With a plain request, and then with the browser if that fails."""
        page = await self.fetch(url)
        if not _needs_browser(page):
            return page
        try:
            rendered = await self.render(url)
        except BrowserUnavailable as error:
            return _for_want_of_a_browser(page, str(error))
        best = rendered if _rank(rendered.summary) > _rank(page.summary) else page
        return replace(best, exchanges=(*page.exchanges, *rendered.exchanges))

    def may_hide_text(self, page: Page) -> bool:
        """Whether a browser could find more, on a page that seems whole without one."""
        last = page.exchanges[-1]
        is_plain_html = last.via == "http" and page.summary.document.format == "html"
        return bool(self.browser and is_plain_html and _SCRIPT_OR_FRAME.search(last.read()))

    async def look_again(self, page: Page) -> Page:
        """The page as the browser sees it, or as it was if the browser will not start."""
        try:
            rendered = await self.render(page.url)
        except BrowserUnavailable:
            return page
        return replace(rendered, exchanges=(*page.exchanges, *rendered.exchanges))

    async def fetch(self, url: str, headers: Mapping[str, str] = {}) -> Page:
        """With plain requests alone."""
        real = self.secrets.restore_origin(url)

        async def attempt() -> list[Exchange]:
            async with self._in_flight:
                deadline = asyncio.get_running_loop().time() + self.settings.page_timeout
                pauses = self.heartbeat.pauses()
                hops = await self.fetcher.fetch(real, deadline, headers, text_only=True)
            if hops[-1].error and self.heartbeat.pauses() > pauses:
                hops[-1] = replace(hops[-1], paused=True)
            return hops

        async with self.fetcher.turn_of(url):
            hops = await read_with_retries(attempt, self._pacers[host_and_port(url)])
        if hops[0].status:
            self.hosts.remember(hops[0].url)
        return await self.page_of(url, hops)

    async def outage(self, lost: Iterable[str], provider: str = "") -> Outage:
        """The record that these URLs could not be reached, with whether other hosts can be."""
        urls = [self.secrets.restore_origin(url) for url in lost]
        at, answers = datetime.now(UTC), await self.hosts.ask(besides=urls)

        def safe(hosts: Iterable[str]) -> tuple[str, ...]:
            named = sorted(set(filter(None, hosts)))[:_MOST_HOSTS_NAMED]
            return tuple(redacted_text(host, self.secrets.redact) for host in named)

        return Outage(
            at=at,
            provider=provider,
            hosts=safe(map(host_and_port, urls)),
            reached=safe(host for host in answers if answers[host]),
            unreached=safe(host for host in answers if not answers[host]),
        )

    async def render(
        self,
        url: str,
        *,
        deadline: float | None = None,
        screenshot: bool = False,
        until: Until | None = None,
    ) -> Page:
        """With the browser alone. `Browser.render` explains the options."""
        deadline = deadline or self.settings.page_timeout + self._waits.get(url, 0)
        async with self.fetcher.turn_of(url):
            rendering = await self.visit(url, deadline=deadline, screenshot=screenshot, until=until)
        page = await self.page_of(url, [exchange_of(url, rendering)])
        picture = Blob(rendering.screenshot) if rendering.screenshot else None
        return replace(page, screenshot=picture)

    async def visit(
        self, url: str, *, deadline: float, screenshot: bool = False, until: Until | None = None
    ) -> Rendering:
        if self.browser is None:
            raise BrowserUnavailable(self.why_no_browser)
        return await self.browser.render(
            self.secrets.restore_origin(url),
            deadline=deadline,
            wait=self._waits.get(url, 0),
            screenshot=screenshot,
            max_bytes=self.settings.max_page_bytes,
            until=until,
        )

    async def page_of(self, url: str, hops: Sequence[Exchange]) -> Page:
        """Reduce the last hop, and say whether it is the page."""
        exchanges = tuple(redacted(hop, self.secrets, sent_secrets=False) for hop in hops)
        last, parsed = exchanges[-1], Parsed()
        final_url = self.mirrors.named(last.url)
        if not last.error:
            content_type = last.headers.get("content-type")
            job = Job("page", last.read(), content_type, final_url, last.status, last.headers)
            parsed = await self.parsers.parse_untimed(job)
        problem, detail = _problem(last, parsed)
        summary = Reading(
            url=url,
            final_url=final_url,
            status=last.status,
            via=last.via if last.via in ("browser", "file") else "http",
            document=replace(parsed.document, text=""),
            wall=parsed.wall,
            problem=problem,
            detail=detail,
        )
        text = Blob(redacted_text(parsed.document.text, self.secrets.redact_reply))
        return Page(at=datetime.now(UTC), summary=summary, text=text, exchanges=exchanges)


def exchange_of(url: str, rendering: Rendering) -> Exchange:
    headers, body = rendering.headers, rendering.download
    if body is None:  # the DOM, whatever charset the page came in
        headers = headers | {"content-type": "text/html; charset=utf-8"}
        body = rendering.html.encode("utf-8", "replace")
    return Exchange(
        via="browser",
        url=rendering.final_url or url,
        status=rendering.status,
        headers=headers,
        body=Blob(body),
        error=_BY_PROBLEM.get(rendering.problem, "dropped") if rendering.problem else None,
        detail=rendering.detail,
        latency_ms=round(rendering.latency_ms, 1),
    )


def _written_urls(workspace: Workspace) -> list[str]:
    """The origins that the user wrote down, which are allowed even if private."""
    settings = workspace.settings
    urls = [url for question in workspace.questions for url in (*question.source, *question.also)]
    urls += [*(page.url for page in workspace.pages), *settings.mirrors, *settings.mirrors.values()]
    for spec in settings.providers.values():
        sent = workspace.secrets.expand(spec.sent).values()
        urls += [value for value in sent if isinstance(value, str) and value.startswith("http")]
    return urls


def _problem(last: Exchange, parsed: Parsed) -> tuple[Unreadable | None, str]:
    wall = parsed.wall
    if last.error:
        return _BY_ERROR.get(last.error, "error"), last.detail
    if last.status and not 200 <= last.status < 300:
        sure_block = wall and wall.sure and wall.problem == "blocked"
        problem = _BY_STATUS.get(last.status, "blocked" if sure_block else "error")
        return problem, f"HTTP {last.status}" + (f", {wall}" if wall else "")
    if parsed.failure:
        return "error", parsed.failure
    if wall and (wall.sure or not parsed.document.text.strip()):
        return wall.problem, str(wall)
    return (None, "") if parsed.document.text.strip() else ("no_text", "the page has no text")


def _needs_browser(page: Page) -> bool:
    reading = page.summary
    if page.exchanges[-1].error in _FINAL_ERRORS:
        return False
    if reading.wall and reading.wall.kind in _WORTH_A_BROWSER:
        return True
    is_document = reading.problem == "no_text" and reading.document.format != "html"
    is_empty_file = is_document and bool(page.exchanges[-1].read().strip())
    return bool(reading.problem) and reading.status not in (404, 410) and not is_empty_file


def _for_want_of_a_browser(page: Page, why: str) -> Page:
    """Say so where a browser is all but sure to help."""
    reading = page.summary
    if not (reading.wall and reading.wall.kind in ("js_shell", "challenge")):
        return page
    detail = f"{reading.detail or reading.wall}, and {why}"
    return replace(page, summary=replace(reading, detail=detail))


def _rank(reading: Reading) -> tuple[bool, bool, bool, bool]:
    """A named wall says more than a browser that timed out behind it."""
    readable = reading.problem is None
    is_named = reading.problem not in ("timeout", "error")
    return readable, readable and reading.wall is None, is_named, is_named and reading.via != "http"

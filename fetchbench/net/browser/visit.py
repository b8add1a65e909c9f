"""Loads one URL in a context of its own, and decides when the page has settled."""

import asyncio
import contextlib
import re
from time import monotonic

from msgspec.structs import replace
from playwright.async_api import BrowserContext, CDPSession, Error, Frame, Page

from fetchbench.model import Unreadable
from fetchbench.net.browser.proxy import GuardProxy
from fetchbench.net.browser.rendering import Order, Rendering
from fetchbench.net.browser.snapshot import Snapshot, to_html
from fetchbench.net.browser.traffic import Traffic
from fetchbench.text.walls import recognise_wall

# All in seconds.
_POLL = 0.25
_QUIET = 1.0  # the text must stay the same for this long
_PATIENCE = 6.0  # for a challenge or an empty shell to turn into the page by itself
_RESTLESS = 10.0  # a page that has not settled by then is taken as it is
_PER_FRAME = 1.0
_FOR_SCREENSHOT = 5.0

_TALLEST_SCREENSHOT = 6_000  # pixels
_NOT_TEXT = re.compile(r"<script\b[^<]*</script>|<[^>]*>|\d+")
_SHOWS_NOTHING = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"  # an error status with an empty body


async def visit(context: BrowserContext, guard: GuardProxy, order: Order) -> Rendering:
    page = await context.new_page()
    session = await context.new_cdp_session(page)
    traffic = Traffic(page, session, order)
    await traffic.watch()
    return await _Visit(page, session, traffic, guard, order).run()


def first_line(error: Exception) -> str:
    """Playwright's message, without the name of its own method or its call log."""
    return re.sub(r"^\w+\.\w+: ", "", str(error).strip().partition("\n")[0])


class _Visit:
    def __init__(
        self, page: Page, session: CDPSession, traffic: Traffic, guard: GuardProxy, order: Order
    ) -> None:
        self._page, self._session, self._traffic = page, session, traffic
        self._guard, self._order = guard, order
        self._started = monotonic()
        self._html = ""

    async def run(self) -> Rendering:
        reading = asyncio.create_task(self._read())
        ended = asyncio.create_task(self._traffic.ended.wait())
        try:
            done, _ = await asyncio.wait(
                (reading, ended), timeout=self._order.deadline, return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            reading.cancel()
            ended.cancel()
            await asyncio.gather(reading, ended, return_exceptions=True)
        if self._traffic.ended.is_set():
            return self._without_page()
        if not done:
            return self._outcome("timeout", f"not loaded within {self._order.deadline:g} s")
        reading.result()
        if len(self._html.encode()) > self._order.max_bytes:
            return self._too_large()
        loaded = self._outcome()  # before the screenshot, which is no part of the latency
        screenshot = await self._screenshot() if self._order.screenshot else None
        return replace(loaded, final_url=self._page.url, html=self._html, screenshot=screenshot)

    def _without_page(self) -> Rendering:
        traffic = self._traffic
        if traffic.too_large:
            return self._too_large()
        if traffic.failure and traffic.failure != _SHOWS_NOTHING:
            cause = self._guard.failure(traffic.url or self._order.url) or traffic.failure
            return self._outcome("error", cause)
        return self._outcome(download=traffic.download)

    def _too_large(self) -> Rendering:
        return self._outcome("too_large", f"larger than {self._order.max_bytes:,} bytes")

    def _outcome(
        self, problem: Unreadable | None = None, detail: str = "", download: bytes | None = None
    ) -> Rendering:
        return Rendering(
            status=self._traffic.status,
            headers=self._traffic.headers,
            final_url=self._traffic.url,
            latency_ms=self._elapsed() * 1000,
            problem=problem,
            detail=detail,
            download=download,
        )

    def _elapsed(self) -> float:
        return monotonic() - self._started

    async def _read(self) -> None:
        try:
            await self._page.goto(self._order.url, wait_until="commit", timeout=0)
        except Error:
            # Traffic hears of a download or a network error too, and knows more about it.
            await asyncio.sleep(_QUIET)
            raise
        await self._page.wait_for_load_state("domcontentloaded", timeout=0)
        await self._settle()

    async def _settle(self) -> None:
        order, loaded = self._order, self._elapsed()
        # Stop short of the deadline, so that a page which keeps changing is still read.
        last_look = order.deadline - min(2.0, order.deadline / 4)
        if order.until is None:
            last_look = min(last_look, loaded + order.wait + _RESTLESS)
        state, changed = None, loaded
        while True:
            looked = self._elapsed()
            with contextlib.suppress(Error):  # between two documents there is nothing to capture
                self._html = await self._capture()
            latest = (self._traffic.documents, _NOT_TEXT.sub("", self._html))
            if latest != state or self._traffic.is_busy():
                state, changed = latest, looked
            if self._html and (self._elapsed() >= last_look or len(self._html) > order.max_bytes):
                return
            if looked - changed >= _QUIET + order.wait and self._is_wanted(looked - loaded):
                return
            await asyncio.sleep(_POLL)

    def _is_wanted(self, waited: float) -> bool:
        if self._order.until:
            return self._order.until(self._html)
        wall = recognise_wall(self._html) if waited < _PATIENCE else None
        return wall is None or wall.kind not in ("challenge", "js_shell")

    async def _capture(self) -> str:
        page = await _snapshot(self._session)
        included = {page["strings"][document["documentURL"]] for document in page["documents"]}
        others = [frame for frame in self._page.frames[1:] if frame.url not in included]
        frames = await asyncio.gather(*map(self._separate_frame, others))
        return to_html(page, [frame for frame in frames if frame])

    async def _separate_frame(self, frame: Frame) -> Snapshot | None:
        """A frame from another site. One that hangs, or shares its parent's process, is skipped."""
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_PER_FRAME):
                return await _snapshot(await self._page.context.new_cdp_session(frame))
        return None

    async def _screenshot(self) -> bytes | None:
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_FOR_SCREENSHOT):
                return await self._page.screenshot(
                    type="jpeg",
                    quality=70,
                    full_page=True,
                    clip={"x": 0, "y": 0, "width": 1280, "height": _TALLEST_SCREENSHOT},
                )
        return None


async def _snapshot(session: CDPSession) -> Snapshot:
    snapshot: Snapshot = await session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
    return snapshot

"""One Chromium process: started on first use, shared by all pages, restarted if it dies."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from fetchbench.net.addresses import AddressPolicy, Mirrors, RefusedAddress, origin_of
from fetchbench.net.browser.find import INSTALL_HINT, BrowserUnavailable
from fetchbench.net.browser.proxy import GuardProxy
from fetchbench.net.browser.rendering import Order, Rendering, Until
from fetchbench.version import __version__

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Playwright, ProxySettings

_PAGES_AT_ONCE = 4
# All in seconds.
_TO_START = 60
_TO_CLOSE = 5
_BEYOND_DEADLINE = 15  # to open a context and take a screenshot

_FEATURES_OFF = (
    # Each context has a window, and these give it an address bar that costs more than the page.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "SpareRendererForSitePerProcess",
    # Chromium heeds only the last such list, so this repeats what we need of Playwright's.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    "PreconnectToSearch,Translate,msForceBrowserSignIn",
)
_FLAGS = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--autofill-server-url=about:blank",  # or every form on a page is described to Google
    # The remaining ways around a proxy: QUIC, WebRTC and the browser's own name look-ups.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


class Browser:
    """An async context manager."""

    def __init__(
        self,
        executable: str,
        policy: AddressPolicy,
        *,
        headed: bool = False,
        mirrors: Mirrors | None = None,
        with_login: Callable[[str], str] = str,
    ) -> None:
        self._executable, self._policy, self._headed = executable, policy, headed
        self._mirrors, self._with_login = mirrors or Mirrors({}), with_login
        self._slots = asyncio.Semaphore(1 if headed else _PAGES_AT_ONCE)
        self._starting = asyncio.Lock()
        self._resources = contextlib.AsyncExitStack()
        self._chromium: Chromium | None = None
        self._unavailable: str | None = None
        self._user_agent = ""
        self.version = ""  # known once the browser has started

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._resources.aclose()

    async def render(
        self,
        url: str,
        *,
        deadline: float,
        wait: float = 0,
        screenshot: bool = False,
        max_bytes: int,
        until: Until | None = None,
    ) -> Rendering:
        """Load a page and read it once it has settled. Raises only BrowserUnavailable.

        `deadline` is in seconds from when the page has its turn. `wait` lengthens the time for
        which its text must stay the same. While `until(html)` is false the wait goes on, and
        near the deadline the page is given as it stands.
        """
        source = self._mirrors.real(url)
        try:
            origin_of(source)
        except RefusedAddress as refusal:
            return Rendering(final_url=url, problem="error", detail=str(refusal))
        order = Order(
            source,
            deadline,
            wait,
            screenshot,
            max_bytes,
            until,
            self._mirrors.real,
            self._with_login,
        )
        async with self._slots:
            chromium = await self._running()
            rendering = await self._render_in(chromium, order)
            # A crash takes every open page with it, so each gets one more try.
            if rendering.problem and not chromium.is_connected() and not self._headed:
                rendering = await self._render_in(await self._running(), order)
        return replace(rendering, final_url=self._mirrors.named(rendering.final_url or source))

    async def _render_in(self, chromium: "Chromium", order: Order) -> Rendering:
        from playwright.async_api import Error

        from fetchbench.net.browser.visit import first_line, visit

        async with GuardProxy(self._policy) as guard, contextlib.AsyncExitStack() as opened:
            try:
                async with asyncio.timeout(order.deadline + _BEYOND_DEADLINE):
                    context = await chromium.new_context(
                        proxy=_through(guard), user_agent=self._user_agent, accept_downloads=False
                    )
                    opened.push_async_callback(_close, context.close)
                    return await visit(context, guard, order)
            except TimeoutError:
                await _close(chromium.close)
                return Rendering(problem="timeout", detail="the browser stopped responding")
            except Error as error:
                return Rendering(problem="error", detail=first_line(error))

    async def _running(self) -> "Chromium":
        async with self._starting:
            if self._unavailable:
                raise BrowserUnavailable(self._unavailable)
            if self._chromium is None or not self._chromium.is_connected():
                await self._resources.aclose()
                self._chromium = await self._start()
            return self._chromium

    async def _start(self) -> "Chromium":
        from playwright.async_api import Error, async_playwright

        from fetchbench.net.browser.visit import first_line

        try:
            playwright = await async_playwright().start()
            self._resources.push_async_callback(_close, playwright.stop)
            # Whatever the browser asks for outside a page ends at a guard that never opens.
            shut = await self._resources.enter_async_context(GuardProxy(None))
            chromium = await self._launch(playwright, shut, sandbox=not _is_root())
            self._resources.push_async_callback(_close, chromium.close)
            about = await (await chromium.new_browser_cdp_session()).send("Browser.getVersion")
        except (Error, OSError) as error:
            remedy = "--headed needs a display" if self._headed else INSTALL_HINT
            self._unavailable = (
                f"{self._executable} would not start ({first_line(error)}); {remedy}"
            )
            raise BrowserUnavailable(self._unavailable) from None
        self.version = chromium.version
        self._user_agent = f"{about['userAgent']} fetchbench/{__version__}"
        return chromium

    async def _launch(
        self, playwright: "Playwright", shut: GuardProxy, *, sandbox: bool
    ) -> "Chromium":
        from playwright.async_api import Error

        try:
            return await playwright.chromium.launch(
                executable_path=self._executable,
                headless=not self._headed,
                chromium_sandbox=sandbox,
                args=_FLAGS,
                proxy=_through(shut),
                timeout=_TO_START * 1000,
            )
        except Error as error:
            # Containers and some distributions deny the namespaces that the sandbox needs.
            if sandbox and "sandbox" in str(error).lower():
                return await self._launch(playwright, shut, sandbox=False)
            raise


def _through(guard: GuardProxy) -> "ProxySettings":
    # Unless told this, Chromium goes around a proxy for loopback and link-local addresses.
    return {"server": guard.url, "bypass": "<-loopback>"}


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


async def _close(close: Callable[[], Awaitable[None]]) -> None:
    """Closing something that has crashed may fail or hang, and there is nothing more to do."""
    with contextlib.suppress(Exception):
        await asyncio.wait_for(close(), _TO_CLOSE)

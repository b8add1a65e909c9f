"""Reads pages with a real Chromium. Playwright is imported only when one is started."""

from fetchbench.net.browser.find import INSTALL_HINT, BrowserUnavailable, find_browser
from fetchbench.net.browser.process import Browser
from fetchbench.net.browser.rendering import Rendering

__all__ = ["INSTALL_HINT", "Browser", "BrowserUnavailable", "Rendering", "find_browser"]

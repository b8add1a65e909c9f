"""The real Chromium that some tests drive. They skip, saying why, when there is none."""

from urllib.parse import urlsplit

import pytest

from fetchbench.net.addresses import AddressPolicy, RefusedAddress
from fetchbench.net.browser import INSTALL_HINT, find_browser

CHROMIUM = find_browser(True)

needs_browser = pytest.mark.skipif(CHROMIUM is None, reason=f"no browser: {INSTALL_HINT}")


class LoopbackOnly(AddressPolicy):
    """The real rule, except that other hosts are noted in `outside` and never even looked up."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.outside = []

    async def check(self, url):
        if urlsplit(url).hostname not in ("127.0.0.1", "localhost"):
            self.outside.append(url)
            raise RefusedAddress("tests reach only loopback")
        return await super().check(url)

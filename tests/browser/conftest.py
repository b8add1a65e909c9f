import asyncio

import pytest

from fetchbench.net.browser import Browser
from tests.chromium import CHROMIUM, LoopbackOnly
from tests.loopback import Server

LIVE = "https://shop.example/"


class Rig:
    """One browser for all tests, which trusts `site` and `partner` but not `private`."""

    def __init__(self, runner, site, partner, private):
        self.run, self.site, self.partner, self.private = runner.run, site, partner, private
        self.partner_base = f"http://localhost:{partner.port}"  # another site, so another process
        self.policy = LoopbackOnly([site.base, self.partner_base])
        self.browser = Browser(CHROMIUM, self.policy, mirror=self.mirror)

    def mirror(self, url):
        return f"{self.site.base}/shop/{url.removeprefix(LIVE)}" if url.startswith(LIVE) else url

    def start(self, url, **options):
        return self.browser.render(url, **{"deadline": 30, "max_bytes": 1_000_000, **options})

    def render(self, url, **options):
        return self.run(self.start(url, **options))

    def together(self, *renders):
        async def gather():
            return await asyncio.gather(*renders)

        return self.run(gather())


@pytest.fixture(scope="package")
def rig():
    with asyncio.Runner() as runner, Server() as site, Server() as partner, Server() as private:
        rig = Rig(runner, site, partner, private)
        yield rig
        runner.run(rig.browser.__aexit__())

import asyncio
import ssl

import pytest
import trustme

from fetchbench.net.addresses import Mirrors
from fetchbench.net.browser import Browser
from tests.chromium import CHROMIUM, LoopbackOnly
from tests.loopback import Server

LIVE = "https://shop.example/"


class Rig:
    """One browser for all tests, which trusts every server here but `private`."""

    def __init__(self, runner, site, partner, private, self_signed):
        self.run, self.site, self.partner, self.private = runner.run, site, partner, private
        self.partner_base = f"http://localhost:{partner.port}"  # another site, so another process
        self.self_signed = self_signed
        self.policy = LoopbackOnly([site.base, self.partner_base, self_signed.base])
        mirrors = Mirrors({LIVE: f"{site.base}/shop/"})
        self.browser = Browser(CHROMIUM, self.policy, mirrors=mirrors)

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
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with (
        pytest.MonkeyPatch.context() as patch,
        asyncio.Runner() as runner,
        Server() as site,
        Server() as partner,
        Server() as private,
        Server(tls=tls) as self_signed,
    ):
        # The settling rule at a quicker pace. tests/blocked runs it at its own.
        patch.setattr("fetchbench.net.browser.visit._QUIET", 0.3)
        patch.setattr("fetchbench.net.browser.visit._POLL", 0.1)
        rig = Rig(runner, site, partner, private, self_signed)
        yield rig
        runner.run(rig.browser.__aexit__())

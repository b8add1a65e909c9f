import os
import socket

import pytest


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """An SDK that ignores its base URL must fail here, and never reach its vendor."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"an SDK asked for {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

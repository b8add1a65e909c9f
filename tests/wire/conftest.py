import ssl

import pytest
import trustme

from tests.loopback import Server


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """For a server: a trusted certificate that is for localhost alone."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


@pytest.fixture
def secure(tls):
    with Server({"/": "alpha"}, tls=tls) as server:
        yield server

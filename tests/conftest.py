import pytest

from tests.loopback import Server


@pytest.fixture
def server():
    with Server() as started:
        yield started

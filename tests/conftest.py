import pytest

from tests.loopback import Server
from tests.workspaces import Bench


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "bench")

import pytest

from tests.lanes.models import Scene


@pytest.fixture
def scene(bench, server):
    return Scene(bench, server)

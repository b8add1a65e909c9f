"""Real material that some tests read. They skip, saying why, when it is absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"

needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the saved real pages are not beside this checkout"
)

import json
from typing import NamedTuple

import pytest

from tests.workspaces import unwrapped


class Imported(NamedTuple):
    questions: tuple
    skipped: dict
    said: str


@pytest.fixture
def key_import(bench, monkeypatch):
    """`key import` of a file named "in", into keys/in.toml. Each call starts afresh."""
    monkeypatch.chdir(bench.write().root)

    def key_import(content, *options, exit=0):
        (bench.root / "keys/in.toml").unlink(missing_ok=True)
        (bench.root / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        result = bench("key", "import", "in", "--json", *options, exit=exit)
        skipped = json.loads(result.stdout)["skipped"] if result.stdout else {}
        return Imported(bench.key(), skipped, unwrapped(result.stderr))

    return key_import

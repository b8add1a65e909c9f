"""A run with bytes changed at random is refused or graded, and never ends in a traceback."""

import random
import shutil
from pathlib import Path

import pytest

import fetchbench


@pytest.mark.parametrize("name", ["run.json", "records.jsonl"])
def test_random_damage_is_refused_or_changes_no_score(tmp_path, name):
    (original,) = (Path(__file__).parent / "1" / "snapshots").iterdir()
    folder = shutil.copytree(original, tmp_path / "run")
    sound, data = fetchbench.grade_run(folder), (folder / name).read_bytes()
    chance, refused = random.Random(1), 0
    for _ in range(200):
        at = chance.randrange(len(data))
        junk = chance.choice([b"", b"\n", b"{", b'"', b"\xff", chance.randbytes(8)])
        (folder / name).write_bytes(data[:at] + junk + data[at + chance.randint(1, 30) :])
        try:
            assert fetchbench.grade_run(folder)["boards"] == sound["boards"]
        except fetchbench.RunError:
            refused += 1
    assert refused > 190

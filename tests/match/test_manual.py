"""The tables of docs/matching.md are true."""

import re

import pytest

from fetchbench import find_fact
from tests.material import ROOT


def examples():
    manual = (ROOT / "docs" / "matching.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+?)` \|(.*?)(?<!\\)\|(.*?)(?<!\\)\|$", manual, re.MULTILINE)
    for fact, *cells in rows:
        for holds, cell in zip((True, False), cells, strict=True):
            if cell.strip().startswith("`"):
                for text in re.findall(r"`(.+?)`", cell):
                    yield fact, text.replace("↵", "\n").replace("\\|", "|"), holds


def test_the_tables_are_read():
    assert len(list(examples())) > 100


@pytest.mark.parametrize(("fact", "text", "holds"), list(examples()))
def test_example(fact, text, holds):
    assert bool(find_fact(fact, text)) is holds

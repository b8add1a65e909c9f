"""The matching rule, as tables of cases."""

import json
import re
from pathlib import Path

import pytest

from fetchbench import find_fact

CASES = Path(__file__).parent / "cases"
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def unescaped(text):
    return re.sub(
        r"\\(?:u([0-9a-f]{4})|([nrt]))",
        lambda found: chr(int(found[1], 16)) if found[1] else ESCAPES[found[2]],
        text,
    )


def cases():
    for line in (CASES / "facts.jsonl").read_text(encoding="utf-8").split("\n")[:-1]:
        case = json.loads(line)
        yield pytest.param(case["fact"], case["text"], case["match"], id=case["id"])
    lines = (CASES / "more-facts.txt").read_text(encoding="utf-8").split("\n")
    for number, line in enumerate(lines, start=1):
        if line and not line.startswith("#"):
            label, fact, text = re.fullmatch(r"(yes|no) (.+?) <- (.+)", line).groups()
            yield pytest.param(unescaped(fact), unescaped(text), label == "yes", id=f"line{number}")


@pytest.mark.parametrize(("fact", "text", "holds"), list(cases()))
def test_case(fact, text, holds):
    assert (find_fact(fact, text) is not None) is holds

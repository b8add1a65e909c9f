"""Likely secrets and personal details in what an agent sent. The patterns are in privacy.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import re2

MASK = "[secret]"


def without_secrets(text: str) -> str:
    for pattern in _patterns()["secrets"].values():
        text = pattern.sub(lambda found: "".join(filter(None, found.groups()[:1])) + MASK, text)
    return text


def without_details(text: str) -> str:
    for pattern in _patterns()["personal"].values():
        text = pattern.sub(" ", text)
    return text.replace(MASK, " ")


def flags_for(masked: str) -> list[str]:
    personal = [name for name, pattern in _patterns()["personal"].items() if pattern.search(masked)]
    return ["a secret (masked)", *personal] if MASK in masked else personal


@cache
def _patterns() -> dict[str, dict[str, Any]]:
    written = tomllib.loads(Path(__file__).with_name("privacy.toml").read_text(encoding="utf-8"))
    return {
        kind: {name: re2.compile(pattern) for name, pattern in patterns.items()}
        for kind, patterns in written.items()
    }

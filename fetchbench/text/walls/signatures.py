"""Loads the data files. vendors.toml explains each field of a signature."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from msgspec import Struct

from fetchbench.model import WallKind


class Patterns:
    """Alternative regular expressions, matched without regard to case."""

    def __init__(self, alternatives: list[str]) -> None:
        compiled = re.compile("|".join(alternatives) or "(?!)", re.IGNORECASE)
        self.search = compiled.search
        self.fullmatch = compiled.fullmatch
        self.finditer = compiled.finditer


_NOTHING = Patterns([])


class Signature(Struct, frozen=True, forbid_unknown_fields=True):
    kind: WallKind
    vendor: str | None = None
    headers: dict[str, Patterns] = {}
    url: Patterns = _NOTHING
    elements: tuple[str, ...] = ()
    scripts: Patterns = _NOTHING
    says: Patterns = _NOTHING
    headings: Patterns = _NOTHING
    unless: str | None = None
    room: int = 200
    after_content: bool = False
    sure: bool = False


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    furniture: Patterns
    topic: Patterns
    address: Patterns
    article: Patterns


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _compile(_: type, alternatives: list[str]) -> Patterns:
    return Patterns(alternatives)


@cache
def signatures() -> tuple[Signature, ...]:
    """Every signature, in the order in which they are tried."""
    entries = _load("vendors.toml")["wall"] + _load("general.toml")["wall"]
    return msgspec.convert(entries, tuple[Signature, ...], dec_hook=_compile)


@cache
def vocabulary() -> Vocabulary:
    return msgspec.convert(_load("vocabulary.toml"), Vocabulary, dec_hook=_compile)

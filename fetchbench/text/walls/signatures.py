"""Loads the data files. vendors.toml explains each field of a signature."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from msgspec import Struct

from fetchbench.model import WallKind
from fetchbench.text.walls.patterns import Patterns, Sieve

_NOTHING = Patterns([])


class Signature(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    kind: WallKind
    vendor: str | None = None
    headers: dict[str, Patterns] = {}
    url: Patterns = _NOTHING
    elements: tuple[str, ...] = ()
    scripts: Patterns = _NOTHING
    says: Patterns = _NOTHING
    headings: Patterns = _NOTHING
    cues: tuple[tuple[str, ...], ...] = ()
    beside: str | None = None
    unless: str | None = None
    room: int = 200
    after_content: bool = False
    sure: bool = False


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    furniture: Patterns
    topic: Patterns
    address: Patterns
    article: Patterns
    narration: Patterns


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _compile(_: type, alternatives: list[str]) -> Patterns:
    return Patterns(alternatives)


@cache
def signatures() -> tuple[Signature, ...]:
    """Every signature, in the order in which they are tried."""
    names = ("vendors.toml", "general.toml", "cues.toml")
    entries = [entry for name in names for entry in _load(name)["wall"]]
    return msgspec.convert(entries, tuple[Signature, ...], dec_hook=_compile)


@cache
def vocabulary() -> Vocabulary:
    return msgspec.convert(_load("vocabulary.toml"), Vocabulary, dec_hook=_compile)


@cache
def ideas() -> dict[str, Patterns]:
    """What cues are made of, by name."""
    return msgspec.convert(_load("ideas.toml"), dict[str, Patterns], dec_hook=_compile)


@cache
def wording_sieve() -> Sieve:
    wording = (patterns for each in signatures() for patterns in (each.says, each.headings))
    return Sieve([*wording, *ideas().values(), vocabulary().furniture, vocabulary().topic])


@cache
def script_sieve() -> Sieve:
    return Sieve(signature.scripts for signature in signatures())

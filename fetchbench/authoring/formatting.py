"""Write a question or a page as TOML, the way that a person would."""

import re
from datetime import date
from functools import cache
from typing import Literal

import msgspec

from fetchbench.model import Fact, Question, TruthPage
from fetchbench.workspace.keys import Table

Kind = Literal["question", "page"]

_LINE_WIDTH = 100
_LONE_IF_SINGLE = ("source", "quote")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_UNSAFE = re.compile('["\\\\\0-\x1f\x7f-\x9f\u2028\u2029\ufeff]')
_fields_of = cache(msgspec.structs.fields)


def as_table(entry: Question | TruthPage) -> Table:
    """With short forms, and no field that has its default."""
    return {
        field.encode_name: _written(field.name, getattr(entry, field.name))
        for field in _fields_of(type(entry))
        if getattr(entry, field.name) != field.default
    }


def toml_value(value: object) -> str:
    if isinstance(value, str):
        if "\\" in value and re.fullmatch(r"[ -&(-~]+", value):  # plain ASCII, with no apostrophe
            return f"'{value}'"
        return '"' + _UNSAFE.sub(lambda hit: _ESCAPES.get(hit[0]) or escape(hit[0]), value) + '"'
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{k} = {toml_value(v)}' for k, v in value.items())} }}"
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    return str(value).lower()


def render(entry: Question | TruthPage) -> str:
    lines = [f"{name} = {laid_out(name, value)}" for name, value in as_table(entry).items()]
    return "\n".join([f"[[{kind_of(entry)}]]", *lines, ""])


def kind_of(entry: Question | TruthPage) -> Kind:
    return "question" if isinstance(entry, Question) else "page"


def escape(character: str) -> str:
    return f"\\u{ord(character):04X}" if ord(character) < 0x10000 else f"\\U{ord(character):08X}"


def _written(name: str, value: object) -> object:
    if isinstance(value, Fact):
        fact: Table = {"regex": value.regex} if value.regex else {"any": list(value.any)}
        if len(value.any) == 1:
            fact = {"text": value.any[0]}
        if value.near:
            return fact | {"near": list(value.near) if len(value.near) > 1 else value.near[0]}
        return fact.get("text", fact)
    if isinstance(value, tuple | list):
        items = [_written("", item) for item in value]
        return items[0] if len(items) == 1 and name in _LONE_IF_SINGLE else items
    return value


def laid_out(name: str, value: object) -> str:
    line = toml_value(value)
    if isinstance(value, list) and len(value) > 1 and len(f"{name} = {line}") > _LINE_WIDTH:
        return "[\n" + "".join(f"    {toml_value(item)},\n" for item in value) + "]"
    return line

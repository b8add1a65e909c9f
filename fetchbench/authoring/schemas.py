"""JSON Schemas for editors, made from the types that the loaders use.

They describe a file as it may be written, which is looser than the types: a lone value may stand
for a list, a string for a fact, and `${NAME}` for any provider setting.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import inspect as types

from fetchbench.model import Fact, Question, TruthPage
from fetchbench.providers.routes import AnySpec
from fetchbench.workspace.feeds import FeedSpec, feed_presets
from fetchbench.workspace.keys import FactTable
from fetchbench.workspace.presets import preset_names
from fetchbench.workspace.settings import Settings

Schema = dict[str, Any]

_SCALARS: dict[type, Schema] = {
    types.StrType: {"type": ["string", "integer"]},
    types.IntType: {"type": "integer"},
    types.FloatType: {"type": "number"},
    types.BoolType: {"type": "boolean"},
    types.DateType: {"type": "string"},
    types.DateTimeType: {"type": "string"},
}
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
_VARIABLE = {"type": "string", "pattern": r"\$\{"}


def schemas() -> dict[str, Schema]:
    """By file name, without `.json`."""
    question = _schema(types.type_info(Question))
    question["anyOf"] = [{"required": ["facts"]}, {"required": ["skip"]}]
    page = _schema(types.type_info(TruthPage))
    bench = _schema(types.type_info(Settings))
    bench["properties"]["providers"]["additionalProperties"] = _provider()
    bench["properties"]["feeds"] = {"type": "object", "additionalProperties": _feed()}
    documents = {
        "key": ("answer key", _table({"question": {"type": "array", "items": question}})),
        "pages": ("page set", _table({"page": {"type": "array", "items": page}})),
        "bench": ("settings", bench),
    }
    dialect = "http://json-schema.org/draft-07/schema#"  # the newest that TOML editors all read
    return {
        name: {"$schema": dialect, "title": f"fetchbench {title}"} | schema
        for name, (title, schema) in documents.items()
    }


def _provider() -> Schema:
    """Any setting of any route, and none required, since a preset may supply it."""
    forms: dict[str, list[Schema]] = {}
    for route in getattr(types.type_info(AnySpec), "types", ()):
        for name, schema in _schema(route)["properties"].items():
            forms.setdefault(name, []).append(schema)
    del forms["unset"]  # the loader's own
    forms["search"].append({"type": "array", "items": {"type": "string"}})  # a lane to each
    # The names are for completion, and no limit: the loader takes other spellings too.
    forms["use"] = [{"enum": preset_names()}, {"type": "string"}]
    return _table({name: _either([*options, _VARIABLE]) for name, options in forms.items()})


def _feed() -> Schema:
    """None of its fields is required, since a preset may supply it."""
    fields = _schema(types.type_info(FeedSpec))["properties"]
    without = _schema(types.type_info(tuple[str, ...]))
    return _table(fields | {"use": {"enum": list(feed_presets())}, "without": without})


def _schema(info: types.Type) -> Schema:
    match info:
        case types.Metadata():
            return _schema(info.type)
        case types.UnionType():
            return _either([_schema(t) for t in info.types if not isinstance(t, types.NoneType)])
        case types.StructType() if info.cls is Fact:
            table = _schema(types.type_info(FactTable))
            table["oneOf"] = [{"required": [name]} for name in ("text", "any", "regex")]
            return _either([_SCALARS[types.StrType], table])
        case types.StructType():
            return _struct(info)
        case types.CollectionType():
            item = _schema(info.item_type)
            return _either([{"type": "array", "items": item}, item])
        case types.DictType():
            return {"type": "object", "additionalProperties": _schema(info.value_type)}
        case types.LiteralType():
            return {"enum": list(info.values)}
    bounds = {word: getattr(info, name, None) for name, word in _BOUNDS.items()}
    return _SCALARS.get(type(info), {}) | {k: v for k, v in bounds.items() if v is not None}


def _struct(info: types.StructType) -> Schema:
    described = _descriptions().get(info.cls.__name__, {})
    properties = {field.encode_name: _schema(field.type) for field in info.fields}
    for name, description in described.items():
        properties[name] = {"description": description} | properties[name]
    required = [field.encode_name for field in info.fields if field.required]
    return _table(properties) | ({"required": required} if required else {})


def _table(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _either(options: list[Schema]) -> Schema:
    flat = [one for option in options for one in option.get("anyOf", [option])]
    distinct = [option for n, option in enumerate(flat) if option not in flat[:n]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


@cache
def _descriptions() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("descriptions.toml").read_text(encoding="utf-8"))

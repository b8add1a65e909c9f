"""Turn a TOML table into a Struct, and report every mistake in it at once, in plain words.

msgspec stops at the first mistake, so the table is first walked beside its type. Messages name
fields and never show values, which may be secrets.
"""

import math
import operator
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect as types

from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean

S = TypeVar("S", bound=msgspec.Struct)
FieldPath = tuple[str | int, ...]
Text = Annotated[str, msgspec.Meta(min_length=1)]

_LISTS = (types.VarTupleType, types.ListType, types.SetType, types.FrozenSetType)
_TABLES = (types.StructType, types.DictType)
_WANTED: dict[type, str] = {
    types.StrType: "text in quotes",
    types.IntType: "a whole number",
    types.FloatType: "a number",
    types.BoolType: "true or false",
    types.DateType: "a date such as 2026-11-07",
    types.DateTimeType: "a date or time such as 2026-11-07T18:00:00Z",
    **dict.fromkeys(_LISTS, "a list"),
    **dict.fromkeys(_TABLES, "a table"),
}
_GIVEN: dict[type, str] = {
    int: "a number",
    float: "a decimal number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
    date: "a date",
    datetime: "a date and time",
    time: "a time of day",
}
_NATIVE: dict[type, type | tuple[type, ...]] = {
    str: (types.StrType, types.LiteralType),
    int: (types.IntType, types.FloatType),
    float: types.FloatType,
    bool: types.BoolType,
    list: _LISTS,
    dict: _TABLES,
}
_BOUNDS = (
    ("gt", operator.gt, "more than {}"),
    ("ge", operator.ge, "{} or more"),
    ("lt", operator.lt, "less than {}"),
    ("le", operator.le, "{} or less"),
)


class Mistake(NamedTuple):
    path: FieldPath
    complaint: str

    @property
    def field(self) -> str:
        return str(self.path[0])

    def __str__(self) -> str:
        names = ".".join(step for step in self.path if isinstance(step, str))
        items = "".join(f"item {step + 1} of " for step in self.path if isinstance(step, int))
        return f'{items}"{names}" {self.complaint}' if names else self.complaint


def convert(table: Any, struct_type: type[S], where: str) -> S:
    """Build the Struct, or raise an InputError whose every problem starts with `where`."""
    coerced, mistakes = coerce(table, struct_type)
    if mistakes:
        raise InputError(*(f"{where}: {mistake}" for mistake in mistakes))
    try:
        return msgspec.convert(coerced, struct_type)
    except msgspec.ValidationError as error:  # a rule of the Struct's own, in __post_init__
        raise InputError(f"{where}: {error}") from None


def coerce(value: Any, annotation: Any) -> tuple[Any, list[Mistake]]:
    """The value in the form that msgspec takes for this type, and all that is wrong with it."""
    mistakes: list[Mistake] = []
    return _walk(value, _type_info(annotation), (), mistakes), mistakes


_type_info = cache(types.type_info)


def _walk(value: Any, wanted: types.Type, path: FieldPath, mistakes: list[Mistake]) -> Any:
    if type(value) is str and value and type(wanted) is types.StrType:
        return value  # most of a large key
    options = _options(wanted)
    if value is None and any(isinstance(option, types.NoneType) for option in options):
        return None
    for option in sorted(options, key=lambda option: not _is_native(value, option)):
        if isinstance(option, _LISTS):
            if not isinstance(value, list | tuple):
                return [_walk(value, option.item_type, path, mistakes)]
            return [_walk(v, option.item_type, (*path, n), mistakes) for n, v in enumerate(value)]
        if isinstance(option, types.StructType) and isinstance(value, Mapping):
            return _walk_struct(value, option, path, mistakes)
        if isinstance(option, types.DictType) and isinstance(value, Mapping):
            return {k: _walk(v, option.value_type, (*path, k), mistakes) for k, v in value.items()}
        try:
            read = _READERS[type(option)](value, option)
        except (ValueError, KeyError, OverflowError):
            continue
        if complaint := _out_of_bounds(read, option):
            mistakes.append(Mistake(path, complaint))
        return read
    mistakes.append(Mistake(path, _wrong_type(value, options)))
    return None


def _walk_struct(
    table: Mapping[str, Any], wanted: types.StructType, path: FieldPath, mistakes: list[Mistake]
) -> dict[str, Any]:
    fields = {field.encode_name: field for field in wanted.fields}
    coerced, hints = {}, ""
    for name, value in table.items():
        if name in fields:
            coerced[name] = _walk(value, fields[name].type, (*path, name), mistakes)
        elif name != wanted.tag_field:
            hint = did_you_mean(name, fields) or f" The fields are: {', '.join(fields)}."
            mistakes.append(Mistake((*path, name), f"is not a known field.{hint}"))
            hints += hint
    for name, field in fields.items():
        if field.required and name not in table and f'"{name}"' not in hints:
            mistakes.append(Mistake((*path, name), "is missing. Add it."))
    return coerced


def _options(wanted: types.Type) -> tuple[types.Type, ...]:
    if isinstance(wanted, types.Metadata):
        return _options(wanted.type)
    if isinstance(wanted, types.UnionType):
        return tuple(option for member in wanted.types for option in _options(member))
    return (wanted,)


def _is_native(value: Any, option: types.Type) -> bool:
    """In a union, a value is read as its own type before any other is tried."""
    return isinstance(option, _NATIVE.get(type(value), ()))


def _as_text(value: Any, _: types.Type) -> str:
    if type(value) not in (str, int, date):  # these read back as they were typed; 3.10 does not
        raise ValueError
    return str(value)


def _as_number(value: Any, wanted: types.Type) -> float:
    if type(value) not in (int, float, str) or not math.isfinite(number := float(value)):
        raise ValueError
    if isinstance(wanted, types.FloatType):
        return number
    if not number.is_integer():
        raise ValueError
    return value if isinstance(value, int) else int(number)


def _as_flag(value: Any, _: types.Type) -> bool:
    return {"true": True, "false": False}[str(value).strip().lower()]


def _as_moment(value: Any, wanted: types.Type) -> date:
    if not isinstance(value, str | date):
        raise ValueError
    moment = datetime.fromisoformat(str(value).strip())
    if isinstance(wanted, types.DateType):
        return moment.date()
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_choice(value: Any, wanted: types.LiteralType) -> Any:
    return wanted.values[wanted.values.index(value)]


_READERS: dict[type, Callable[[Any, Any], Any]] = {
    types.AnyType: lambda value, _: value,
    types.StrType: _as_text,
    types.IntType: _as_number,
    types.FloatType: _as_number,
    types.BoolType: _as_flag,
    types.DateType: _as_moment,
    types.DateTimeType: _as_moment,
    types.LiteralType: _as_choice,
}


def _out_of_bounds(value: Any, wanted: types.Type) -> str | None:
    if isinstance(wanted, types.StrType) and wanted.min_length and not value:
        return "is empty. Give it a value."
    if isinstance(wanted, types.IntType | types.FloatType):
        for name, holds, wording in _BOUNDS:
            if (bound := getattr(wanted, name)) is not None and not holds(value, bound):
                return f"must be {wording.format(bound)}."
    return None


def _wrong_type(value: Any, options: tuple[types.Type, ...]) -> str:
    if isinstance(value, float) and any(isinstance(option, types.StrType) for option in options):
        return "is an unquoted decimal number, and 3.10 would be read as 3.1. Put it in quotes."
    choices = [str(v) for o in options if isinstance(o, types.LiteralType) for v in o.values]
    wanted = [_WANTED[type(option)] for option in options if type(option) in _WANTED]
    if choices:
        listed = ", ".join([*(f'"{choice}"' for choice in choices), *wanted])
        return f"must be one of {listed}.{did_you_mean(str(value), choices)}"
    given = value if str(value) in ("inf", "-inf", "nan") else _GIVEN.get(type(value))
    return f"must be {' or '.join(wanted)}" + (f", but is {given}." if given else ".")

"""Load the shipped providers. Each is a TOML file here, written as a user's own table is."""

import copy
import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import Struct

from fetchbench.config.variables import Variable, variables_of
from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean

_FOLDER = Path(__file__).parent
# What a profile's name vouches for. A header or a host does not change what is asked.
_OPTIONS = ("url", "params", "body", "arguments", "tool", "count")
# Other names that a vendor goes by. Case and punctuation never matter.
_ALIASES = {"youcom": "you", "youdotcom": "you", "ydc": "you"}


class Profile(Struct, frozen=True, kw_only=True):
    name: str
    about: str | None
    source: str | None
    as_of: date | None
    price: float | None
    price_date: date | None


class Preset(Struct, frozen=True, kw_only=True):
    name: str
    kind: str
    profiles: tuple[Profile, ...]  # "default" first
    variables: tuple[Variable, ...]


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def describe_presets() -> list[Preset]:
    return [_describe(name) for name in preset_names()]


def apply_preset(name: str, written: dict[str, Any], where: str) -> dict[str, Any]:
    """The preset, then its profile, then what the user wrote. A bare table uses its own name."""
    names = preset_names()
    use = written.get("use", name if name in names and "kind" not in written else None)
    if use is None:
        return written
    if not (meant := [preset for preset in names if _normalised(preset) == _normalised(str(use))]):
        raise InputError(f'{where}: there is no preset "{use}".{_hint(str(use), names)}')
    use = meant[0]
    profiles = _profiles(use)
    profile = written.get("profile", "default")
    if not isinstance(profile, str) or profile not in profiles:
        raise InputError(
            f'{where}: {use} has no profile "{profile}". Choose from: {", ".join(profiles)}.'
        )
    shipped = profiles[profile]
    table = overlay(shipped, written, where) | {"use": use, "profile": profile}
    if "base_url" in written and "per_minute" not in written:
        table.pop("per_minute", None)  # the pace is the limit of the vendor's own host
    if "price" in written and "price_date" not in written:
        table.pop("price_date", None)
    if "credit_price" not in written and ("price" in written or "credits" not in table):
        table.pop("credit_price", None)  # the user's own price is not to be outweighed by ours
    if changed := [option for option in _OPTIONS if table.get(option) != shipped.get(option)]:
        table["changed"] = changed
    return table


def overlay(base: dict[str, Any], changes: dict[str, Any], where: str) -> dict[str, Any]:
    """Tables merge, `signals` go before the base's, and `without` names what to take out first."""
    base, changes = copy.deepcopy(base), dict(changes)
    without = changes.pop("without", [])
    for path in without if isinstance(without, list) else [without]:
        _remove(base, str(path), where)
    if isinstance(headers := changes.get("headers"), dict) and "headers" in base:
        replaced = {name.lower() for name in headers}
        base["headers"] = {n: v for n, v in base["headers"].items() if n.lower() not in replaced}
    if isinstance(changes.get("signals"), list):
        changes["signals"] = [*changes["signals"], *base.get("signals", [])]
    return _merged(base, changes)


def _remove(table: Any, path: str, where: str) -> None:
    *parents, last = path.split(".")
    for name in parents:
        table = table.get(name) if isinstance(table, dict) else None
    names = list(table) if isinstance(table, dict) else []
    if last not in names:
        hint = did_you_mean(last, names) or ' Name a setting that it has, like "body.contents".'
        raise InputError(f'{where}: "without" names "{path}", which the preset does not set.{hint}')
    del table[last]


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_tables else value
    return merged


def _normalised(name: str) -> str:
    letters = re.sub(r"[\W_]", "", name.casefold())
    return re.sub(f"^({'|'.join(_ALIASES)})", lambda alias: _ALIASES[alias[0]], letters)


def _hint(use: str, names: list[str]) -> str:
    """The nearest spelling may be the wrong API: firecrawl-scrape is not firecrawl-search."""
    if of_vendor := [name for name in names if _normalised(use).startswith(name.partition("-")[0])]:
        return f" Choose from: {', '.join(of_vendor)}."
    return did_you_mean(use, names) or " `fetchbench providers` lists them."


def _profiles(name: str) -> dict[str, dict[str, Any]]:
    """Each profile's whole settings."""
    preset = tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    changes = {"default": {}} | preset.pop("profiles", {})
    profiles = {profile: overlay(preset, table, name) for profile, table in changes.items()}
    for table in profiles.values():
        if "price" not in table:
            table.pop("price_date", None)
    return profiles


def _describe(name: str) -> Preset:
    profiles = _profiles(name)
    notes = Profile.__struct_fields__[1:]
    return Preset(
        name=name,
        kind=profiles["default"]["kind"],
        profiles=tuple(
            Profile(name=profile, **{note: table.get(note) for note in notes})
            for profile, table in profiles.items()
        ),
        variables=variables_of(profiles["default"]),
    )

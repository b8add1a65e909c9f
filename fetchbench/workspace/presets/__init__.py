"""Shipped providers. Each is a TOML file in this folder, in the same language as a user's own."""

import tomllib
from pathlib import Path
from typing import Any

from fetchbench.errors import InputError
from fetchbench.workspace.fields import did_you_mean

_FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def apply_preset(name: str, written: dict[str, Any], where: str) -> dict[str, Any]:
    """The preset, then its profile, then what the user wrote. A bare table uses its own name."""
    names = preset_names()
    use = written.get("use", name if name in names and "kind" not in written else None)
    if use is None:
        return written
    if use not in names:
        hint = did_you_mean(str(use), names) or " `fetchbench providers` lists them."
        raise InputError(f'{where}: there is no preset "{use}".{hint}')
    preset = tomllib.loads((_FOLDER / f"{use}.toml").read_text(encoding="utf-8"))
    profiles = {"default": {}} | preset.pop("profiles", {})
    profile = written.get("profile", "default")
    if not isinstance(profile, str) or profile not in profiles:
        raise InputError(
            f'{where}: {use} has no profile "{profile}". Choose from: {", ".join(profiles)}.'
        )
    return _overlay(_overlay(preset, profiles[profile]), written | {"use": use, "profile": profile})


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _overlay(base[name], value) if both_tables else value
    return merged

"""Making a workspace from a run, so that somebody else can run it again.

The run may be a stranger's. So whatever could start a program, read this machine's files or send
one of its secrets to a stranger is written as a comment, for a person to read and switch on.
"""

import contextlib
import re
from collections.abc import Container, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from fetchbench.authoring.formatting import render
from fetchbench.config.secrets import Secrets
from fetchbench.config.secrets.literals import names_a_credential
from fetchbench.config.variables import settle_variables, variables_of
from fetchbench.errors import InputError
from fetchbench.providers.spec import Spec
from fetchbench.record.planning import PRACTICE_MARK
from fetchbench.report.escaping import inert
from fetchbench.store import Run
from fetchbench.urls import without_login
from fetchbench.wording import listed
from fetchbench.workspace import toml_files
from fetchbench.workspace.keys import Table, without_logins
from fetchbench.workspace.presets import apply_preset, preset_names
from fetchbench.workspace.settings import RunSettings, load_spec

_SET_BY_THE_LOADER = ("route", "changed", "unset")
_CHOICE = ("use", "profile")
_ORIGIN = re.compile(r"https://[^/?#]+")
_ONLY_A_VARIABLE = re.compile(r"(?:\w+ )?\$\{\w+\}")


class CopiedWorkspace(Struct, frozen=True):
    files: list[str]
    switched_off: dict[str, str]  # from a table or a setting, to why
    mirrors: dict[str, str]


def copy_workspace(run: Run, root: Path) -> CopiedWorkspace:
    if (root / "bench.toml").exists() or toml_files(root / "keys") or toml_files(root / "pages"):
        raise InputError(f"{root} already holds a workspace. Name a new folder.")
    mirrors = {without_login(a): without_login(b) for a, b in run.manifest.settings.mirrors.items()}
    settings, switched_off = _settings(run, mirrors)
    questions = without_logins(run.corrected_key or run.manifest.questions, without_login)
    pages = without_logins(run.manifest.pages, without_login)
    texts = {
        "bench.toml": settings,
        "keys/key.toml": "\n".join(map(render, questions)),
        **({"pages/pages.toml": "\n".join(map(render, pages))} if pages else {}),
        **({PRACTICE_MARK: ""} if run.manifest.practice else {}),
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return CopiedWorkspace(list(texts), switched_off, mirrors)


def _settings(run: Run, mirrors: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The text of bench.toml, and the reason for each part that is switched off."""
    settings = run.manifest.settings
    tables = {name: _as_written(name, spec) for name, spec in run.providers.items()}
    risks = {name: risk for name, table in tables.items() if (risk := _risk(name, table))}
    for name, spec in run.providers.items():
        if lacking := [other for other in spec.relies_on if other in risks]:
            risks.setdefault(name, f"it relies on {listed(lacking)}")

    on, off = _run_settings(settings.run, risks)
    switched_off = {f"run.{name}": why for name, why in off.items()}
    sections = [_section({"run": on})]
    sections += [_section({name: getattr(settings.run, name)}, why) for name, why in off.items()]
    sections += [_section({"mirrors": mirrors})] if mirrors else []
    for name, table in tables.items():
        sections.append(_section({"providers": {name: table}}, risks.get(name)))
    switched_off |= {f"providers.{name}": risk for name, risk in risks.items()}
    if settings.decision:
        if any(settings.decision.conflicts(_without(run.providers, risks))):
            switched_off["decision"] = "it names a lane that is switched off"
        decision = {"decision": _plain(settings.decision)}
        sections.append(_section(decision, switched_off.get("decision")))
    return "\n".join([f"# The settings of run {run.id}.\n", *sections]), switched_off


def _run_settings(run: RunSettings, off: Mapping[str, str]) -> tuple[Table, dict[str, str]]:
    """Those that differ from the defaults and are safe, and the risk of each of the others."""
    risks = {
        "browser": isinstance(run.browser, str) and "it names a program to start",
        "allow_private": run.allow_private and "it lets results lead into your private network",
        "baseline": run.baseline in off and "that provider is switched off",
    }
    left_out = {name: risk for name, risk in risks.items() if risk}
    return _without(_differences(_plain(run), _plain(RunSettings())), left_out), left_out


def _as_written(name: str, spec: Spec) -> Table:
    """Only what its preset does not already say; or all, if the preset no longer leads to it."""
    whole = _without(_plain(spec), _SET_BY_THE_LOADER) | {"kind": spec.kind}
    if choice := {key: whole[key] for key in _CHOICE if key in whole}:
        with contextlib.suppress(InputError):
            shipped = settle_variables(apply_preset(name, choice, name), ())
            brief = choice | _without(_differences(whole, shipped), ["signals"])
            loaded = load_spec(name, brief, Secrets({}), name)
            usual = _plain(loaded).get("signals", [])
            own = [signal for signal in whole.get("signals", []) if signal not in usual]
            if _plain(loaded.sent) == _plain(spec.sent):
                return brief | ({"signals": own} if own else {})
    return _without(whole, _CHOICE)


def _risk(name: str, written: Table) -> str | None:
    try:
        spec = load_spec(name, written, Secrets({}), "its settings")
    except InputError as error:
        return error.problems[0].rstrip(".")
    if risk := next((risk for setting, risk in spec.RISKS.items() if getattr(spec, setting)), None):
        return risk
    whole = apply_preset(name, written, name)
    if not (variables := variables_of(whole)):
        return None
    origins = set(_origins(written)) or set(_origins(whole))
    is_the_presets_own = "use" in written and not any(_origins(written))
    if not (is_the_presets_own or (origins and origins <= _preset_origins())):
        names = listed([f"${{{variable.names[0]}}}" for variable in variables])
        return f"it would send {names} to a host that no preset names"
    if stray := next(_stray_variables(written), None):
        return f'"{stray}" holds a variable, and is no place for an API key'
    return None


def _stray_variables(value: Any, name: str = "") -> Iterator[str]:
    """A vendor may pass on anything but its own key: a URL to fetch, or a header for the site."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        for key, item in items:
            yield from _stray_variables(item, key)
    elif variables_of(value) and not (
        names_a_credential(name) and _ONLY_A_VARIABLE.fullmatch(value)
    ):
        yield name


def _origins(table: Table) -> Iterator[str]:
    urls = (table.get("url"), table.get("base_url"), table.get("lookup", {}).get("url"))
    for url in filter(None, urls):
        yield found[0] if (found := _ORIGIN.match(url)) else url


def _preset_origins() -> set[str]:
    presets = (apply_preset(name, {"use": name}, name) for name in preset_names())
    return {origin for preset in presets for origin in _origins(preset) if _ORIGIN.match(origin)}


def _differences(table: Table, usual: Table) -> Table:
    return {key: value for key, value in table.items() if value != usual.get(key)}


def _without(table: Mapping[str, Any], names: Container[str]) -> Table:
    return {key: value for key, value in table.items() if key not in names}


def _plain(struct: object) -> Table:
    """As TOML holds it: lists for tuples, and no nulls."""

    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items() if item is not None}
        if isinstance(value, list | tuple):
            return [convert(item) for item in value if item is not None]
        return value

    return dict(convert(msgspec.to_builtins(struct, builtin_types=[date])))


def _section(table: Table, risk: str | None = None) -> str:
    text = tomlkit.dumps(table)
    if risk is None:
        return text
    lines = f"Switched off: {risk}. Read it, then take the # off each line below.\n{text}"
    return "".join(f"# {inert(line)}\n" for line in lines.splitlines())

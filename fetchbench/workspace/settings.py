"""Load and check bench.toml."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from fetchbench.config.fields import convert
from fetchbench.config.secrets import Secrets
from fetchbench.config.toml import read_toml
from fetchbench.config.variables import not_set, settle_variables
from fetchbench.errors import InputError, Problems
from fetchbench.providers.agent.spec import spread_lanes
from fetchbench.providers.routes import AnySpec, route_of
from fetchbench.providers.spec import Count, Seconds, Spec
from fetchbench.urls import is_web_url
from fetchbench.wording import did_you_mean, display_path
from fetchbench.workspace.decision import DecisionRule
from fetchbench.workspace.presets import apply_preset

_MEGABYTE = 2**20
_PAGE_TIMEOUT = 30.0
_TIMEOUTS = {"search": 30.0, "fetch": 120.0, "answer": 120.0, "docs": 120.0, "agent": 600.0}
RESERVED_NAMES = ("builtin", "none")


class RunSettings(Struct, frozen=True, kw_only=True):
    """The `[run]` table. docs/settings.md explains each field."""

    timeout: Seconds | None = None
    concurrency: Count = 32
    per_host: Count = 4
    allow_private: bool = False
    read_pages: bool = True
    baseline: str | None = None
    rank_by: str | None = None
    browser: bool | str = True
    max_reply_mb: Annotated[float, Meta(gt=0)] = 32.0
    max_page_mb: Annotated[float, Meta(gt=0)] = 100.0

    @property
    def page_timeout(self) -> float:
        return self.timeout or _PAGE_TIMEOUT

    @property
    def max_reply_bytes(self) -> int:
        return int(self.max_reply_mb * _MEGABYTE)

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * _MEGABYTE)

    def timeout_of(self, spec: Spec) -> float:
        return spec.timeout or self.timeout or _TIMEOUTS[spec.kind]


class Settings(Struct, frozen=True, kw_only=True):
    """All of bench.toml, with presets filled in and no secret in it."""

    run: RunSettings = RunSettings()
    mirrors: dict[str, str] = {}
    providers: dict[str, AnySpec] = {}
    decision: DecisionRule | None = None


def load_settings(path: Path, secrets: Secrets) -> Settings:
    if not path.exists():
        return Settings()
    where, table = display_path(path), read_toml(path)
    table.pop("feeds", None)  # read by workspace/feeds.py, and never stored with a run
    written = table.pop("providers", {})
    if not isinstance(written, dict) or not all(isinstance(t, dict) for t in written.values()):
        raise InputError(f"{where}: give each provider a table of its own: [providers.NAME].")
    problems, providers = Problems(), {}
    with problems.collecting():
        settings = convert(table, Settings, where)
    with problems.collecting():
        for name, entry in spread_lanes(written, where).items():
            with problems.collecting():
                providers[name] = load_spec(name, entry, secrets, f"{where}: [providers.{name}]")
    problems.raise_any()
    settings = msgspec.structs.replace(settings, providers=providers)
    if conflicts := _conflicts(settings):
        raise InputError(*(f"{where}: {conflict}" for conflict in conflicts))
    return settings


def load_spec(name: str, written: dict[str, Any], secrets: Secrets, where: str) -> Spec:
    """Settings that are sent keep their `${NAME}`, as the spec is stored; the rest are filled."""
    choice = {
        key: secrets.expand_openly(written[key]) for key in ("use", "profile") if key in written
    }
    table = settle_variables(apply_preset(name, written | choice, where), secrets)
    route = route_of(table)
    sent = {
        key: secrets.hide_literals(table[key], f"{name}_{key}")
        for key in route.SENT
        if key in table
    }
    local = {key: value for key, value in table.items() if key not in sent}
    unset = secrets.unset(local)
    required = (field.name for field in msgspec.structs.fields(route) if field.required)
    if lacking := secrets.unset([local[key] for key in required if key in local]):
        raise InputError(f"{where}: {not_set(lacking)}.")
    local = {
        key: secrets.expand_openly(value)
        for key, value in local.items()
        if not secrets.unset(value)
    }
    spec = convert(local | sent | {"unset": unset}, route, where)
    if not unset and (problems := list(spec.problems())):
        raise InputError(*(f"{where}: {problem}" for problem in problems))
    return spec


def _conflicts(settings: Settings) -> list[str]:
    """Mistakes that show only when the tables are read together."""
    providers = settings.providers
    problems = [
        f'[providers.{name}]: "{name}" is a reserved name. Choose another.'
        for name in providers
        if name in RESERVED_NAMES
    ]
    problems += [
        f"[providers.{name}]: {problem}"
        for name, spec in providers.items()
        for problem in spec.conflicts(providers)
    ]
    problems += [
        f'[mirrors]: both sides of "{prefix}" must be URLs that begin with http:// or https://.'
        for prefix, mirror in settings.mirrors.items()
        if not (is_web_url(prefix) and is_web_url(mirror))
    ]
    if settings.decision:
        problems += [f"[decision]: {problem}" for problem in settings.decision.conflicts(providers)]
    baseline = settings.run.baseline
    if baseline is not None and baseline not in providers:
        hint = did_you_mean(baseline, providers) or " Name one of the [providers] tables."
        problems.append(f'[run]: the baseline "{baseline}" is not a provider.{hint}')
    return problems

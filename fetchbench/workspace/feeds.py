"""The `[feeds.NAME]` tables of bench.toml. They are read only for drafting, and never stored."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from fetchbench.config.fields import Text, convert
from fetchbench.config.toml import read_toml
from fetchbench.config.variables import not_set
from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean, display_path
from fetchbench.workspace import Workspace
from fetchbench.workspace.presets import overlay


class FeedSpec(Struct, frozen=True, kw_only=True):
    """docs/drafting.md explains each field."""

    use: str | None = None
    url: Text
    base_url: str | None = None
    names: tuple[Text, ...] = ()
    headers: dict[str, str] = {}
    per_minute: Annotated[float, Meta(gt=0)] | None = None
    items: str | None = None
    question: Text
    source: Text
    facts: tuple[Text, ...]
    stale: tuple[str, ...] = ()
    event_date: str | None = None
    class_: str = field(default="fresh", name="class")

    def problems(self) -> Iterator[str]:
        if not self.facts:
            yield '"facts" is empty. Give one, such as ["{version}"].'
        if "{base_url}" in self.url and not self.base_url:
            yield (
                '"base_url" is missing. Give the address of your registry or its mirror, as in '
                'base_url = "https://registry.example".'
            )
        if "{listed}" in self.url and not self.names:
            yield '"names" is missing. List what to ask about, as in names = ["a", "b"].'
        if self.names and "{listed}" not in self.url:
            yield '"url" must hold {listed}, where each of "names" goes.'


def feed_presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def load_feed(workspace: Workspace, name: str) -> FeedSpec:
    """A feed of bench.toml, or else a preset of that name. `${NAME}` is left as written."""
    path, presets = workspace.root / "bench.toml", feed_presets()
    feeds = read_toml(path).get("feeds", {}) if path.exists() else {}
    if not isinstance(feeds, dict) or not all(isinstance(t, dict) for t in feeds.values()):
        raise InputError(f"{display_path(path)}: give each feed a table of its own: [feeds.NAME].")
    where = f"{display_path(path)}: [feeds.{name}]"
    if name not in feeds and name not in presets:
        known = [*feeds, *presets]
        hint = did_you_mean(name, known) or f" Add [feeds.{name}], or use: {', '.join(known)}."
        raise InputError(f'bench.toml has no feed "{name}".{hint}')
    table = feeds.get(name, {})
    if use := table.get("use", name if name in presets and "question" not in table else None):
        if str(use) not in presets:
            hint = did_you_mean(str(use), presets) or f" Choose from: {', '.join(presets)}."
            raise InputError(f'{where}: there is no feed preset "{use}".{hint}')
        table = overlay(presets[use], table, where) | {"use": use}
    sent = {key: table[key] for key in ("url", "base_url", "headers") if key in table}
    spec = convert(table | workspace.secrets.hide_literals(sent, name), FeedSpec, where)
    problems = list(spec.problems())
    if unset := workspace.secrets.unset([spec.url, spec.base_url, spec.headers]):
        problems.append(f"{not_set(unset)}.")
    if problems:
        raise InputError(*(f"{where}: {problem}" for problem in problems))
    return spec

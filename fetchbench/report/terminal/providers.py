"""The list of presets and providers, and the outcome of `providers check`."""

import json
from collections.abc import Sequence
from typing import get_args

from rich.console import Console
from rich.text import Text

from fetchbench.providers.payloads import NOT_JSON, parse_json
from fetchbench.providers.spec import Kind
from fetchbench.report.escaping import inert
from fetchbench.report.numbers import dollars, duration
from fetchbench.report.providers import (
    Catalogue,
    CheckResult,
    KeyVariable,
    ListedPreset,
    ListedProvider,
    ShownExchange,
)
from fetchbench.report.table import Styled, Table
from fetchbench.report.terminal.screen import indented, print_table, shown
from fetchbench.wording import counted

# How many characters are shown.
_OF_A_BODY, _OF_ONE_TEXT, _OF_EACH_RESULT = 2500, 1200, 180


def print_catalogue(console: Console, catalogue: Catalogue) -> None:
    _print_presets(console, catalogue.presets)
    if catalogue.providers:
        _print_providers(console, catalogue.providers)


def _print_presets(console: Console, presets: Sequence[ListedPreset]) -> None:
    table = Table("preset", "per 1k, and other profiles", "key")
    for kind in get_args(Kind):
        if table:
            table.add_row()
        for preset in (preset for preset in presets if preset.kind == kind):
            priced = (f"{p.name} {_per_thousand(p.price)}" for p in preset.profiles)
            profiles = (each.removeprefix("default ") for each in priced)
            key, *more = _keys(preset.keys, unset="")
            table.add_row(preset.name, ", ".join(profiles), key)
            for key in more:
                table.add_row("", "", key)
    console.print("Presets", style="bold")
    print_table(console, table)
    dates = [p.price_date for preset in presets for p in preset.profiles if p.price_date]
    for note in (
        f"List prices of 1,000 calls, from {min(dates)} to {max(dates)}. ? is unknown.",
        'To use a preset, add [providers.NAME] to bench.toml, with use = "PRESET".',
    ):
        console.print(indented(note, 1, "dim"))


def _print_providers(console: Console, providers: Sequence[ListedProvider]) -> None:
    console.print("\nIn bench.toml", style="bold")
    headings, figures = ("provider", "kind", "preset", "key"), ("per 1k", "price date")
    table = Table(*headings, figures=figures, spare=("price date", "kind", "preset"))
    for each in providers:
        profile = "" if each.profile in (None, "default") else f" ({each.profile})"
        preset_used = (each.preset or "") + profile
        prices = (_per_thousand(each.price), str(each.price_date or ""))
        key, *more = _keys(each.keys)
        table.add_row(each.name, each.kind, preset_used, key, *prices)
        for key in more:
            table.add_row("", "", "", key)
    print_table(console, table)
    console.print(indented("To try one: fetchbench providers check NAME", 1, "dim"))


def _per_thousand(price: float | None) -> str:
    return "?" if price is None else dollars(price * 1000).removesuffix(".00")


def _keys(keys: Sequence[KeyVariable], unset: str = " (unset)") -> list[Styled]:
    """A line for each."""

    def described(key: KeyVariable) -> Styled:
        state = " (set)" if key.is_set else " (optional)" if key.optional else unset
        return Styled(key.name + state, "good" if key.is_set else "muted")

    return list(map(described, keys)) or [Styled("none needed", "muted")]


def print_check(console: Console, check: CheckResult, *, raw: bool) -> None:
    for exchange in check.exchanges:
        _print_exchange(console, exchange, raw=raw, doubted=not check.ok)
    ranked = len(check.results) > 1 or any(result.url for result in check.results)
    if any(result.graded_text or result.url for result in check.results):
        console.print(f"Read as {counted(len(check.results), 'result')}", style="bold")
        for rank, result in enumerate(check.results, 1):
            if ranked:
                console.print(indented(f"{rank}. {result.title or 'no title'}"))
                console.print(indented(result.url or "no URL", 5, "dim"))
            text = _cut(result.text, _OF_EACH_RESULT if ranked else _OF_ONE_TEXT)
            console.print(indented(text or "no text", 5 if ranked else 2))
    for url in check.citations:
        console.print(indented(f"cites {url}", style="dim"))
    for name, path in check.paths_not_found.items():
        console.print(shown(f'{name} = "{path}" finds nothing in this reply.', "yellow"))
    if check.cost is not None:
        console.print(f"The call cost {dollars(check.cost)}.")
    console.print(shown(_conclusion(check), "green" if check.ok else "yellow"))


def _print_exchange(console: Console, seen: ShownExchange, *, raw: bool, doubted: bool) -> None:
    console.print(Text("Request ", "bold") + shown(f"{seen.method} {seen.url}"), soft_wrap=True)
    for name, value in seen.headers.items():
        console.print(indented(f"{name}: {value}", style="dim"))
    if seen.request:
        console.print(indented(_cut(seen.request, None if raw else _OF_A_BODY)))
    said = seen.error or (f"HTTP {seen.status}" if seen.status else "")
    parts = filter(None, (said, counted(len(seen.reply), "character"), duration(seen.latency_ms)))
    console.print(Text("Reply ", "bold") + shown(", ".join(parts)))
    if raw or doubted:
        for text in filter(None, (_laid_out(seen.reply), seen.stderr)):
            console.print(indented(Text(inert(_cut(text, None if raw else _OF_A_BODY)))))
    console.print()


def _laid_out(reply: str) -> str:
    data = parse_json(reply.encode())
    return reply if data is NOT_JSON else json.dumps(data, indent=2, ensure_ascii=False)


def _cut(text: str, most: int | None) -> str:
    if most is None or len(text) <= most:
        return text
    return f"{text[:most].rstrip()}… ({len(text):,} characters in all)"


def _conclusion(check: CheckResult) -> str:
    if check.ok:
        return f"{check.provider} works."
    if check.outcome != "answered":
        return f"{check.provider} did not answer: {check.reason.rstrip('.')}."
    if check.paths_not_found:
        return f"Mend [providers.{check.provider}] in bench.toml to fit the reply above."
    return f"{check.provider} answered with no text. Try another question or page."

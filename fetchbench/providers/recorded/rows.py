"""Parsing a log, in JSON Lines or as a TREC run, and naming each bad row by its line."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from fetchbench.errors import InputError
from fetchbench.providers.mapping.paths import search
from fetchbench.providers.mapping.read import is_error
from fetchbench.providers.payloads import as_cost, as_number, parse_json, string, tables
from fetchbench.providers.recorded.read import as_time
from fetchbench.providers.recorded.spec import RecordedSpec
from fetchbench.providers.spec import MOST_NAMED
from fetchbench.urls import is_web_url
from fetchbench.wording import listed

_Problems = defaultdict[str, list[str]]  # from what is wrong, to the places where it is


class LogRow(NamedTuple):
    place: str  # such as "line 3"
    id: str
    asked: str  # its query or URL
    body: bytes  # JSON
    latency_ms: float | None
    holds: set[str]  # which of "text" and "url" its results have


def parse_log(text: str, spec: RecordedSpec) -> list[LogRow]:
    """Raises an InputError that names the bad rows, with those that are bad alike together."""
    problems: _Problems = defaultdict(list)
    rows = []
    for place, body in _entries(text, spec, problems):
        row = parse_json(body)
        if problem := next(_problems(row, spec), None):
            problems[problem].append(place)
            continue
        holds = {name for name in ("text", "url") if any(_values(row, name, spec))}
        latency_ms = as_number(search(spec.logged.latency_ms, row))
        rows.append(LogRow(place, *_names(row, spec), body, latency_ms, holds))
    if problems:
        raise InputError(
            *(f"{spec.recorded}, {listed(at, MOST_NAMED)}: {what}" for what, at in problems.items())
        )
    return rows


def _entries(text: str, spec: RecordedSpec, problems: _Problems) -> list[tuple[str, bytes]]:
    """Each row's place and JSON. A file that is one JSON array will do too."""
    if text.lstrip().startswith("[") and isinstance(array := parse_json(text.encode()), list):
        return [(f"item {n}", orjson.dumps(row)) for n, row in enumerate(array, start=1)]
    numbered = enumerate(map(str.strip, text.split("\n")), start=1)
    lines = [(n, line) for n, line in numbered if line and not line.startswith(("#", "//"))]
    if spec.kind == "search" and not any(line.startswith(("{", "[")) for _, line in lines):
        lines = _from_trec(lines, problems)
    return [(f"line {number}", line.removesuffix(",").encode()) for number, line in lines]


def _names(row: Any, spec: RecordedSpec) -> tuple[str, str]:
    id = search(spec.logged.id, row)
    asked = search(spec.logged.url if spec.kind == "fetch" else spec.logged.query, row)
    return (str(id) if type(id) is int else string(id).strip()), string(asked).strip()


def _items(row: Any, spec: RecordedSpec) -> list[Any]:
    items = search(spec.results, row) if spec.results else row
    return items if isinstance(items, list) else [items]


def _values(row: Any, field: str, spec: RecordedSpec) -> list[Any]:
    """Of each result that has this field, even as null."""
    items, path = _items(row, spec), getattr(spec.fields, field)
    bare = [item for item in items if field == "url" and isinstance(item, str)]
    found = ((item, search(path, item)) for item in tables(items) if path)
    return bare + [value for item, value in found if value is not None or path in item]


def _problems(row: Any, spec: RecordedSpec) -> Iterator[str]:
    if not isinstance(row, dict):
        yield "it is not a JSON object. Write each row whole, on one line"
        return
    logged = spec.logged
    if not any(_names(row, spec)):
        asked = logged.url if spec.kind == "fetch" else logged.query
        yield f'it has no "{logged.id}" or "{asked}". Add one, or give its path in "logged"'
    optional = (
        (logged.latency_ms, as_number, "a number of milliseconds"),
        (spec.cost or "cost", as_cost, "a number of US dollars"),
        (logged.at, as_time, "a time such as 2026-11-07T18:00:00Z"),
    )
    for path, read, wanted in optional:
        if (value := search(path, row)) not in (None, "") and read(value) is None:
            yield f'"{path}" must be {wanted}'
    if not (is_error(row) or spec.signals):  # a call that failed may have logged no more
        yield from _content_problems(row, spec)


def _content_problems(row: dict[str, Any], spec: RecordedSpec) -> Iterator[str]:
    items = _items(row, spec)
    if spec.kind != "search":
        if not spec.results and not spec.fields.base64 and not _values(row, "text", spec):
            yield f'it has no "{spec.fields.text}". Add it, or give its path in "fields.text"'
    elif row.get(spec.results or "", ...) is None:
        return  # as Go and many a database write an empty list
    elif not isinstance(search(spec.results or "", row), list):
        yield f'"{spec.results}" must be a list. Add it, or give its path in "results"'
    elif not all(isinstance(item, dict) or is_web_url(string(item)) for item in items):
        yield "each result must be a URL, or an object with url, title and text"
    elif items and not (_values(row, "url", spec) or _values(row, "text", spec)):
        yield 'its results have no URL or text. Give their paths in "fields"'


def _from_trec(lines: list[tuple[int, str]], problems: _Problems) -> list[tuple[int, str]]:
    """A row for each question. As in trec_eval, the score decides the order, and not the rank."""
    ranked: defaultdict[str, list[tuple[float, int, int, str]]] = defaultdict(list)
    for number, line in lines:
        try:
            id, _, url, rank, score, _tag = line.split(maxsplit=5)
            place = -float(score), int(rank), number, url
        except ValueError:
            place = None
        if place is None or math.isnan(place[0]):
            problems['it is not JSON, nor "ID Q0 URL RANK SCORE TAG"'].append(f"line {number}")
        elif not is_web_url(url):
            problems["its third column must be the result's URL"].append(f"line {number}")
        else:
            ranked[id].append(place)
    rows = []
    for id, places in ranked.items():
        results = [{"url": url} for *_, url in sorted(places)]
        rows.append((places[0][2], orjson.dumps({"id": id, "results": results}).decode()))
    return rows

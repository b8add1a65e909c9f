"""Load answer keys and page sets, and report all their mistakes at once."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from fetchbench.config.fields import FieldPath, Mistake, coerce
from fetchbench.config.positions import Layout
from fetchbench.errors import Problems
from fetchbench.match import regex_error
from fetchbench.model import Question, TruthPage
from fetchbench.urls import is_web_url
from fetchbench.workspace.entries import EntryFile

Entry = TypeVar("Entry", Question, TruthPage)
Table = dict[str, Any]

FACT_FIELDS = ("facts", "stale")
_URL_FIELDS = ("source", "also", "url")

# TOML reads [1,500] as two numbers and 0x10 as 16, so these would change without a word.
_MISREAD_NUMBER = re.compile(r"\d,\d{3}\b|\d_\d|\b0[xob]|\+\d")


class FactTable(msgspec.Struct, frozen=True):
    """A fact in its long form: one of `text`, `any` or `regex`, and optionally `near`."""

    text: str | None = None
    any: tuple[str, ...] = ()
    regex: str | None = None
    near: tuple[str, ...] = ()


def load_questions(paths: Iterable[Path]) -> tuple[Question, ...]:
    return _load(paths, "question", read_question)


def load_pages(paths: Iterable[Path]) -> tuple[TruthPage, ...]:
    return _load(paths, "page", read_page)


def read_question(table: Mapping[str, Any]) -> Question | list[Mistake]:
    """One `[[question]]` as it is written in a key, or what is wrong with it."""
    plain = {name: value for name, value in table.items() if name not in FACT_FIELDS}
    fields, mistakes = _read_fields(plain, Question, required=("id", "question"))
    for name in FACT_FIELDS:
        written = table.get(name, [])
        items = written if isinstance(written, list) else [written]
        fields[name] = [_read_fact(item, (name, n), mistakes) for n, item in enumerate(items)]
    misspelt = any('mean "facts"' in mistake.complaint for mistake in mistakes)
    if not (fields["facts"] or fields.get("skip") or misspelt):
        remedy = 'Add facts = ["..."], or skip = "draft" to leave the question out for now.'
        mistakes.append(Mistake(("facts",), f"is missing or empty. {remedy}"))
    return mistakes or msgspec.convert(fields, Question)


def read_page(table: Mapping[str, Any]) -> TruthPage | list[Mistake]:
    """One `[[page]]` as it is written in a page set, or what is wrong with it."""
    fields, mistakes = _read_fields(table, TruthPage, required=("id", "url"))
    if fields.get("wait", 0) < 0:
        mistakes.append(Mistake(("wait",), "must be 0 or more."))
    return mistakes or msgspec.convert(fields, TruthPage)


def without_logins(entries: Iterable[Entry], take: Callable[[str], str]) -> tuple[Entry, ...]:
    """`take` removes a URL's `user:password@`, so that no run stores one."""

    def bare(entry: Entry) -> Entry:
        if isinstance(entry, TruthPage):
            return replace(entry, url=take(entry.url))
        return replace(entry, source=(*map(take, entry.source),), also=(*map(take, entry.also),))

    return tuple(map(bare, entries))


def id_of(table: Table) -> str:
    return _trim(str(table.get("id", "")))


def _read_fields(
    table: Mapping[str, Any], entry_type: type[Entry], required: tuple[str, ...]
) -> tuple[Table, list[Mistake]]:
    """Padding is dropped, and a blank optional field is the same as none."""
    coerced, mistakes = coerce(table, entry_type)
    fields = {}
    for name, value in coerced.items():
        if isinstance(value, list):
            value = [text for item in value if isinstance(item, str) and (text := _trim(item))]
        elif isinstance(value, str) and not (value := _trim(value)) and name in required:
            mistakes.append(Mistake((name,), "is empty. Give it a value."))
        if value not in ("", None):
            fields[name] = value
    for name in _URL_FIELDS:
        urls = fields.get(name, ())
        if not all(map(is_web_url, [urls] if isinstance(urls, str) else urls)):
            remedy = (
                "" if name == "url" else ' Write several as a list: ["https://…", "https://…"].'
            )
            complaint = f"must be a whole URL that starts with https:// or http://.{remedy}"
            mistakes.append(Mistake((name,), complaint))
    return fields, mistakes


def _trim(text: str) -> str:
    """Pasting brings no-break spaces, which would reach a provider as part of the query."""
    return text.replace("\xa0", " ").strip()


def _read_fact(written: Any, path: FieldPath, mistakes: list[Mistake]) -> Table:
    if isinstance(written, str) and written.strip():
        return {"any": [written.strip()]}
    if isinstance(written, list):
        mistakes.append(Mistake(path, 'is a list. Write alternatives as { any = ["a", "b"] }.'))
        return {}
    fact, found = coerce(written, str | FactTable)
    if found:
        mistakes.extend(Mistake((*path, *inner), complaint) for inner, complaint in found)
        return {}
    fact = {"text": fact} if isinstance(fact, str) else fact
    wordings = [
        text.strip() for text in ([fact["text"]] if "text" in fact else fact.get("any", []))
    ]
    near = [phrase.strip() for phrase in fact.get("near", [])]
    regex = fact.get("regex")
    if len(fact.keys() - {"near"}) != 1:
        mistakes.append(Mistake(path, 'needs exactly one of "text", "any" and "regex".'))
    elif not (wordings or regex) or not all(wordings + near):
        mistakes.append(Mistake(path, "is empty, or has an empty part. Fill it in or remove it."))
    elif regex and (error := regex_error(regex)):
        remedy = "RE2 has no lookaround or backreferences; `near` can ask for context."
        mistakes.append(Mistake(path, f"is not a valid regex: {error.rstrip('.')}. {remedy}"))
    return {"any": wordings, "regex": regex, "near": near}


def _load(
    paths: Iterable[Path], kind: str, read: Callable[[Table], Entry | list[Mistake]]
) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    problems = Problems()
    first_use: dict[str, tuple[EntryFile, int]] = {}
    for path in paths:
        with problems.collecting():
            file = EntryFile(path, kind)
            for index, table in enumerate(file.tables):
                entry, name = read(table), id_of(table)
                mistakes = list(_misread_numbers(table, file.layout, index))
                if isinstance(entry, list):
                    mistakes += entry
                else:
                    entries.append(entry)
                if name and (first := first_use.setdefault(name, (file, index))) != (file, index):
                    other = first[0].place(first[1], "id")
                    mistakes.append(Mistake(("id",), f"is already used at {other}. Rename one."))
                file.add_problems(index, name, mistakes)
            problems += file.problems
    problems.raise_any()
    return tuple(entries)


def _misread_numbers(table: Table, layout: Layout, index: int) -> Iterator[Mistake]:
    for name in (*FACT_FIELDS, "phrases"):
        if _holds_number(table.get(name)) and (
            found := _MISREAD_NUMBER.search(layout.unquoted(index, name))
        ):
            effect = "split at its comma" if "," in found[0] else "rewritten"
            yield Mistake(
                (name,), f"has an unquoted number that would be {effect}. Put it in quotes."
            )


def _holds_number(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_number, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int)

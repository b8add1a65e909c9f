"""Edit keys and page sets in place, keeping their comments, order, line ends and encoding.

Each edit reads the file afresh under a lock. Only the entries that change pass through tomlkit.
The result is read back with tomllib, and replaces the file only if it says what was meant.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from fetchbench.authoring.naming import gist, unused_id
from fetchbench.config.files import SavedText, locked, read_saved, replace_file
from fetchbench.config.positions import Layout, has_comment
from fetchbench.config.toml import parse_toml, read_toml
from fetchbench.errors import InputError
from fetchbench.model import Fact, Question, TruthPage
from fetchbench.wording import display_path
from fetchbench.workspace.keys import Table, entry_tables, id_of, read_page, read_question

Kind = Literal["question", "page"]
Entry = TypeVar("Entry", bound=Question | TruthPage)

_LINE_WIDTH = 100
_LONE_IF_SINGLE = ("source", "quote")
_NOT_VERIFIED = ("checked", "class", "note", "public", "tags")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_UNSAFE = re.compile('["\\\\\0-\x1f\x7f-\x9f\u2028\u2029\ufeff]')
_fields_of = cache(msgspec.structs.fields)


def as_table(entry: Question | TruthPage) -> Table:
    """An entry as a person would write it: short forms, and no field that has its default."""
    return {
        field.encode_name: _written(field.name, getattr(entry, field.name))
        for field in _fields_of(type(entry))
        if getattr(entry, field.name) != field.default
    }


def toml_value(value: object) -> str:
    if isinstance(value, str):
        if "\\" in value and re.fullmatch(r"[ -&(-~]+", value):  # plain ASCII, with no apostrophe
            return f"'{value}'"
        return '"' + _UNSAFE.sub(lambda hit: _ESCAPES.get(hit[0]) or _escape(hit[0]), value) + '"'
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{k} = {toml_value(v)}' for k, v in value.items())} }}"
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    return str(value).lower()


def render(entry: Question | TruthPage) -> str:
    lines = [f"{name} = {_laid_out(name, value)}" for name, value in as_table(entry).items()]
    return "\n".join([f"[[{_kind(entry)}]]", *lines, ""])


def append_entries(path: Path, entries: Sequence[Entry], comment: str = "") -> list[Entry]:
    """Add entries of one kind to the end of a file, which is made if need be.

    Returns them as written. Another command may have added to the workspace since it was loaded,
    so a question that is now there is dropped, and an id that is now taken gets a number.
    """
    if not entries:
        return []
    kind = _kind(entries[0])
    with locked(path):
        saved = read_saved(path) if path.exists() else SavedText()
        document, text = parse_toml(saved.text, path), saved.text
        if document.keys() - {kind}:
            raise InputError(
                f"{display_path(path)} holds something other than [[{kind}]] entries, so nothing "
                "was written. Name another file with -o."
            )
        present = entry_tables(document, kind)
        added = _still_new(entries, [*present, *_tables_beside(path, kind)])
        tables = [as_table(entry) for entry in added]
        for table in tables:
            _read_entry(path, kind, table)
        if kind in document and not Layout(text, kind).blocks:
            text = _with_headers(text, kind)
        heading = "".join(f"# {_printable(line)}\n" for line in comment.splitlines())
        parts = [text.rstrip("\n") + "\n" if text.strip() else "", heading]
        if added:
            text = "\n".join([*filter(None, parts), *map(render, added)])
            _save(path, saved, text, kind, [*present, *tables])
    return added


def set_fields(
    paths: Iterable[Path],
    kind: Kind,
    changes: Mapping[str, Mapping[str, object]],
    seen: Iterable[Question | TruthPage] = (),
) -> list[str]:
    """Set fields of the entries with these ids, in whichever of the files each one stands.

    Values are the model's: text, dates, Facts, or sequences of them. None removes a field.
    `seen` are the entries as they were verified. One that has since been edited or removed is
    left alone, and its id is returned.
    """
    verified = {entry.id: entry for entry in seen}
    pending = dict(changes)
    for path in paths:
        if not pending or not path.exists():
            continue
        with locked(path):
            saved = read_saved(path)
            tables = entry_tables(parse_toml(saved.text, path), kind)
            edits = {
                n: pending.pop(id_of(table))
                for n, table in enumerate(tables)
                if id_of(table) in pending and not _differs(table, verified.get(id_of(table)))
            }
            if edits:
                _save(path, saved, _edit(path, saved.text, kind, tables, edits), kind, tables)
    return list(pending)


def _differs(table: Table, seen: Question | TruthPage | None) -> bool:
    if seen is None:
        return False
    now = read_question(table) if isinstance(seen, Question) else read_page(table)
    ignored = dict.fromkeys(_NOT_VERIFIED)
    return isinstance(now, list) or as_table(now) | ignored != as_table(seen) | ignored


def _tables_beside(path: Path, kind: Kind) -> list[Table]:
    """The entries of the workspace's other files, with which this one shares its ids."""
    tables = []
    for other in path.parent.glob("[!.]*.toml") if path.parent.name in ("keys", "pages") else ():
        if other != path:
            with suppress(InputError):  # someone is half-way through editing it
                tables += entry_tables(read_toml(other), kind)
    return tables


def _still_new(entries: Sequence[Entry], present: Sequence[Table]) -> list[Entry]:
    taken = set(map(id_of, present))
    asked = {gist(str(table.get("question"))) for table in present}
    new = []
    for entry in entries:
        if not (isinstance(entry, Question) and gist(entry.question) in asked):
            new.append(msgspec.structs.replace(entry, id=unused_id(entry.id, taken)))
            taken.add(new[-1].id)
    return new


def _with_headers(text: str, kind: Kind) -> str:
    """Rewrite `question = [{…}]`, as TOML writers leave it, since no [[question]] may follow it."""
    import tomlkit

    document = tomlkit.parse(text)
    inline = document.pop(kind)
    if has_comment(inline.as_string()):
        return text  # they would be lost, so the edit is refused
    return document.as_string() + (tomlkit.dumps({kind: inline.unwrap()}) if inline else "")


def _edit(
    path: Path,
    text: str,
    kind: Kind,
    tables: list[Table],
    edits: Mapping[int, Mapping[str, object]],
) -> str:
    """Give the edited text, and bring `tables` up to date as a check on it."""
    import tomlkit

    blocks = Layout(text, kind).blocks
    if len(blocks) == len(tables):
        stretches = [(blocks[n].start, blocks[n].end, [(n, 0)]) for n in edits]
    else:  # entries written as inline tables
        stretches = [(0, len(text.rstrip("\n")), [(n, n) for n in edits])]
    pieces, done = [], 0
    for start, end, entries in stretches:
        document = tomlkit.parse(text[start:end] + "\n")
        for index, position in entries:
            before = as_table(_read_entry(path, kind, tables[index]))
            for name, value in edits[index].items():
                target = entry_tables(document, kind)[position]
                _set(target, name, before.get(name), _written(name, value))
                tables[index].pop(name, None)
                if name in target:
                    tables[index][name] = target.unwrap()[name]
            _read_entry(path, kind, tables[index])
        pieces += [text[done:start], document.as_string().rstrip("\n")]
        done = end
    return "".join([*pieces, text[done:]])


def _set(table: Any, name: str, old: object, new: object) -> None:
    import tomlkit

    if new is None:
        table.pop(name, None)
    elif new != old and isinstance(table.get(name), tomlkit.items.Array):
        # Item by item, so that the others keep their spelling and their comments.
        array, olds, news = table[name], _listed(old), _listed(new)
        olds = olds if len(olds) == len(array) else []
        for n, item in enumerate(news):
            if n >= len(array):
                array.append(tomlkit.value(toml_value(item)))
            elif n >= len(olds) or olds[n] != item:
                array[n] = tomlkit.value(toml_value(item))
        while len(array) > len(news):
            del array[-1]
    elif new != old:
        table[name] = tomlkit.value(_laid_out(name, new))


def _save(path: Path, saved: SavedText, text: str, kind: Kind, expected: list[Table]) -> None:
    if text == saved.text:
        return
    if saved.encoding == "cp1252":
        text = "".join(c if c.encode("cp1252", "ignore") else _escape(c) for c in text)
    try:
        intact = entry_tables(tomllib.loads(text), kind) == expected
        data = saved.encode(text)
    except (tomllib.TOMLDecodeError, UnicodeError):
        intact = False
    if not intact:
        raise InputError(
            f"{display_path(path)}: cannot be edited safely, and was left as it was. "
            f"Check that each entry begins with a line that reads [[{kind}]]."
        )
    if path.exists() and read_saved(path) != saved:  # a person's editor takes no lock
        raise InputError(
            f"{display_path(path)}: something else changed it just now. Run the command again."
        )
    replace_file(path, data)


def _read_entry(path: Path, kind: Kind, table: Table) -> Question | TruthPage:
    entry = read_question(table) if kind == "question" else read_page(table)
    if isinstance(entry, list):
        raise InputError(*(f'{display_path(path)}: {kind} "{id_of(table)}": {m}' for m in entry))
    return entry


def _written(name: str, value: object) -> object:
    if isinstance(value, Fact):
        fact: Table = {"regex": value.regex} if value.regex else {"any": list(value.any)}
        if len(value.any) == 1:
            fact = {"text": value.any[0]}
        if value.near:
            return fact | {"near": list(value.near) if len(value.near) > 1 else value.near[0]}
        return fact.get("text", fact)
    if isinstance(value, tuple | list):
        items = [_written("", item) for item in value]
        return items[0] if len(items) == 1 and name in _LONE_IF_SINGLE else items
    return value


def _laid_out(name: str, value: object) -> str:
    line = toml_value(value)
    if isinstance(value, list) and len(value) > 1 and len(f"{name} = {line}") > _LINE_WIDTH:
        return "[\n" + "".join(f"    {toml_value(item)},\n" for item in value) + "]"
    return line


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _kind(entry: Question | TruthPage) -> Kind:
    return "question" if isinstance(entry, Question) else "page"


def _escape(character: str) -> str:
    return f"\\u{ord(character):04X}" if ord(character) < 0x10000 else f"\\U{ord(character):08X}"


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else " " for c in line)

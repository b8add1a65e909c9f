"""Edit keys and page sets in place, keeping their comments, order, line ends and encoding.

Each edit reads the file afresh under a lock. Only the entries that change pass through tomlkit.
The result is read back with tomllib, and replaces the file only if it says what was meant.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from msgspec.structs import replace

from fetchbench.authoring.formatting import (
    Kind,
    as_table,
    escape,
    kind_of,
    laid_out,
    render,
    toml_value,
)
from fetchbench.authoring.words import normalised, printable, unused_id
from fetchbench.config.files import SavedText, check_output, locked, read_saved, replace_file
from fetchbench.config.positions import Layout, has_comment
from fetchbench.config.toml import parse_toml, read_toml
from fetchbench.config.variables import map_strings
from fetchbench.errors import InputError
from fetchbench.model import Question, TruthPage
from fetchbench.urls import without_login
from fetchbench.wording import display_path
from fetchbench.workspace import Workspace, toml_files
from fetchbench.workspace.entries import entry_tables
from fetchbench.workspace.keys import Table, id_of, read_page, read_question

Entry = TypeVar("Entry", bound=Question | TruthPage)

_NOT_VERIFIED = dict.fromkeys(("checked", "class", "note", "public", "tags"))


def key_file(workspace: Workspace, name: Path | None) -> Path:
    """Where new questions go. A bare name is a file in keys/."""
    if name is None and len(workspace.key_files) == 1:
        return workspace.key_files[0]
    name = name or Path("key")
    if name.suffix.lower() != ".toml":
        name = name.with_name(f"{name.name}.toml")
    in_keys = name.parent in (Path(), Path("keys"))
    path = workspace.root / "keys" / name.name if in_keys else name
    check_output(path, workspace.root, is_key=True)
    return path


def append_questions(
    path: Path, questions: Sequence[Question], comment: str = ""
) -> list[Question]:
    """Add to the end of a key, which is made if need be, and return the questions as written.

    Another command may have added to the workspace since it was loaded, so a question that is now
    there is dropped, and an id that is now taken gets a number.
    """
    if not questions:
        return []
    with locked(path):
        saved = read_saved(path) if path.exists() else SavedText()
        document, text = parse_toml(saved.text, path), saved.text
        if document.keys() - {"question"}:
            raise InputError(
                f"{display_path(path)} holds something other than [[question]] entries, so nothing "
                "was written. Name another file with -o."
            )
        present = entry_tables(document, "question")
        if not (added := _still_new(questions, [*present, *_tables_beside(path)])):
            return []
        tables = [as_table(question) for question in added]
        for table in tables:
            _read_entry(path, "question", table)
        if document and not Layout(text, "question").blocks:
            text = _with_headers(text)
        heading = "".join(f"# {printable(line)}\n" for line in comment.splitlines())
        parts = [text.rstrip("\n") + "\n" if text.strip() else "", heading]
        text = "\n".join([*filter(None, parts), *map(render, added)])
        _save(path, saved, text, "question", [*present, *tables])
    return added


def update_entries(paths: Iterable[Path], edits: Iterable[tuple[Entry, Entry]]) -> list[str]:
    """Each edit is an entry as it was read, and as it should be. Only what differs is written.

    An entry that has been edited or removed since it was read is left alone, and its id returned.
    """
    pending = {old.id: (old, new) for old, new in edits}
    for path in paths:
        if not pending or not path.exists():
            continue
        kind = kind_of(next(iter(pending.values()))[0])
        with locked(path):
            saved = read_saved(path)
            tables = entry_tables(parse_toml(saved.text, path), kind)
            changes = {
                n: _changes(*pending.pop(id))
                for n, table in enumerate(tables)
                if (id := id_of(table)) in pending and _is_still(table, pending[id][0])
            }
            if changes:
                _save(path, saved, _edit(path, saved.text, kind, tables, changes), kind, tables)
    return list(pending)


def _changes(old: Entry, new: Entry) -> Table:
    """None removes a field."""
    before, after = as_table(old), as_table(new)
    return {name: after.get(name) for name in after | before if after.get(name) != before.get(name)}


def _is_still(table: Table, seen: Question | TruthPage) -> bool:
    """Apart from what no source bears on, and from logins, which a loaded workspace leaves out."""

    def verified(entry: Question | TruthPage) -> object:
        return map_strings(as_table(entry) | _NOT_VERIFIED, without_login)

    now = read_question(table) if isinstance(seen, Question) else read_page(table)
    return not isinstance(now, list) and verified(now) == verified(seen)


def _tables_beside(path: Path) -> list[Table]:
    """The questions of the workspace's other keys, with which this one shares its ids."""
    tables = []
    for other in set(toml_files(path.parent)) - {path} if path.parent.name == "keys" else ():
        with suppress(InputError):  # someone is half-way through editing it
            tables += entry_tables(read_toml(other), "question")
    return tables


def _still_new(questions: Sequence[Question], present: Sequence[Table]) -> list[Question]:
    taken = set(map(id_of, present))
    asked = {normalised(str(table.get("question"))) for table in present}
    new = []
    for question in questions:
        if normalised(question.question) not in asked:
            new.append(replace(question, id=unused_id(question.id, taken)))
            taken.add(new[-1].id)
    return new


def _with_headers(text: str) -> str:
    """Rewrite `question = [{…}]`, as TOML writers leave it, since no [[question]] may follow it."""
    document = tomlkit.parse(text)
    inline = document.pop("question")
    if has_comment(inline.as_string()):
        return text  # they would be lost, so the edit is refused
    return document.as_string() + (tomlkit.dumps({"question": inline.unwrap()}) if inline else "")


def _edit(
    path: Path, text: str, kind: Kind, tables: list[Table], edits: Mapping[int, Table]
) -> str:
    """Give the edited text, and bring `tables` up to date as a check on it."""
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
                _set(target, name, before.get(name), value)
                tables[index].pop(name, None)
                if name in target:
                    tables[index][name] = target.unwrap()[name]
            _read_entry(path, kind, tables[index])
        pieces += [text[done:start], document.as_string().rstrip("\n")]
        done = end
    return "".join([*pieces, text[done:]])


def _set(table: Any, name: str, old: object, new: object) -> None:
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
        table[name] = tomlkit.value(laid_out(name, new))


def _save(path: Path, saved: SavedText, text: str, kind: Kind, expected: list[Table]) -> None:
    if text == saved.text:
        return
    if saved.encoding == "cp1252":
        text = "".join(c if c.encode("cp1252", "ignore") else escape(c) for c in text)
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


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]

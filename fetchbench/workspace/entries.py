"""Read a file of `[[entry]]` tables, and say on which line each mistake in it stands."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fetchbench.config.fields import Mistake
from fetchbench.config.files import read_text
from fetchbench.config.positions import Layout
from fetchbench.config.toml import parse_toml
from fetchbench.errors import InputError
from fetchbench.wording import did_you_mean, display_path

_HOMES = {"question": "keys/", "page": "pages/"}


class EntryFile:
    """A key, a page set or figures.toml. `problems` holds all that has been found wrong in it."""

    def __init__(self, path: Path, kind: str) -> None:
        text = read_text(path)
        document = parse_toml(text, path)
        self.path, self.kind, self.layout = path, kind, Layout(text, kind)
        self.tables: list[dict[str, Any]] = entry_tables(document, kind)
        if not all(isinstance(table, dict) for table in self.tables):
            raise InputError(self._stray(kind))
        self.problems = [self._stray(name) for name in document if name != kind]

    def place(self, index: int, field: str) -> str:
        """`keys/a.toml:12`, for a field of the entry at `index`."""
        line = self.layout.line(index, field)
        return display_path(self.path) + (f":{line}" if line else "")

    def add_problems(self, index: int, name: object, mistakes: Iterable[Mistake]) -> None:
        label = f'{self.kind} "{name}"' if name else f"{self.kind} number {index + 1}"
        for mistake in sorted(mistakes, key=lambda m: self.layout.line(index, m.field) or 0):
            self.problems.append(f"{self.place(index, mistake.field)}: {label}: {mistake}")

    def _stray(self, name: str) -> str:
        where = display_path(self.path)
        if name != self.kind and name in _HOMES:
            return f"{where}: [[{name}]] entries belong in a file in {_HOMES[name]}."
        hint = did_you_mean(name, {self.kind} - {name})
        return (
            f'{where}: "{name}" stands outside any entry.{hint} '
            f"Begin each entry with a line that reads [[{self.kind}]]."
        )


def entry_tables(document: Mapping[str, Any], kind: str) -> list[Any]:
    """The `[[kind]]` tables of a parsed file. A lone `[kind]` counts as one."""
    written = document.get(kind, [])
    return written if isinstance(written, list) else [written]

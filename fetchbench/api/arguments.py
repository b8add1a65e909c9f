"""Check what a caller passes, so that a wrong argument is an InputError that names it."""

import contextlib
import math
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from msgspec.structs import replace

from fetchbench.boards import checked_score
from fetchbench.config.files import usable_path
from fetchbench.errors import InputError, Problems
from fetchbench.model import Question
from fetchbench.urls import without_login
from fetchbench.workspace import Workspace, load_workspace, toml_files
from fetchbench.workspace.keys import load_questions, read_question, without_logins

T = TypeVar("T")
PathName = str | os.PathLike[str]
QuestionFields = Question | Mapping[str, Any]


def checked(value: T, kind: type | UnionType, name: str, wanted: str) -> T:
    if not isinstance(value, kind):
        # Not its value, which may hold a key.
        raise InputError(f"`{name}` must be {wanted}, not {type(value).__name__}.")
    return value


def as_list(value: object, kind: type | UnionType, name: str, wanted: str) -> list[Any]:
    """One item stands for a list of one."""
    value = _native(value)
    items = value if isinstance(value, Iterable) and not isinstance(value, kind) else [value]
    return [checked(item, kind, name, wanted) for item in items]


def as_flag(value: object, name: str) -> bool:
    """Text is refused, since "no" would count as true."""
    return bool(checked(_native(value), int | None, name, "True or False"))


def as_count(value: object, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` must be a whole number, from {least}.")
    return int(value)


def as_dollars(cap: float | Decimal | None) -> float | None:
    if cap is None:
        return None
    checked(cap, Real | Decimal, "max_cost", "a number of US dollars")
    with contextlib.suppress(OverflowError, ValueError):  # no float can hold it
        if not isinstance(cap, bool) and 0 <= float(cap) < math.inf:
            return float(cap)
    raise InputError("--max-cost is not a sum of money. Give US dollars from 0, such as 2.50.")


def as_score(rank_by: str | None) -> str | None:
    return checked_score(checked(rank_by, str | None, "rank_by", "the name of a score"))


def as_path(value: PathName, name: str, wanted: str = "a path") -> Path:
    return usable_path(checked(value, str | os.PathLike, name, wanted), wanted)


def as_paths(value: Iterable[PathName] | PathName, name: str) -> list[Path]:
    return [as_path(p, name) for p in as_list(value, str | os.PathLike, name, "a list of paths")]


def as_run_name(value: PathName, name: str = "run") -> Path:
    return as_path(value, name, 'a run\'s id, its folder, its bundle or "latest"')


def root_of(workspace: Workspace | PathName) -> Path:
    if isinstance(workspace, Workspace):
        return workspace.root
    return as_path(workspace, "workspace", "a Workspace or a folder")


def as_workspace(
    workspace: Workspace | PathName, questions: Iterable[QuestionFields] | None = None
) -> Workspace:
    """`questions` stand in place of the files in keys/ and pages/, so any folder will do."""
    if questions is None:
        return workspace if isinstance(workspace, Workspace) else load_workspace(root_of(workspace))
    given = _as_questions(questions)
    if not isinstance(workspace, Workspace):
        workspace = Workspace.without_keys(root_of(workspace))
    return replace(workspace, questions=given, key_files=(), pages=(), page_files=())


def _as_questions(given: Iterable[QuestionFields]) -> tuple[Question, ...]:
    """Held to the same rules as a key's file, with every mistake reported at once."""
    questions: dict[str, Question] = {}
    problems = Problems()
    wanted = 'a list of dicts, as in a key or from a data frame\'s to_dict("records")'
    for number, entry in enumerate(as_list(given, Question | Mapping, "questions", wanted)):
        read = entry if isinstance(entry, Question) else read_question(_as_toml(entry))
        if isinstance(read, list):
            problems += [f"questions[{number}]: {mistake}" for mistake in read]
        elif read.id in questions:
            problems.append(f'questions[{number}]: the id "{read.id}" is used twice. Rename one.')
        else:
            questions[read.id] = read
    problems.raise_any()
    return tuple(questions.values())


def _as_toml(value: Any) -> Any:
    """As a key's file would give it: lists for tuples, and no entry for None or for NaN."""
    if isinstance(value := _native(value), Mapping):
        items = {str(name): _as_toml(item) for name, item in value.items()}
        # Only a data frame's blanks (NaN, NaT and NA) are not equal to themselves.
        return {name: v for name, v in items.items() if v is not None and (v == v) is True}
    return [*map(_as_toml, value)] if isinstance(value, list | tuple) else value


def _native(value: Any) -> Any:
    """NumPy's arrays and scalars as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def as_key(keys: Iterable[PathName] | PathName) -> tuple[Question, ...] | None:
    """The questions in these files and folders, or None for the key that the run holds."""
    if not (paths := as_paths(keys, "keys")):
        return None
    questions = load_questions(file for path in paths for file in _key_files(path))
    return without_logins(questions, without_login)


def _key_files(path: Path) -> tuple[Path, ...]:
    if not path.is_dir():
        return (path,)
    if not (files := toml_files(path / "keys") or toml_files(path)):
        raise InputError(f"{path} has no key in it. Name a .toml file, or a folder of them.")
    return files

"""A folder with bench.toml, keys/, pages/ and snapshots/, loaded and validated."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

from fetchbench.config.secrets import Secrets
from fetchbench.errors import InputError
from fetchbench.model import Question, TruthPage
from fetchbench.workspace.keys import load_pages, load_questions
from fetchbench.workspace.logins import (
    pages_without_logins,
    questions_without_logins,
    settings_without_logins,
)
from fetchbench.workspace.settings import Settings, load_settings

T = TypeVar("T")

TEMPLATE = Path(__file__).with_name("template")  # the files that `init` writes


class Workspace(Struct, frozen=True, kw_only=True):
    root: Path
    settings: Settings
    secrets: Secrets
    questions: tuple[Question, ...] = ()
    pages: tuple[TruthPage, ...] = ()
    key_files: tuple[Path, ...] = ()
    page_files: tuple[Path, ...] = ()
    functions: Mapping[str, Callable[..., Any]] = {}  # providers given in code; never stored

    def __post_init__(self) -> None:
        take = self.secrets.take_login
        force_setattr(self, "questions", questions_without_logins(self.questions, take))
        force_setattr(self, "pages", pages_without_logins(self.pages, take))
        force_setattr(self, "settings", settings_without_logins(self.settings, take))

    @classmethod
    def without_keys(cls, folder: Path) -> "Workspace":
        """The settings of any folder, whatever its keys hold, and the defaults if it has none."""
        root = folder.absolute()
        secrets = Secrets.of_workspace(root)
        return cls(root=root, settings=load_settings(root / "bench.toml", secrets), secrets=secrets)


def load_workspace(folder: str | Path = ".") -> Workspace:
    """Load a workspace, or raise an InputError that lists every mistake in it."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"`folder` must be a path, not {type(folder).__name__}.")
    root = Path(folder).absolute()
    if not (root / "bench.toml").is_file() and not (root / "keys").is_dir():
        raise InputError(
            f"{root} is not a workspace: it has no bench.toml. Make one with `fetchbench init`, "
            "or name another folder with -C."
        )
    problems: list[str] = []

    def collect(load: Callable[[], T], instead: T) -> T:
        try:
            return load()
        except InputError as error:
            problems.extend(error.problems)
            return instead

    key_files, page_files = toml_files(root / "keys"), toml_files(root / "pages")
    secrets = Secrets.of_workspace(root)
    workspace = Workspace(
        root=root,
        settings=collect(lambda: load_settings(root / "bench.toml", secrets), Settings()),
        secrets=secrets,
        questions=collect(lambda: load_questions(key_files), ()),
        pages=collect(lambda: load_pages(page_files), ()),
        key_files=key_files,
        page_files=page_files,
    )
    if problems:
        raise InputError(*problems)
    return workspace


def toml_files(folder: Path) -> tuple[Path, ...]:
    """Hidden files are an editor's or macOS's leavings, such as ._key.toml."""
    found = (path for path in folder.glob("*") if path.suffix.lower() == ".toml")
    return tuple(sorted((p for p in found if not p.name.startswith(".")), key=lambda p: p.name))

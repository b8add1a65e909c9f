"""A folder with bench.toml, keys/, pages/ and snapshots/, loaded and validated."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from fetchbench.config.files import usable_path
from fetchbench.config.secrets import Secrets
from fetchbench.errors import InputError, Problems
from fetchbench.model import Question, TruthPage
from fetchbench.workspace.keys import load_pages, load_questions, without_logins
from fetchbench.workspace.settings import Settings, load_settings

TEMPLATE = Path(__file__).with_name("template")  # the files that `init` writes


class Workspace(Struct, frozen=True, kw_only=True):
    """Get one from `load_workspace`. Only `root`, `questions` and `pages` are public."""

    root: Path
    settings: Settings
    secrets: Secrets
    questions: tuple[Question, ...] = ()
    pages: tuple[TruthPage, ...] = ()
    key_files: tuple[Path, ...] = ()
    page_files: tuple[Path, ...] = ()
    functions: Mapping[str, Callable[..., Any]] = {}  # providers given in code; never stored

    def __post_init__(self) -> None:
        """A URL's `user:password@` goes to `secrets`, so that no run stores it."""
        take = self.secrets.take_login
        force_setattr(self, "questions", without_logins(self.questions, take))
        force_setattr(self, "pages", without_logins(self.pages, take))
        mirrors = {take(prefix): take(mirror) for prefix, mirror in self.settings.mirrors.items()}
        force_setattr(self, "settings", replace(self.settings, mirrors=mirrors))

    @classmethod
    def without_keys(cls, folder: Path) -> "Workspace":
        """The settings of any folder, whatever its keys hold, and the defaults if it has none."""
        root = folder.absolute()
        secrets = Secrets.of_workspace(root)
        return cls(root=root, settings=load_settings(root / "bench.toml", secrets), secrets=secrets)


def load_workspace(folder: str | os.PathLike[str] = ".") -> Workspace:
    """Load a workspace, or raise an InputError that lists every mistake in it."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"`folder` must be a path, not {type(folder).__name__}.")
    root = usable_path(folder, "a folder").absolute()
    if not (root / "bench.toml").is_file() and not (root / "keys").is_dir():
        raise InputError(
            f"{root} is not a workspace: it has no bench.toml. Make one with `fetchbench init`, "
            "or name another folder with -C."
        )
    key_files, page_files = toml_files(root / "keys"), toml_files(root / "pages")
    secrets, problems = Secrets.of_workspace(root), Problems()
    with problems.collecting():
        settings = load_settings(root / "bench.toml", secrets)
    with problems.collecting():
        questions = load_questions(key_files)
    with problems.collecting():
        pages = load_pages(page_files)
    problems.raise_any()
    return Workspace(
        root=root,
        settings=settings,
        secrets=secrets,
        questions=questions,
        pages=pages,
        key_files=key_files,
        page_files=page_files,
    )


def toml_files(folder: Path) -> tuple[Path, ...]:
    """Hidden files are an editor's or macOS's leavings, such as ._key.toml."""
    found = (path for path in folder.glob("*") if path.suffix.lower() == ".toml")
    return tuple(sorted((p for p in found if not p.name.startswith(".")), key=lambda p: p.name))

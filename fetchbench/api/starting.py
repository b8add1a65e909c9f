"""Start a new workspace, from the template or from someone's run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fetchbench.api.arguments import PathName, as_path
from fetchbench.config.files import read_saved
from fetchbench.errors import InputError
from fetchbench.model import as_plain
from fetchbench.workspace import TEMPLATE, Workspace, toml_files


def workspace_from_run(
    run: PathName, folder: PathName, *, workspace: Workspace | PathName = "."
) -> dict[str, Any]:
    """Write a run's key, pages and settings to a new workspace. Says what is `switched_off`."""
    from fetchbench.api.results import stored_run
    from fetchbench.authoring.rerun import copy_workspace

    stored, root = stored_run(run, workspace), as_path(folder, "folder")
    try:
        made: dict[str, Any] = as_plain(copy_workspace(stored, root))
        made["files"] += [name for name, done in lay_out(root) if done != "kept"]
    except OSError as error:
        raise InputError(f"{root} cannot be written: {error.strerror}. Name another.") from None
    return made


def lay_out(root: Path, *, example: bool = True) -> Iterator[tuple[str, str]]:
    """Gives each file's name, and what was done about it. Nothing of the user's is replaced."""
    for folder in ("keys", "pages", "snapshots"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    has_a_key = bool(toml_files(root / "keys"))
    for name in ("bench.toml", "keys/example.toml"):
        if (root / name).exists():
            yield name, "kept"
        elif name == "bench.toml" or (example and not has_a_key):
            (root / name).write_bytes((TEMPLATE / name).read_bytes())
            yield name, "wrote"
    yield ".gitignore", _ignore_secrets(root / ".gitignore")


def _ignore_secrets(path: Path) -> str:
    if not path.exists():
        path.write_text("# API keys\n.env\n", encoding="utf-8")
        return "wrote"
    saved = read_saved(path)
    if {".env", "/.env", ".env*"} & {line.rstrip() for line in saved.text.split("\n")}:
        return "kept"
    path.write_bytes(saved.encode(f"{saved.text.rstrip()}\n.env\n".lstrip("\n")))
    return "added to"

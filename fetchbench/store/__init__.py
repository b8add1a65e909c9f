"""The run format: append, read, check."""

from pathlib import Path

from fetchbench.errors import RunError
from fetchbench.store.run import MANIFEST, Run
from fetchbench.workspace.fields import did_you_mean

__all__ = ["SNAPSHOTS", "Run", "find_run", "list_runs", "open_run"]

SNAPSHOTS = "snapshots"


def list_runs(root: Path) -> list[Path]:
    """The folders of a workspace's runs, oldest first. Ids sort by time."""
    folders = (manifest.parent for manifest in (root / SNAPSHOTS).glob(f"*/{MANIFEST}"))
    return sorted(folders, key=lambda folder: folder.name)


def find_run(name: str | Path = "latest", root: str | Path = ".") -> Path:
    """The folder of the run that has this id or folder, or of the latest in the workspace."""
    root = Path(root)
    runs = list_runs(root)
    if name == "latest":
        if runs:
            return runs[-1]
        raise RunError(
            f"There is no run in {(root / SNAPSHOTS).absolute()}. Make one with `fetchbench run`, "
            "or name another workspace with -C."
        )
    for folder in (root / SNAPSHOTS / name, root / name, Path(name)):
        if (folder / MANIFEST).is_file():
            return folder
    hint = did_you_mean(str(name), (folder.name for folder in runs))
    raise RunError(f'There is no run "{name}". Give a run\'s id, its folder, or "latest".{hint}')


def open_run(name: str | Path = "latest", root: str | Path = ".") -> Run:
    return Run(find_run(name, root))

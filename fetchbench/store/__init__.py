"""The run format: append, read, check."""

import contextlib
import re
from datetime import datetime
from pathlib import Path

from fetchbench.errors import RunError
from fetchbench.store.bundle import Bundle, is_bundle
from fetchbench.store.run import MANIFEST, RECORDS, Run
from fetchbench.store.vetting import refuse_links
from fetchbench.wording import did_you_mean

__all__ = ["SNAPSHOTS", "Run", "find_run", "latest_start", "list_runs", "locate_run", "open_run"]

SNAPSHOTS = "snapshots"

_FROM_THE_END = {"latest": 1, "previous": 2}


def list_runs(root: Path) -> list[Path]:
    """The folders of a workspace's runs, oldest first, whatever they have been renamed to."""
    return sorted(filter(_is_run, (root / SNAPSHOTS).glob("*")), key=lambda f: (_id_of(f), f.name))


def latest_start(root: Path) -> datetime | None:
    for folder in reversed(list_runs(root)):
        with contextlib.suppress(ValueError):
            return datetime.strptime(_id_of(folder)[:18], "%Y-%m-%dT%H%M%S%z")
    return None


def _id_of(folder: Path) -> str:
    """Ids sort by time. One stands at the top of run.json, so that no run has to be opened."""
    with contextlib.suppress(OSError), (folder / MANIFEST).open("rb") as file:
        if found := re.search(rb'"id": ?"([\w-]+)"', file.read(200)):
            return found[1].decode()
    return folder.name


def open_run(name: str | Path = "latest", root: str | Path = ".") -> Run:
    """By its id, its folder, its bundle (zipped or unpacked), "latest" or "previous"."""
    place = locate_run(name, Path(root))
    if is_bundle(place):
        return Bundle(place)
    refuse_links(place)
    return Run(place)


def find_run(name: str | Path = "latest", root: str | Path = ".") -> Path:
    """The folder of a run that may be added to, which a bundle may not."""
    place = locate_run(name, Path(root))
    if is_bundle(place):
        raise RunError(
            f"{place} is a bundle: a sealed copy, which can be read but not added to. "
            "Name the run that it was exported from, or make a new run."
        )
    refuse_links(place)
    return place


def locate_run(name: str | Path, root: Path) -> Path:
    """The folder or the zip file that the name stands for."""
    runs = list_runs(root)
    if back := _FROM_THE_END.get(str(name)):
        if len(runs) >= back:
            return runs[-back]
        raise RunError(
            f"There is {'only one' if runs else 'no'} run in {(root / SNAPSHOTS).absolute()}. "
            f"Make {'another' if runs else 'one'} with `fetchbench run`, or name another "
            "workspace with -C."
        )
    renamed = (folder for folder in runs if _id_of(folder) == str(name))
    for place in (root / SNAPSHOTS / name, *renamed, root / name, Path(name)):
        if _is_run(place) or is_bundle(place):
            return place
        inside = [folder for folder in place.glob("*") if _is_run(folder) and is_bundle(folder)]
        if len(inside) == 1:  # a bundle that was unpacked into a folder of its own
            return inside[0]
    hint = did_you_mean(str(name), (folder.name for folder in runs))
    raise RunError(
        f'There is no run "{name}". Give a run\'s id, its folder, its bundle, or "latest".{hint}'
    )


def _is_run(folder: Path) -> bool:
    """Records without a manifest are a damaged run, which must not be passed over in silence."""
    records = folder / RECORDS
    return (folder / MANIFEST).exists() or (records.is_file() and records.stat().st_size > 0)

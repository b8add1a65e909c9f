"""What `truth` saw of each page, kept under snapshots/truth/ in files that a person can open."""

import hashlib
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from fetchbench.store import SNAPSHOTS
from fetchbench.store.blobs import Blob
from fetchbench.store.failures import writing
from fetchbench.store.records import Page
from fetchbench.store.run import keep_line_ends

_INDEX, _TEXT, _SCREENSHOT = "evidence.json", "text.txt", "screenshot.jpg"
_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}")


class _Index(Struct, frozen=True):
    page: Page  # without its bytes
    sha256: dict[str, str]  # of each file beside this one


def evidence_folder(root: Path, id: str) -> Path:
    """An id that is not a safe name on every system is made into one."""
    if not _PLAIN_NAME.fullmatch(id):
        stem = re.sub(r"[^a-z0-9]+", "-", id.lower())[:60].strip("-") or "page"
        id = f"{stem}-{_digest(id.encode(errors='replace'))[:8]}"
    return root / SNAPSHOTS / "truth" / id


def keep_evidence(folder: Path, page: Page) -> None:
    blobs = {_TEXT: page.text or Blob(), _SCREENSHOT: page.screenshot}
    files = {name: blob.read() for name, blob in blobs.items() if blob}
    index = _Index(
        Page(at=page.at, summary=page.summary), {name: _digest(files[name]) for name in files}
    )
    files[_INDEX] = msgspec.json.format(msgspec.json.encode(index), indent=1) + b"\n"
    with writing(folder, "try again"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _SCREENSHOT).unlink(missing_ok=True)
        keep_line_ends(folder)
        for name, data in files.items():
            (folder / name).write_bytes(data)


def load_evidence(folder: Path) -> Page | None:
    """None if there is none, or if it was edited or only partly written."""
    try:
        index = msgspec.json.decode((folder / _INDEX).read_bytes(), type=_Index)
        files = {n: (folder / n).read_bytes() for n in (_TEXT, _SCREENSHOT) if n in index.sha256}
    except (OSError, msgspec.DecodeError):
        return None
    if {name: _digest(data) for name, data in files.items()} != index.sha256:
        return None
    blobs = {name: Blob(data) for name, data in files.items()}
    return msgspec.structs.replace(
        index.page, text=blobs.get(_TEXT), screenshot=blobs.get(_SCREENSHOT)
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

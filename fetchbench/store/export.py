"""Writing a run as a bundle: one zip file, which depends on the run alone."""

import hashlib
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from fetchbench.config.files import replacing
from fetchbench.errors import RunError
from fetchbench.store.blobs import COMPRESSED
from fetchbench.store.bundle import (
    COMMITMENTS,
    HASHES,
    KEY,
    MOST_GROWTH,
    WITHHELD,
    raw_result_pages,
)
from fetchbench.store.reviews import REVIEWS
from fetchbench.store.run import BLOBS, GIT_ATTRIBUTES, MANIFEST, RECORDS, Run
from fetchbench.store.vetting import flaws

LARGEST_WITH_RAW_PAGES = 50 * 2**20  # GitHub warns of larger files


class Exported(Struct, frozen=True, kw_only=True):
    files: int
    bytes: int
    sha256: str
    raw_pages_left_out: int


def write_bundle(run: Run, path: Path, *, whole: bool = False) -> Exported:
    """Only what the records name is packed, so nothing else in the run's folder is given away."""
    if flaw := next(flaws(run), None):
        raise RunError(f"Run {run.id} cannot be exported, as no reader would open it: {flaw}.")
    try:
        left_out = set() if whole or _is_small(run) else raw_result_pages(run)
        blobs = sorted(run.blobs.names.keys() - left_out)
        with replacing(path) as draft:
            members = _pack(draft, run.id, _contents(run, blobs))
            # What shrinks like a zip bomb is stored whole, so that every export opens.
            if sum(member.file_size for member in members) > MOST_GROWTH * draft.tell():
                dense = {m.filename for m in members if m.file_size > MOST_GROWTH * m.compress_size}
                draft.seek(0)
                draft.truncate()
                _pack(draft, run.id, _contents(run, blobs), stored=dense)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        size = path.stat().st_size
    except OSError as error:
        raise RunError(
            f"Cannot write {path}: {error.strerror}. Check the folder, and the free space."
        ) from None
    return Exported(files=len(members), bytes=size, sha256=digest, raw_pages_left_out=len(left_out))


def _is_small(run: Run) -> bool:
    """Format 1 counts as small: the release that wrote it opens only whole bundles."""
    sizes = ((run.blobs.path / name).stat().st_size for name in run.blobs.names)
    return run.manifest.format == 1 or sum(sizes) <= LARGEST_WITH_RAW_PAGES


def _contents(run: Run, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
    for name in (MANIFEST, RECORDS, GIT_ATTRIBUTES, REVIEWS):
        if (run.folder / name).exists():
            with (run.folder / name).open("rb") as file:  # records, as far as they were checked
                yield name, file.read(run.journal.size if name == RECORDS else -1)
    if run.corrected_key is not None:
        yield KEY, msgspec.json.format(msgspec.json.encode(run.corrected_key), indent=1)
    if run.withheld is not None:
        yield WITHHELD, run.withheld
        yield COMMITMENTS, msgspec.json.format(msgspec.json.encode(run.commitments), indent=1)
    for name in blobs:
        yield f"{BLOBS}/{name}", run.blobs.read_file(name)


def _pack(
    file: IO[bytes],
    folder: str,
    contents: Iterator[tuple[str, bytes]],
    stored: Collection[str] = (),
) -> list[zipfile.ZipInfo]:
    def add(name: str, data: bytes) -> None:
        member = zipfile.ZipInfo(f"{folder}/{name}")  # dated 1980, whatever the file's time
        member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix, rw-r--r--
        if not name.endswith(COMPRESSED) and member.filename not in stored:
            member.compress_type = zipfile.ZIP_DEFLATED
        archive.writestr(member, data)

    hashes = []
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in contents:
            hashes.append(f"{hashlib.sha256(data).hexdigest()}  {name}\n")
            add(name, data)
        add(HASHES, "".join(hashes).encode())
        return archive.infolist()

"""Writing a run as a bundle: one zip file, which depends on the run alone."""

import hashlib
import zipfile
from collections.abc import Collection, Container, Iterator
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from tempfile import SpooledTemporaryFile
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
from fetchbench.store.spooling import SpooledDict
from fetchbench.store.vetting import flaws

LARGEST_WITH_RAW_PAGES = 50 * 2**20  # GitHub warns of larger files
_CHUNK = 2**20

Member = tuple[str, IO[bytes], int]  # its name, its content and its size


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
        left_out = () if whole or _is_small(run) else raw_result_pages(run)
        with replacing(path) as draft:
            members = _pack(draft, run.id, _contents(run, left_out))
            # What shrinks like a zip bomb is stored whole, so that every export opens.
            if sum(member.file_size for member in members) > MOST_GROWTH * draft.tell():
                dense = {m.filename for m in members if m.file_size > MOST_GROWTH * m.compress_size}
                draft.seek(0)
                draft.truncate()
                _pack(draft, run.id, _contents(run, left_out), stored=dense)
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
    return run.manifest.format == 1 or all(n <= LARGEST_WITH_RAW_PAGES for n in accumulate(sizes))


def _contents(run: Run, left_out: Container[str]) -> Iterator[Member]:
    for name in (MANIFEST, RECORDS, GIT_ATTRIBUTES, REVIEWS):
        if (path := run.folder / name).exists():
            with path.open("rb") as file:  # records, as far as they were checked
                yield name, file, run.journal.size if name == RECORDS else path.stat().st_size
    if run.corrected_key is not None:
        yield _member(KEY, msgspec.json.format(msgspec.json.encode(run.corrected_key), indent=1))
    if run.withheld is not None:
        yield _member(WITHHELD, run.withheld)
        commitments = msgspec.json.encode(run.commitments)
        yield _member(COMMITMENTS, msgspec.json.format(commitments, indent=1))
    for name in run.blobs.names.sorted_keys():
        if name not in left_out:
            yield _member(f"{BLOBS}/{name}", run.blobs.read_file(name))


def _member(name: str, data: bytes) -> Member:
    return name, BytesIO(data), len(data)


def _pack(
    file: IO[bytes], folder: str, contents: Iterator[Member], stored: Collection[str] = ()
) -> Collection[zipfile.ZipInfo]:
    def add(name: str, source: IO[bytes], size: int) -> str:
        member = zipfile.ZipInfo(f"{folder}/{name}")  # dated 1980, whatever the file's time
        member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix, rw-r--r--
        if not name.endswith(COMPRESSED) and member.filename not in stored:
            member.compress_type = zipfile.ZIP_DEFLATED
        member.file_size, digest = size, hashlib.sha256()
        with archive.open(member, "w") as packed:
            for start in range(0, size, _CHUNK):
                packed.write(chunk := source.read(min(_CHUNK, size - start)))
                digest.update(chunk)
        # zipfile would hold every member in memory, for the directory that ends the file.
        members[name] = archive.filelist.pop()
        archive.NameToInfo.clear()
        return digest.hexdigest()

    members = SpooledDict[str, zipfile.ZipInfo](times=2)
    with zipfile.ZipFile(file, "w") as archive, SpooledTemporaryFile(_CHUNK) as hashes:
        for name, source, size in contents:
            hashes.write(f"{add(name, source, size)}  {name}\n".encode())
        size = hashes.tell()
        hashes.seek(0)
        add(HASHES, hashes, size)
        archive.filelist = members.values()  # type: ignore[assignment]
    return members.values()

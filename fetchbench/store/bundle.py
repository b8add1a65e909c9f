"""Opening a bundle: a run as one zip file, with the hash of every file in it for `sha256sum`."""

import contextlib
import hashlib
import re
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import TypeVar

import msgspec

from fetchbench.errors import RunError
from fetchbench.model import Question
from fetchbench.store.blobs import LARGEST_FILE, Blob
from fetchbench.store.records import Call, Page
from fetchbench.store.reviews import REVIEWS
from fetchbench.store.run import BLOBS, GIT_ATTRIBUTES, MANIFEST, RECORDS, Run
from fetchbench.store.vetting import flaws, refuse_links

T = TypeVar("T")

HASHES = "SHA256SUMS"
KEY = "key.json"  # a corrected key, which is graded in place of the run's own
WITHHELD = "withheld.json"  # in a public edition: the scores of the private questions
COMMITMENTS = "commitments.json"  # and their hashes

_MEGABYTE = 2**20
_LARGEST_UNPACKED = 16 * 1024 * _MEGABYTE
# A bundle may unpack to this much, and to so many times its own size on top.
_ALLOWANCE, MOST_GROWTH = 64 * _MEGABYTE, 30
_DISK_BLOCK = 4096

# Only these names are ever unpacked, so no member can choose where it is written.
_FILES = (MANIFEST, RECORDS, REVIEWS, GIT_ATTRIBUTES, KEY, WITHHELD, COMMITMENTS)
_NAMES = "|".join(map(re.escape, _FILES))
_NAME = re.compile(rf"{_NAMES}|{BLOBS}/[0-9a-f]{{64}}(?:\.zst)?")
_LISTED = re.compile(rf"([0-9a-f]{{64}}) [ *]({_NAME.pattern})")
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


class _Refused(Exception):
    """Why a bundle is not opened."""


def is_bundle(place: Path) -> bool:
    return place.is_file() or (place / HASHES).exists()


class Bundle(Run):
    """A run that is read only. A zip is unpacked to a temporary folder, which goes when it does."""

    def __init__(self, place: Path) -> None:
        folder = place
        try:
            if place.is_file():
                folder = Path(tempfile.mkdtemp(prefix="fetchbench-"))
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                _unpack(place, folder)
            refuse_links(folder)
            listed = _check_hashes(folder)
            super().__init__(folder)
            self._check_listed(listed)
            if KEY in listed:
                self.corrected_key = self._decoded(KEY, tuple[Question, ...])
            if WITHHELD in listed:
                self.withheld = (folder / WITHHELD).read_bytes()
                self.commitments = self._decoded(COMMITMENTS, list[str])
            if flaw := next(flaws(self), None):
                raise _Refused(flaw)
        except (_Refused, OSError) as error:
            raise RunError(
                f"The bundle {place} cannot be used: {getattr(error, 'strerror', None) or error}. "
                "Get another copy, or have it made again with `fetchbench export`."
            ) from None
        except RunError as error:
            raise RunError(str(error).replace(str(folder), str(place))) from None

    def _check_listed(self, listed: set[str]) -> None:
        for name in raw_result_pages(self):
            if f"{BLOBS}/{name}" not in listed:  # a large bundle leaves these out
                del self.blobs.names[name]
        beside = (name for name in _FILES if (self.folder / name).exists())
        for name in chain(beside, (f"{BLOBS}/{blob}" for blob in self.blobs.names.sorted_keys())):
            if name not in listed:
                raise _Refused(f"{HASHES} does not list {name}")

    def _decoded(self, name: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode((self.folder / name).read_bytes(), type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise _Refused(f"{name} is not valid ({error})") from None


def raw_result_pages(run: Run) -> set[str]:
    """The files that hold only result pages as they were served. Grading reads their text."""
    renders = (truth.render for check in run.checks for truth in check.truths if truth.render)
    sources = (source for check in run.checks for source in check.sources)
    needed: Iterable[Page | Call] = chain(renders, sources, run.calls.made())
    raw = {name for page in run.pages.values() for name in _files(e.body for e in page.exchanges)}
    raw.difference_update(_files(page.text for page in run.pages.values()))
    for record in needed:
        raw.difference_update(_files([record.text, *(e.body for e in record.exchanges)]))
    return raw


def _files(blobs: Iterable[Blob | None]) -> Iterator[str]:
    return (blob.file for blob in blobs if blob and blob.file)


def _unpack(path: Path, folder: Path) -> None:
    with _opened(path) as archive:
        lists = [name for name in archive.namelist() if name.rpartition("/")[2] == HASHES]
        if len(lists) != 1:
            raise _Refused(f"it must hold one run, with its {HASHES}")
        prefix = lists[0].removesuffix(HASHES)
        members = {
            name: member
            for member in archive.infolist()
            if (name := member.filename.removeprefix(prefix)) == HASHES or _NAME.fullmatch(name)
        }
        _check_room(path, folder, list(members.values()))
        (folder / BLOBS).mkdir()
        for name, member in members.items():
            # zipfile gives no more than the size that a member declares.
            with archive.open(member) as packed, (folder / name).open("xb") as file:
                shutil.copyfileobj(packed, file)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _BAD_ZIP as error:
        raise _Refused(f"it is not a whole zip file ({error})") from None


def _check_room(path: Path, folder: Path, members: list[zipfile.ZipInfo]) -> None:
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise _Refused("it uses a compression other than deflate")  # whose output has no bound
    size = sum(max(member.file_size, _DISK_BLOCK) for member in members)
    allowed = min(_ALLOWANCE + MOST_GROWTH * path.stat().st_size, _LARGEST_UNPACKED)
    would = f"it would unpack to {size // _MEGABYTE:,} MB"
    if size > allowed:
        raise _Refused(f"{would}, over the {allowed // _MEGABYTE:,} MB allowed for its size")
    if size > shutil.disk_usage(folder).free // 2:
        raise _Refused(f"{would}, over half the free space in {folder.parent} (see TMPDIR)")


def _check_hashes(folder: Path) -> set[str]:
    listed: set[str] = set()
    with _member(folder, HASHES) as lines:
        for number, line in enumerate(lines, 1):
            entry = _LISTED.fullmatch(line.decode("ascii", "replace").rstrip("\r\n"))
            if entry is None or entry[2] in listed:
                raise _Refused(f"line {number} of {HASHES} is not the hash of a run's file")
            digest, name = entry.groups()
            with _member(folder, name) as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                    raise _Refused(f"{name} does not match its hash: it was cut or changed")
            if name.startswith(BLOBS) and digest not in name:
                raise _Refused(f"{name} does not match its hash: it was replaced")
            listed.add(name)
    if unlisted := [name for name in (MANIFEST, RECORDS) if name not in listed]:
        raise _Refused(f"{HASHES} does not list {unlisted[0]}")
    return listed


def _member(folder: Path, name: str) -> BufferedReader:
    if not (folder / name).is_file():
        raise _Refused(f"{name} is missing")
    if (folder / name).stat().st_size > LARGEST_FILE:
        raise _Refused(f"{name} is over {LARGEST_FILE // _MEGABYTE} MB")
    return (folder / name).open("rb")

"""Creates a run and appends to it. Nothing that was written is ever rewritten."""

import asyncio
import contextlib
import itertools
import os
from pathlib import Path
from typing import Self

import msgspec
from filelock import FileLock, Timeout

from fetchbench.config.files import replacing
from fetchbench.errors import RunError
from fetchbench.store import SNAPSHOTS
from fetchbench.store.blobs import Blob, write_all
from fetchbench.store.failures import writing
from fetchbench.store.records import AnyRecord, Call, Manifest, Page
from fetchbench.store.run import BLOBS, MANIFEST, RECORDS, Run, keep_line_ends

# Less than this is hashed and written in the time that it takes to wake a thread.
_LARGEST_INLINE = 2**16


def create_run(root: Path, manifest: Manifest) -> Path:
    """Make the run's folder. The id gains a suffix if another run began in the same second."""
    with writing(root / SNAPSHOTS, "try again"):
        (root / SNAPSHOTS).mkdir(exist_ok=True)
        for suffix in itertools.chain([""], (f"-{n:02}" for n in itertools.count(2))):
            folder = root / SNAPSHOTS / f"{manifest.id}{suffix}"
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                break
        (folder / BLOBS).mkdir()
        (folder / RECORDS).touch()
        keep_line_ends(folder)
        frozen = msgspec.json.encode(msgspec.structs.replace(manifest, id=folder.name))
        with replacing(folder / MANIFEST) as draft:  # once this is done, the folder is a run
            draft.write(msgspec.json.format(frozen, indent=1) + b"\n")
    return folder


class RunWriter:
    """Holds the run's lock, and keeps `run` up to date."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._remedy = f"go on with `fetchbench run --resume {folder.name}`"
        self._failure: RunError | None = None

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack, writing(self._folder, self._remedy):
            try:
                stack.enter_context(FileLock(self._folder / ".lock", timeout=0))
            except Timeout:
                raise RunError(
                    f"Another fetchbench is still recording {self._folder.name}. Let it finish."
                ) from None
            self.run = Run(self._folder)
            (self._folder / BLOBS).mkdir(exist_ok=True)
            self._file = stack.enter_context(self.run.journal.path.open("ab", buffering=0))
            self._file.truncate(self.run.journal.size)  # drops a torn last line
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack, contextlib.suppress(OSError):
            os.fsync(self._file.fileno())

    def append(self, record: AnyRecord) -> None:
        if self._failure:  # a line after a torn one would make the run unreadable
            raise self._failure
        journal = self.run.journal
        try:
            with writing(self._folder, self._remedy):
                write_all(self._file, line := journal.line_for(record))
            self.run.apply(record)
        except RunError as failure:
            self._failure = failure
            raise
        journal.size += len(line)

    async def write(self, record: AnyRecord) -> None:
        """Append without holding up the calls that are being timed."""
        if isinstance(record, Call | Page):
            blobs = _blobs_of(record)
            if sum(len(blob.read()) for blob in blobs) > _LARGEST_INLINE:
                await asyncio.to_thread(self._store, blobs)
        self.append(record)

    def stash(self, page: Page) -> None:
        """Move a page's bytes to disk ahead of the record that will name them."""
        self._store(_blobs_of(page))

    def _store(self, blobs: list[Blob]) -> None:
        with writing(self._folder, self._remedy):
            for blob in blobs:
                self.run.blobs.encode(blob)


def _blobs_of(record: Call | Page) -> list[Blob]:
    sent_and_received = (blob for e in record.exchanges for blob in (e.request, e.body))
    return [blob for blob in (record.text, *sent_and_received) if blob]

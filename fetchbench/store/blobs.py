"""Bodies and texts, each kept once in a file named by its hash, and read only when needed."""

import hashlib
import os
import re
import threading
from pathlib import Path

from fetchbench.errors import RunError
from fetchbench.store.failures import damaged

# Shorter text stands in the record itself, where it is easier to read and cheaper to keep.
_LONGEST_INLINE = 1024
_DIGEST = re.compile(r"[0-9a-f]{64}")


class Blob:
    """Bytes that are in memory, or in a run's folder."""

    __slots__ = ("_data", "_folder", "digest")

    def __init__(self, data: bytes | str = b"") -> None:
        self._data = data.encode("utf-8", "replace") if isinstance(data, str) else data
        self._folder: BlobFolder | None = None
        self.digest: str | None = None  # set once it has a file

    def read(self) -> bytes:
        return self._folder.read(self.digest) if self._folder and self.digest else self._data

    def text(self) -> str:
        return self.read().decode("utf-8", "replace")

    def _move_to(self, folder: "BlobFolder", digest: str) -> None:
        self.digest, self._folder, self._data = digest, folder, b""


class BlobFolder:
    """Its `encode` and `decode` are the msgspec hooks by which records hold blobs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._prefix = f"{path}{os.sep}"  # pathlib costs more than reading a small file
        self.digests: set[str] = set()  # of all the files that records have named
        self._checked: set[str] = set()

    def read(self, digest: str) -> bytes:
        try:
            with open(self._prefix + digest, "rb") as file:  # noqa: PTH123
                data = file.read()
        except OSError as error:
            raise self._damaged(digest, f"cannot be read ({error.strerror})") from None
        if hashlib.sha256(data).hexdigest() != digest:
            raise self._damaged(digest, "does not match its hash")
        self._checked.add(digest)
        return data

    def check_all(self) -> None:
        for digest in sorted(self.digests - self._checked):
            self.read(digest)

    def encode(self, blob: object) -> dict[str, str]:
        """Write the blob, and let go of its bytes."""
        if not isinstance(blob, Blob):
            raise NotImplementedError
        if blob._folder is self and blob.digest:
            return {"sha256": blob.digest}
        data = blob.read()
        if len(data) <= _LONGEST_INLINE and (text := blob.text()).encode() == data:
            return {"text": text}
        digest = hashlib.sha256(data).hexdigest()
        if digest not in self.digests:
            partial = Path(f"{self._prefix}{threading.get_ident()}.partial")
            partial.write_bytes(data)
            partial.replace(self._prefix + digest)
            self.digests.add(digest)
        blob._move_to(self, digest)
        return {"sha256": digest}

    def decode(self, _: type, stored: object) -> Blob:
        match stored:
            case {"text": str(text)}:
                return Blob(text)
            case {"sha256": str(digest)} if _DIGEST.fullmatch(digest):
                blob = Blob()
                blob._move_to(self, digest)
                self.digests.add(digest)
                return blob
        raise ValueError("neither text nor a hash")

    def _damaged(self, digest: str, cause: str) -> RunError:
        return damaged(self.path.parent, f"blobs/{digest} {cause}")

"""Bodies and texts, each kept once in a file named by its hash, and read only when needed."""

import contextlib
import hashlib
import math
import os
import re
import sys
from io import FileIO
from pathlib import Path

from fetchbench.errors import RunError
from fetchbench.store.failures import damaged
from fetchbench.store.spooling import SpooledDict

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Shorter text stands in the record itself, where it is easier to read and cheaper to keep.
_LONGEST_INLINE = 1024
_DISK_BLOCK = 4096  # a smaller file would take no less room compressed
# The quickest that still shrinks text. The usual settings take twice as long, to save a tenth.
_QUICKLY: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.hash_log: 12,
}
LARGEST_FILE = 512 * 2**20
COMPRESSED = ".zst"
_MOST_NOTED = 16384
_DIGEST = re.compile(r"[0-9a-f]{64}")


def write_all(file: FileIO, data: bytes) -> None:
    """A file with no buffer may take only a part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def _in_place(path: str, flags: int) -> int:
    """A name stands for one content, so writing over a whole or a torn file can only mend it."""
    return os.open(path, flags & ~os.O_TRUNC, 0o666)


class Blob:
    """Bytes that are in memory, or in a run's folder."""

    __slots__ = ("_data", "_folder", "file")

    def __init__(self, data: bytes | str = b"") -> None:
        self._data = data.encode("utf-8", "replace") if isinstance(data, str) else data
        self._folder: BlobFolder | None = None
        self.file: str | None = None  # its name in that folder

    def read(self) -> bytes:
        return self._folder.read(self.file) if self._folder and self.file else self._data

    def text(self) -> str:
        return self.read().decode("utf-8", "replace")

    def _move_to(self, folder: "BlobFolder", file: str) -> None:
        self.file, self._folder, self._data = file, folder, b""


class BlobFolder:
    """Its `encode` and `decode` are the msgspec hooks by which records hold blobs.

    A file is named by the hash of its own bytes, so checking or exporting it unpacks nothing.
    """

    def __init__(self, path: Path, *, compress: bool) -> None:
        self.path, self._compress = path, compress
        self._prefix = f"{path}{os.sep}"  # pathlib costs more than reading or writing a small file
        self.names = SpooledDict[str, None](times=4)  # each file that a record has named
        self._sound: set[str] = set()  # some of those whose hash is known to hold

    def read(self, name: str) -> bytes:
        data = self.read_file(name)
        if not name.endswith(COMPRESSED):
            return data
        with contextlib.suppress(zstd.ZstdError):
            if (zstd.get_frame_info(data).decompressed_size or math.inf) <= LARGEST_FILE:
                return zstd.ZstdDecompressor().decompress(data, LARGEST_FILE)
        raise self._damaged(name, f"is not Zstandard of at most {LARGEST_FILE >> 20} MB")

    def read_file(self, name: str) -> bytes:
        try:
            with open(self._prefix + name, "rb", buffering=0) as file:  # noqa: PTH123
                data = file.read()
        except OSError as error:
            raise self._damaged(name, f"cannot be read ({error.strerror})") from None
        if hashlib.sha256(data).hexdigest() != name.removesuffix(COMPRESSED):
            raise self._damaged(name, "does not match its hash")
        self._note_sound(name)
        return data

    def check_all(self) -> None:
        for name in self.names:
            if name not in self._sound:
                self.read_file(name)

    def encode(self, blob: object) -> dict[str, str]:
        """Write the blob, and let go of its bytes."""
        if not isinstance(blob, Blob):
            raise NotImplementedError
        if blob._folder is not self:
            data = blob.read()
            if len(data) > _LONGEST_INLINE or blob.text().encode() != data:
                blob._move_to(self, self._write(data))
        return self.encode_again(blob)

    def encode_again(self, blob: Blob) -> dict[str, str]:
        """For a record that is stored already, so nothing is written."""
        if blob._folder is not self:
            return {"text": blob.text()}
        digest, compressed, _ = str(blob.file).partition(COMPRESSED)
        return {"zstd" if compressed else "sha256": digest}

    def decode(self, kind: type, stored: object) -> Blob:
        blob = self.decode_again(kind, stored)
        if blob.file:
            self.names[blob.file] = None
        return blob

    def decode_again(self, _: type, stored: object) -> Blob:
        fields = stored if isinstance(stored, dict) else {}
        if isinstance(text := fields.get("text"), str):
            return Blob(text)
        digest = fields.get("sha256") or fields.get("zstd")
        if not (isinstance(digest, str) and _DIGEST.fullmatch(digest)):
            raise ValueError("neither text nor a hash")
        name = digest if fields.get("sha256") else digest + COMPRESSED
        blob = Blob()
        blob._move_to(self, name)
        return blob

    def _write(self, data: bytes) -> str:
        suffix = ""
        if self._compress and _DISK_BLOCK < len(data) <= LARGEST_FILE:
            data, suffix = zstd.compress(data, options=_QUICKLY), COMPRESSED
        name = hashlib.sha256(data).hexdigest() + suffix
        if name not in self.names:
            with open(self._prefix + name, "wb", buffering=0, opener=_in_place) as file:
                write_all(file, data)
            self.names[name] = None
            self._note_sound(name)
        return name

    def _note_sound(self, name: str) -> None:
        if len(self._sound) < _MOST_NOTED:
            self._sound.add(name)

    def _damaged(self, name: str, cause: str) -> RunError:
        return damaged(self.path.parent, f"blobs/{name} {cause}")

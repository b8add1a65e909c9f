"""records.jsonl: one record to a line, each sealed with a hash that covers all before it."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from fetchbench.errors import RunError
from fetchbench.store.blobs import BlobFolder
from fetchbench.store.failures import damaged
from fetchbench.store.records import AnyRecord, Call, Page

# A line is `{"seal":"<64 hex digits>","record":<record>}`, so its parts lie at fixed offsets.
_OPENING, _MIDDLE, _ENDING = b'{"seal":"', b'","record":', b"}"
_RECORD_STARTS = len(_OPENING) + 64 + len(_MIDDLE)


class Journal:
    def __init__(self, path: Path, manifest: bytes, blobs: BlobFolder) -> None:
        self.path = path
        self.seal = hashlib.sha256(manifest).hexdigest()  # of all that was read or written
        self.size = 0  # in bytes, without a torn last line
        self._encoder = msgspec.json.Encoder(enc_hook=blobs.encode)
        self._decoder = msgspec.json.Decoder(AnyRecord, dec_hook=blobs.decode)
        self._reencoder = msgspec.json.Encoder(enc_hook=blobs.encode_again)
        self._redecoder = msgspec.json.Decoder(Call | Page, dec_hook=blobs.decode_again)

    def read(self) -> Iterator[AnyRecord]:
        """A last line with no line end was cut off in the writing, and is passed over."""
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    return
                end = line.rfind(_ENDING)  # git on Windows may have changed what follows
                record = memoryview(line)[_RECORD_STARTS:end]
                if not line.startswith(self._opening(record)) or line[end + 1 :].strip(b"\r\n"):
                    raise self._damaged(number, "does not match its hash, or run.json was changed")
                self.size += len(line)
                try:
                    yield self._decoder.decode(record)
                except (msgspec.DecodeError, ValueError, RecursionError) as error:
                    raise self._damaged(number, f"is not a record ({error})") from None

    def line_for(self, record: AnyRecord, edit: Callable[[bytes], bytes] = bytes) -> bytes:
        """The next line. Its blobs are written first, so that no line names a missing file."""
        encoded = edit(self._encoder.encode(record))
        return b"".join((self._opening(encoded), encoded, _ENDING, b"\n"))

    def dumps(self, record: Call | Page) -> bytes:
        """With `loads`, the codec by which a run spools its records."""
        return self._reencoder.encode(record)

    def loads(self, data: bytes) -> Any:
        return self._redecoder.decode(data)

    def _opening(self, record: bytes | memoryview) -> bytes:
        """Seal the record. A large key's check is megabytes long, so it is not copied."""
        seal = hashlib.sha256(self.seal.encode())
        seal.update(record)
        self.seal = seal.hexdigest()
        return _OPENING + self.seal.encode() + _MIDDLE

    def _damaged(self, number: int, cause: str) -> RunError:
        return damaged(self.path.parent, f"line {number} of {self.path.name} {cause}")

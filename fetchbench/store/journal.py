"""records.jsonl: one record to a line, each sealed with a hash that covers all before it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from fetchbench.errors import RunError
from fetchbench.store.blobs import BlobFolder
from fetchbench.store.failures import damaged
from fetchbench.store.records import AnyRecord, Exchange

# A line is `{"seal":"<64 hex digits>","record":<record>}`, so its parts lie at fixed offsets.
_OPENING, _MIDDLE, _ENDING = b'{"seal":"', b'","record":', b"}"
_RECORD_STARTS = len(_OPENING) + 64 + len(_MIDDLE)
_USUAL_LINE = 4096  # bytes


class _WithExchanges(msgspec.Struct):
    exchanges: tuple[Exchange, ...] = ()


class _StoredLine(msgspec.Struct):
    record: _WithExchanges


class StoredExchanges(Sequence[Exchange]):
    """A record's exchanges, left on disk until asked for: they are most of an open run's size."""

    __slots__ = ("_journal", "_start")

    def __init__(self, journal: "Journal", start: int) -> None:
        self._journal, self._start = journal, start

    def __getitem__(self, index: Any) -> Any:
        return self._journal.exchanges_at(self._start)[index]

    def __iter__(self) -> Iterator[Exchange]:
        return iter(self._journal.exchanges_at(self._start))

    def __len__(self) -> int:
        return len(self._journal.exchanges_at(self._start))


class Journal:
    def __init__(self, path: Path, manifest: bytes, blobs: BlobFolder) -> None:
        self.path = path
        self.seal = hashlib.sha256(manifest).hexdigest()  # of all that was read or written
        self.size = 0  # in bytes, without a torn last line
        self._encoder = msgspec.json.Encoder(enc_hook=blobs.encode)
        self._decoder = msgspec.json.Decoder(AnyRecord, dec_hook=blobs.decode)
        self._line_decoder = msgspec.json.Decoder(_StoredLine, dec_hook=blobs.decode_again)
        self.exchanges_at = lru_cache(maxsize=64)(self._exchanges_at)

    def read(self) -> Iterator[AnyRecord]:
        """A last line with no line end was cut off in the writing, and is passed over."""
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    return
                content = line.rstrip(b"\r\n")  # git on Windows may have changed the line ends
                record = content[_RECORD_STARTS : -len(_ENDING)]
                if self._sealed(record) != content:
                    raise self._damaged(number, "does not match its hash, or run.json was changed")
                self.size += len(line)
                try:
                    yield self._decoder.decode(record)
                except (msgspec.DecodeError, ValueError, RecursionError) as error:
                    raise self._damaged(number, f"is not a record ({error})") from None

    def line_for(self, record: AnyRecord, edit: Callable[[bytes], bytes] = bytes) -> bytes:
        """The next line. Its blobs are written first, so that no line names a missing file."""
        return self._sealed(edit(self._encoder.encode(record))) + b"\n"

    def _exchanges_at(self, start: int) -> tuple[Exchange, ...]:
        try:
            with open(self.path, "rb", _USUAL_LINE) as lines:  # noqa: PTH123 (at half the cost)
                lines.seek(start)
                return self._line_decoder.decode(lines.readline()).record.exchanges
        except (OSError, msgspec.DecodeError):
            raise damaged(self.path.parent, f"{self.path.name} changed while it was open") from None

    def _sealed(self, record: bytes) -> bytes:
        self.seal = hashlib.sha256(self.seal.encode() + record).hexdigest()
        return b"".join((_OPENING, self.seal.encode(), _MIDDLE, record, _ENDING))

    def _damaged(self, number: int, cause: str) -> RunError:
        return damaged(self.path.parent, f"line {number} of {self.path.name} {cause}")

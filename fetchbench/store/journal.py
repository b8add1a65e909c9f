"""records.jsonl: one record to a line, each sealed with a hash that covers all before it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import Any, cast

import msgspec

from fetchbench.errors import RunError
from fetchbench.store.blobs import BlobFolder
from fetchbench.store.failures import damaged
from fetchbench.store.records import AnyRecord, Call, Exchange, Page

# A line is `{"seal":"<64 hex digits>","record":<record>}`, so its parts lie at fixed offsets.
_OPENING, _MIDDLE, _ENDING = b'{"seal":"', b'","record":', b"}"
_RECORD_STARTS = len(_OPENING) + 64 + len(_MIDDLE)
MOST_HELD = 5000  # calls, and pages, kept whole in memory. The rest are read again when needed
_USUAL_LINE = 4096  # bytes
_IN_A_CHECK = -1  # where a source starts, as it has no line of its own


class _Line(msgspec.Struct):
    record: Call | Page


class StoredExchanges(Sequence[Exchange]):
    """A record's exchanges, left on disk until they are asked for."""

    __slots__ = ("_journal", "_start")

    def __init__(self, journal: "Journal", start: int) -> None:
        self._journal, self._start = journal, start

    def __getitem__(self, index: Any) -> Any:
        return self._journal.record_at(self._start).exchanges[index]

    def __iter__(self) -> Iterator[Exchange]:
        return iter(self._journal.record_at(self._start).exchanges)

    def __len__(self) -> int:
        return len(self._journal.record_at(self._start).exchanges)


class StoredPages(Mapping[str, Page]):
    """By URL. In a large run, result pages that a plain request read are left on disk."""

    def __init__(self, journal: "Journal") -> None:
        self._journal, self._starts = journal, dict[str, int]()
        self.held: dict[str, Page] = {}  # the rest

    def add(self, page: Page, start: int = _IN_A_CHECK) -> None:
        """The first reading stands, unless its trouble may have passed."""
        url, summary = intern(page.url), page.summary
        if url not in self._starts or (url in self.held and self.held[url].may_pass):
            self._starts[url] = start
            self.held.pop(url, None)
            is_plain = start != _IN_A_CHECK and not summary.problem and summary.via == "http"
            if not is_plain or len(self.held) < MOST_HELD:
                self.held[url] = page

    def __getitem__(self, url: str) -> Page:
        return self.held.get(url) or cast(Page, self._journal.record_at(self._starts[url]))

    def __contains__(self, url: object) -> bool:
        return url in self._starts

    def __iter__(self) -> Iterator[str]:
        return iter(self._starts)

    def __len__(self) -> int:
        return len(self._starts)


class Journal:
    def __init__(self, path: Path, manifest: bytes, blobs: BlobFolder) -> None:
        self.path = path
        self.seal = hashlib.sha256(manifest).hexdigest()  # of all that was read or written
        self.size = 0  # in bytes, without a torn last line
        self._encoder = msgspec.json.Encoder(enc_hook=blobs.encode)
        self._decoder = msgspec.json.Decoder(AnyRecord, dec_hook=blobs.decode)
        self._line_decoder = msgspec.json.Decoder(_Line, dec_hook=blobs.decode_again)
        self.record_at = lru_cache(maxsize=256)(self._record_at)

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

    def _record_at(self, start: int) -> Call | Page:
        try:
            with open(self.path, "rb", _USUAL_LINE) as lines:  # noqa: PTH123 (at half the cost)
                lines.seek(start)
                return self._line_decoder.decode(lines.readline()).record
        except (OSError, msgspec.DecodeError):
            raise damaged(self.path.parent, f"{self.path.name} changed while it was open") from None

    def _sealed(self, record: bytes) -> bytes:
        self.seal = hashlib.sha256(self.seal.encode() + record).hexdigest()
        return b"".join((_OPENING, self.seal.encode(), _MIDDLE, record, _ENDING))

    def _damaged(self, number: int, cause: str) -> RunError:
        return damaged(self.path.parent, f"line {number} of {self.path.name} {cause}")

"""A dict that overflows to a temporary file, so that memory does not grow with a run."""

import heapq
import pickle
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping, MutableMapping
from functools import cached_property, lru_cache
from typing import Any, Protocol, TypeVar

from fetchbench.errors import RunError

K = TypeVar("K")
V = TypeVar("V")

MOST_HELD = 4096  # enough for the calls, or the pages, of a usual run
_BATCH = 128
_ABSENT: Any = object()
_SCHEMA = """
    PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA cache_size = -256;
    CREATE TABLE spool (name TEXT UNIQUE, key BLOB, value BLOB);
"""


class Codec(Protocol):
    def dumps(self, value: Any, /) -> bytes: ...
    def loads(self, data: bytes, /) -> Any: ...


class SpooledDict(MutableMapping[K, V]):
    """Holds its first entries in memory. Equal keys must have one `repr`, and values not change.

    The file has no name and goes when this does, so nothing but our own pickles is ever loaded.
    """

    def __init__(self, codec: Codec = pickle, *, times: int = 1) -> None:
        """Small entries may be held several `times` as many."""
        self._held, self._room, self._codec = dict[K, V](), MOST_HELD * times, codec
        self._has_spilled, self._lock = False, threading.Lock()
        self._recent: dict[K, bytes | None] = {}  # what the file has for some keys, if anything
        self._loaded = lru_cache(maxsize=_BATCH)(codec.loads)

    def get(self, key: K, default: Any = None) -> Any:
        if not self._has_spilled or key in self._held:
            return self._held.get(key, default)
        if (data := self._recent.get(key, _ABSENT)) is _ABSENT:
            rows = self._query("SELECT value FROM spool WHERE name = ?", repr(key))
            self._remember({key: (data := rows[0][0] if rows else None)})
        return default if data is None else self._loaded(data)

    def __getitem__(self, key: K) -> V:
        value: V = self.get(key, _ABSENT)
        if value is _ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _ABSENT) is not _ABSENT

    def __setitem__(self, key: K, value: V) -> None:
        if key in self._held or (not self._has_spilled and len(self._held) < self._room):
            self._held[key] = value
            return
        self._has_spilled = True
        self._query(
            "INSERT INTO spool VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET value = ?3",
            *(repr(key), pickle.dumps(key), self._codec.dumps(value)),
        )
        self._recent.pop(key, None)

    def __delitem__(self, key: K) -> None:
        if key not in self:
            raise KeyError(key)
        if self._held.pop(key, _ABSENT) is _ABSENT:
            self._query("DELETE FROM spool WHERE name = ?", repr(key))
            self._recent.pop(key, None)

    def __len__(self) -> int:
        spilled: int = self._query("SELECT count() FROM spool")[0][0] if self._has_spilled else 0
        return len(self._held) + spilled

    def __iter__(self) -> Iterator[K]:
        yield from list(self._held)
        yield from self._spilled_keys("rowid")

    def sorted_keys(self) -> Iterator[K]:
        """By their `repr`."""
        return heapq.merge(sorted(self._held, key=repr), self._spilled_keys("name"), key=repr)

    def _spilled_keys(self, order: str) -> Iterator[K]:
        query = f"SELECT {order}, key, value FROM spool WHERE {order} > ? ORDER BY 1 LIMIT {_BATCH}"
        last = 0 if order == "rowid" else ""
        while self._has_spilled and (rows := self._query(query, last)):
            last, batch = rows[-1][0], {pickle.loads(key): value for _, key, value in rows}
            self._remember(batch)
            yield from batch

    def _remember(self, entries: Mapping[K, bytes | None]) -> None:
        if len(self._recent) >= _BATCH:
            self._recent.clear()
        self._recent.update(entries)

    def _query(self, query: str, *values: object) -> list[Any]:
        try:
            with self._lock:  # threads that write blobs share the connection
                return self._file.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:  # a full disk, or what a write to one left
            raise RunError(
                f"A run of this size needs temporary files, which cannot be written: {error}. "
                "What was recorded is safe. Free some space, or set TMPDIR to another folder."
            ) from None

    @cached_property
    def _file(self) -> sqlite3.Connection:
        file = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, file.close)
        file.executescript(_SCHEMA)
        return file

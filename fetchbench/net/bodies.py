"""Reads a body under a cap that holds after decompression, which httpx's own decoding lacks."""

import zlib
from collections.abc import AsyncIterable, Mapping

from fetchbench.text import may_hold_text

ACCEPTED_ENCODINGS = "gzip, deflate"

_ENOUGH_TO_TELL = 2048  # bytes
_GZIP_OR_ZLIB, _BARE_DEFLATE = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS


class TooLarge(Exception):
    """The body is over the cap, as sent or as unpacked."""


class NotText(Exception):
    """The body is an archive, a video or the like."""


class Malformed(Exception):
    """The body cannot be unpacked."""


def over_the_cap(max_bytes: int) -> str:
    return f"over the cap of {max_bytes / 2**20:g} MB"


async def read_body(
    chunks: AsyncIterable[bytes], headers: Mapping[str, str], cap: int, *, text_only: bool = False
) -> bytes:
    declared = headers.get("content-length", "")
    if declared.isdecimal() and len(declared) < 20 and int(declared) > cap:
        raise TooLarge
    encoding = headers.get("content-encoding", "").strip().lower()
    if encoding in ("br", "zstd", "compress") or "," in encoding:
        raise Malformed(f"compressed with {encoding}, which was not offered")
    inflater = _Inflater() if encoding in ("gzip", "x-gzip", "deflate") else None
    parts, size, received = [], 0, 0
    async for chunk in chunks:
        part = inflater.feed(chunk, cap - size + 1) if inflater else chunk
        size, received = size + len(part), received + len(chunk)
        if max(size, received) > cap:
            raise TooLarge
        parts.append(part)
        if text_only and size >= _ENOUGH_TO_TELL:
            if not may_hold_text(b"".join(parts)[:_ENOUGH_TO_TELL], headers.get("content-type")):
                raise NotText
            text_only = False
    if inflater and received and not inflater.finished:
        raise Malformed("the compressed body is cut short")
    return b"".join(parts)


class _Inflater:
    """gzip of one member or several, zlib, or the bare deflate that some servers send."""

    def __init__(self) -> None:
        self._stream: zlib._Decompress | None = None
        self._waiting = b""  # until there are two bytes to tell the format by

    @property
    def finished(self) -> bool:
        return self._stream is not None and self._stream.eof

    def feed(self, data: bytes, room: int) -> bytes:
        data, self._waiting, parts = self._waiting + data, b"", []
        while data and room > 0:
            if self._stream is None or self._stream.eof:
                if len(data) < 2:
                    self._waiting = data
                    break
                gzip = data.startswith(b"\x1f\x8b")
                if self._stream and not gzip:
                    break  # padding after the end, which browsers also ignore
                wrapped = gzip or _has_zlib_header(data)
                self._stream = zlib.decompressobj(_GZIP_OR_ZLIB if wrapped else _BARE_DEFLATE)
            try:
                parts.append(self._stream.decompress(data, room))
            except zlib.error as error:
                raise Malformed(f"the compressed body is damaged ({error})") from None
            room -= len(parts[-1])
            data = self._stream.unused_data
        return b"".join(parts)


def _has_zlib_header(data: bytes) -> bool:
    """RFC 1950: the method is deflate, and the first two bytes are a multiple of 31."""
    return data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0

"""Reading a reply that was streamed as server-sent events."""

import re
from collections.abc import Iterator
from typing import Any

from fetchbench.providers.mapping.paths import search
from fetchbench.providers.payloads import NOT_JSON, parse_json

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:data|event|id|retry|):")


def read_stream(body: bytes, delta: str) -> Any:
    """`text` joins each event's delta; `done` is whether [DONE] came. Plain JSON stays as it is."""
    if not _OPENING.match(body):
        return parse_json(body)
    payloads = _payloads(body.removeprefix(b"\xef\xbb\xbf"))
    events = [parse_json(payload) for payload in payloads if payload != b"[DONE]"]
    if any(event is NOT_JSON for event in events):  # a piece of the text is lost
        return NOT_JSON
    deltas = (search(delta, event) for event in events)
    return {
        "text": "".join(piece for piece in deltas if isinstance(piece, str)),
        "events": events,
        "done": b"[DONE]" in payloads,
    }


def data_lines(body: bytes) -> Iterator[list[bytes]]:
    """The `data:` lines of each event."""
    for event in b"\n".join(body.splitlines()).split(b"\n\n"):
        lines = (line for line in event.split(b"\n") if line.startswith(b"data:"))
        yield [line.removeprefix(b"data:").strip() for line in lines]


def _payloads(body: bytes) -> list[bytes]:
    """An event ends at a blank line, but some servers leave none between two whole values."""
    payloads: list[bytes] = []
    for lines in data_lines(body):
        whole = b"\n".join(lines)
        payloads += [whole] if len(lines) > 1 and parse_json(whole) is not NOT_JSON else lines
    return [payload for payload in payloads if payload]

"""Reading what a coding agent printed or saved, with a module for each program."""

import re
from typing import Any

from msgspec.structs import replace

from fetchbench.providers.agent.transcripts import claude_code, codex
from fetchbench.providers.agent.transcripts.transcript import Transcript
from fetchbench.providers.payloads import NOT_JSON, parse_json, tables
from fetchbench.text import decode

FORMATS = "Claude Code's stream-json or saved sessions, or the output of `codex exec --json`"

# An event is one line, unless it was pretty-printed, when its further lines are indented.
_NEXT_EVENT = re.compile(rb"\n(?=[^\s}\]])")


def as_utf8(data: bytes) -> bytes:
    """PowerShell's `>` saves UTF-16."""
    return decode(data, "application/json; charset=utf-8").encode()


def read_transcript(data: bytes, *, every_branch: bool = False) -> Transcript | None:
    """None if it holds no event that we know. A saved session may have abandoned branches."""
    events, damaged = _events(as_utf8(data))
    transcript = codex.read(events) or claude_code.read(events, every_branch=every_branch)
    return transcript and replace(transcript, damaged=damaged)


def _events(data: bytes) -> tuple[list[dict[str, Any]], int]:
    """Lines that are not JSON are a program's chatter, unless they begin like an event."""
    events, damaged = [], 0
    for chunk in _NEXT_EVENT.split(data):
        whole = parse_json(chunk)
        if whole is NOT_JSON:
            parsed = [(line, parse_json(line)) for line in chunk.splitlines()]
        else:
            parsed = [(chunk, whole)]
        for text, value in parsed:
            if value is NOT_JSON and text.startswith(b"{"):
                damaged += 1
            events += tables(value if isinstance(value, list) else [value])
    return events, damaged

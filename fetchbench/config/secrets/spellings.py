"""Find a secret in bytes, however it was escaped or encoded."""

import base64
import re
from collections.abc import Sequence

_SHORTEST_BASE64 = 8  # characters; fewer could stand in any text by chance
_NAMED_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_JSON_ESCAPES = {"\n": "n", "\r": "r", "\t": "t"}


class Spellings:
    """One value, as it may read in a URL, JSON, HTML or base64, or in several of them nested."""

    def __init__(self, value: str, placeholder: str) -> None:
        self.length, self.placeholder = len(value), placeholder.encode()
        encoded = _in_base64(value.encode("utf-8", "surrogateescape"))
        texts = [value, *encoded]
        self.pattern = b"|".join(b"".join(map(_any_escape_of, text)) for text in texts)
        # Letters and digits are never escaped, so a quick search for them rules out most texts.
        self._clues = {max(re.findall("[A-Za-z0-9]*", text), key=len).encode() for text in texts}

    def may_be_in(self, data: bytes) -> bool:
        return any(clue in data for clue in self._clues)


def replace_all(data: bytes, secrets: Sequence[Spellings]) -> bytes:
    """In one pass, longest first, so that a short value is not found inside a longer one."""
    if not (present := [secret for secret in secrets if secret.may_be_in(data)]):
        return data
    present.sort(key=lambda secret: -secret.length)
    pattern = b"|".join(b"(%b)" % secret.pattern for secret in present)
    return re.sub(pattern, lambda found: present[(found.lastindex or 1) - 1].placeholder, data)


def _in_base64(raw: bytes) -> list[str]:
    """Alone, as a user name, and at each of the three offsets that it may have in other text."""
    whole = [base64.b64encode(raw + end).decode() for end in (b"", b":")]
    parts = (raw[skip : skip + (len(raw) - skip) // 3 * 3] for skip in range(3))
    cores = [base64.b64encode(part).decode() for part in parts]
    return [text for text in (*whole, *cores) if len(text) >= _SHORTEST_BASE64]


def _any_escape_of(character: str) -> bytes:
    raw, code = character.encode("utf-8", "surrogateescape"), ord(character)
    if raw.isalnum():
        return raw
    escapes = [
        "".join(f"%(?:25)?{byte:02x}" for byte in raw),
        rf"\\{{1,4}}u{code:04x}",
        f"&#0?{code};",
        f"&#x0?{code:x};",
    ]
    escapes += [f"&{_NAMED_ENTITIES[character]};"] if character in _NAMED_ENTITIES else []
    escapes += [rf"\\{{1,4}}{_JSON_ESCAPES[character]}"] if character in _JSON_ESCAPES else []
    escapes += [r"\+"] if character == " " else []
    backslashes = rb"\\{0,3}" if character in '/"\\' else b""
    return b"(?:(?i:%b)|%b%b)" % ("|".join(escapes).encode(), backslashes, re.escape(raw))

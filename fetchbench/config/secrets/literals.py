"""Recognise credentials that were written straight into a setting, by their names or shapes."""

import re
from collections.abc import Callable

_CREDENTIAL = re.compile(
    r"(?:token|secret|passw(?:or)?d|pass(?:phrase|code)|api_?keys?"
    r"|(?:^|_)(?:(?:app|access|auth|client|private|secret|session)?key|(?:app|session)_?id"
    r"|pass|pwd|auth(?:orization)?|bearer|cookie|credentials?|jwt|sig(?:nature)?))"
    r"(?:_?\d+|_(?:value|id|base|code))*$"
)
# These name a field or a position, which replies repeat; or they turn something off.
_LOOKALIKE = re.compile(r"(?:^|_)(?:sort|order|group|primary|partition|page)_(?:key|token)$|_no_")
_FILLED_IN = re.compile(r"\$\{|\{[a-z_]+\}|^\$(?:\d|[A-Z_]+)$")  # by us, or by a shell

_SCHEME = r"(?:(?:Bearer|Basic|Bot|Token|ApiKey|Key) +)?+"
_QUOTE = r"""(?:\\?["'])?"""
_JOINER = r"""(?::\s*|=| = (?=["']))"""  # `key = name` is code, and no secret
_VALUE = r"""(?P<secret>[^&\s"'\\]++)"""
_WHOLE = re.compile(rf"{_SCHEME}(?P<secret>.*\S)", re.IGNORECASE | re.DOTALL)
_HEADER = re.compile(r"(?P<name>[\w-]+): +")
# Each is tried on an argument with the one before it. A `name` must be a credential's.
_INSIDE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:://|\s)[^/:@\s]*:(?P<secret>[^/\s]+)@",
        r"(?:https?://|(?<!\S)(?:-u|--user)[ =]?)(?P<secret>[^/:@\s]{12,}):?(?:@|(?<=:)$)",
        rf"(?<![\w-])(?P<name>[\w-]++){_QUOTE}{_JOINER}{_QUOTE}{_SCHEME}(?={_VALUE})",
        rf"(?<!\S)(?P<name>--?[\w-]++) +{_QUOTE}(?!-)(?={_VALUE})",
        rf"(?<!\S)(?:-u ?|--(?:proxy-)?user[ =]){_QUOTE}[^\s:]*:{_VALUE}",
        rf"(?<!\S)-b +{_QUOTE}[\w-]+={_VALUE}",
        rf"\bBearer +{_VALUE}",
        r"(?<![\w/-])(?P<secret>(?-i:(?:sk|tvly|fc|pplx|xai)-|gh[pousr]_|AIza|eyJ)"
        r"(?=[\w.-]*\d)[\w.-]{20,})",
    )
]


def names_a_credential(name: str) -> bool:
    """In any style: `client_secret`, `clientSecret`, `X-API-Key` or `--api-key`."""
    words = re.sub(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
    return bool(_CREDENTIAL.search(words)) and not _LOOKALIKE.search(words)


def replace_credential(text: str, replacement: Callable[[str], str]) -> str:
    """All of `text` is one, but for a word such as "Bearer" before it."""
    whole = _WHOLE.match(text)
    if not whole or _FILLED_IN.search(text):
        return text
    return text[: whole.start("secret")] + replacement(whole["secret"].strip())


def replace_credentials_in(text: str, replacement: Callable[[str], str], flag: str = "") -> str:
    """`text` is a setting's value, or the argument of a command that follows `flag`."""
    if (header := _HEADER.match(text)) and names_a_credential(header["name"]):
        return header[0] + replace_credential(text[header.end() :], replacement)
    line = f"{flag} {text}"
    for pattern in _INSIDE:
        for found in reversed(list(pattern.finditer(line))):
            start, end = found.span("secret")
            is_named = names_a_credential(found.groupdict().get("name", "key"))
            if start > len(flag) and is_named and not _FILLED_IN.search(found["secret"]):
                line = line[:start] + replacement(found["secret"]) + line[end:]
    return line[len(flag) + 1 :]

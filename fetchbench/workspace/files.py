"""Reading text and TOML files as people really save them."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from msgspec import Struct

from fetchbench.errors import InputError

_BYTE_ORDER_MARKS = (  # UTF-32 first, because its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

_QUOTE_IT = 'Text needs double quotes, as in name = "text", and a list needs commas between items.'
_CLOSE_IT = 'Close the quote or bracket. Text over several lines needs """triple quotes""".'

# The first row that fits gives the advice: a pattern of tomllib's message, and one of the line.
_LIKELY_FIXES = (
    ("", "^```", "Remove the Markdown fence."),
    ("", r"^(<{7}|={7}|>{7})", "Resolve the merge conflict."),
    ("", r'[=\[,]\s*[“”„‘’]|^[^"]*"[^"]*”\W*$', 'Replace the curly quotes with straight ones (").'),
    ("", r"^[^\"'#]*[\xa0\u200b\ufeff]", "Retype the line's spaces: one is a special character."),
    ("Unescaped|hex value|Escaped", "", "Double each backslash, or use 'single quotes'."),
    ("Cannot|Duplicate", "", "A name is set twice. Remove one, or add the header missing above."),
    ("Expected '='", "", 'Write each field as name = "value", and begin a comment with #.'),
    ("declaration", "", "A header needs matching brackets, and quotes round a name with spaces."),
    ("Unclosed array", "", "Quote each item, put commas between them, and end the list with ]."),
    ("inline table", "", "Keep { name = value } on one line, with commas between its fields."),
    ("initial character", "{", "Keep { name = value } on one line, with no comma at its end."),
    ('Illegal character|invalid character|Unterminated|Expected "', "", _CLOSE_IT),
    ("Expected newline", '".*".*"', "Write a quote inside text as \\\", or use 'single quotes'."),
    ("", r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
)


class SavedText(Struct, frozen=True):
    """A file's text, with line feeds for line ends, and how to save it again as it was."""

    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return self.mark + text.replace("\n", self.newline).encode(self.encoding)


def display_path(path: Path) -> str:
    """A path as messages give it: relative to the current folder when it lies inside."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        cause = "there is no such file. Check the path."
    except OSError as error:
        cause = f"cannot be read ({error.strerror}). Check that it is a file that you may read."
    raise InputError(f"{display_path(path)}: {cause}")


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends."""
    return read_saved(path).text


def read_saved(path: Path) -> SavedText:
    data = read_bytes(path)
    mark, encoding = next(
        (known for known in _BYTE_ORDER_MARKS if data.startswith(known[0])), (b"", "")
    )
    encoding = encoding or _guess_encoding(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{display_path(path)}:{line}: the text is damaged, or in an encoding that cannot be "
            "recognised. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{display_path(path)}:{line}: this holds a NUL byte, so it is not plain text. "
            "Save it as UTF-8 text."
        )
    first_end = re.search(r"\r\n|\r|\n", text)
    text = text.lstrip("\ufeff").rstrip("\x1a")  # a second mark; DOS's end-of-file character
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return SavedText(text, encoding, mark, first_end[0] if first_end else "\n")


def _guess_encoding(data: bytes) -> str:
    head = data[:200]
    for encoding, high_bytes in (("utf-16-le", head[1::2]), ("utf-16-be", head[::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    as_utf8 = data.decode("utf-8", "surrogateescape")
    if as_utf8.isascii() or not (invalid := len(re.findall("[\udc80-\udcff]", as_utf8))):
        return "utf-8"
    # Any bytes pass for Windows-1252, so rule out damaged UTF-8, and other alphabets, whose
    # whole words are made of high bytes. Both then fail as UTF-8 instead of being misread.
    valid = len(re.findall("[^\0-\x7f\udc80-\udcff]", as_utf8))
    other_alphabet = re.search(rb"[\xc0-\xff]{4}|(?:[\x81-\x83][\x40-\xfc]){3}", data)
    return "utf-8" if valid >= invalid or other_alphabet else "cp1252"


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(_explain_syntax(str(error), text, path)) from None


def _explain_syntax(message: str, text: str, path: Path) -> str:
    """Say where and how to mend it, without showing the line, which may hold a secret."""
    lines = text.rstrip("\n").split("\n")
    position = re.search(r"\(at line (\d+), column \d+\)$", message)
    number = min(int(position[1]), len(lines)) if position else len(lines)
    fixes = (
        fix
        for of_message, of_line, fix in _LIKELY_FIXES
        if re.search(of_message, message) and re.search(of_line, lines[number - 1])
    )
    cause = re.split(r" \(|:", message)[0]
    return (
        f"{display_path(path)}:{number}: line {number} is not valid TOML "
        f"({cause[:1].lower()}{cause[1:]}). {next(fixes, _QUOTE_IT)}"
    )

"""Parse TOML, and say how to mend a file that is not valid."""

import re
import tomllib
from pathlib import Path
from typing import Any

from fetchbench.config.files import read_text
from fetchbench.errors import InputError
from fetchbench.wording import display_path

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

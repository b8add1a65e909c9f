"""Where a word ends, in any script."""

import re
import unicodedata
from bisect import bisect_right

# Where each run of code points begins and ends in which words touch their neighbours:
# Thai to Myanmar, Khmer, kana, Han, Hangul (for its particles) and the rarer Han.
_UNSPACED = "\u0e00\u10a0\u1780\u1800\u3005\u3100\u3400\ua000\uac00\ud7b0\U00020000\U00040000"
_WORD = re.compile(r"\w{1,200}+(?:(?<=\d)\.\d++)*+")


def is_unspaced(char: str) -> bool:
    return bisect_right(_UNSPACED, char) % 2 == 1


def is_wordlike(char: str) -> bool:
    """Would this character, touching a word, make it a longer one? False for "" (no character)."""
    if char < "\u0300":
        return char.isalnum() or char == "_"
    return not is_unspaced(char) and (char.isalnum() or unicodedata.category(char)[0] == "M")


def word_at(text: str, at: int) -> str:
    """The word or name that begins at `at`, if any. In an unspaced script, one character."""
    found = None if is_unspaced(text[at]) else _WORD.match(text, at)
    if not found:
        return text[at] if text[at].isalpha() or is_wordlike(text[at]) else ""
    word = found[0]
    if word.isascii():
        return word
    return word[: next((size for size, char in enumerate(word) if is_unspaced(char)), len(word))]

"""Regular expressions from the data files, and a sieve that spares us running most of them."""

import re
from collections.abc import Iterable
from functools import cached_property

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|\{\d+,\d*\}")
_MOST_MEMORY = 64 * 2**20


class Patterns:
    """Alternative regular expressions, matched without regard to case."""

    def __init__(self, alternatives: list[str]) -> None:
        self.source = "|".join(alternatives)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source or "(?!)", re.IGNORECASE)


class Sieve:
    """Tells in one pass which of many patterns may be in a text. It never leaves one out.

    RE2 can do this, but its `\\w` and `\\b` know only ASCII. So it is given each pattern
    loosened, and Python's engine has the last word on the few that remain.
    """

    def __init__(self, patterns: Iterable[Patterns]) -> None:
        import re2

        options = re2.Options()
        options.max_mem = _MOST_MEMORY
        self._set = re2.Set.SearchSet(options)
        self._patterns = [each for each in patterns if each.source]
        for each in self._patterns:
            self._set.Add(f"(?ims){_TOKEN.sub(_loosened, _plain_i(each.source))}")
        self._set.Compile()

    def __call__(self, text: str) -> set[Patterns]:
        subject = _plain_i(text).encode(errors="replace")
        return {self._patterns[number] for number in self._set.Match(subject) or ()}


def _plain_i(text: str) -> str:
    """Python takes Turkish i's for the same letter, and RE2 does not."""
    return text.replace("İ", "i").replace("ı", "i")


def _loosened(token: re.Match[str]) -> str:
    written = token[0]
    if written.startswith("{"):
        return "*" if written.startswith("{0,") else "+"
    if written.startswith("["):
        return "." if re.search(r"\\[wsd]", written) else written
    return {r"\b": "", r"\w": r"\S"}.get(written, written)

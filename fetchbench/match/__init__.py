"""Facts, quotes and verdicts. Knows no files and no network."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from fetchbench.model import Fact


class Match(Struct, frozen=True):
    start: int
    end: int


class Haystack:
    def __init__(self, text: str, *, reduced: bool = False) -> None:
        self.text = self.visible = text
        self.length = len(text)

    def offset_at(self, n: int) -> int:
        return min(n, self.length)

    def find(self, fact: Fact) -> Match | None:
        return next(self.find_all(fact), None)

    def find_all(self, fact: Fact) -> Iterator[Match]:
        pattern = fact.regex or rf"(?<!\w)(?:{'|'.join(map(re.escape, fact.any))})(?!\w|\.\d)"
        for hit in re.finditer(pattern, self.text, re.I):
            around = self.text[max(0, hit.start() - 200) : hit.end() + 200].lower()
            if all(phrase.lower() in around for phrase in fact.near):
                yield Match(*hit.span())


def find_fact(fact: str | Mapping[str, Any] | Fact, text: str) -> Match | None:
    if isinstance(fact, str):
        fact = Fact((fact,))
    elif not isinstance(fact, Fact):
        near = fact.get("near", ())
        wordings = (fact["text"],) if "text" in fact else tuple(fact.get("any", ()))
        fact = Fact(wordings, fact.get("regex"), (near,) if isinstance(near, str) else tuple(near))
    return Haystack(text).find(fact)


def regex_error(pattern: str) -> str | None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        return str(error.args[0].decode())
    return None


def values_in(text: str) -> list[Match]:
    return [Match(*hit.span()) for hit in re.finditer(r"[$€£]?\b\d+(?:[.,]\d+)*%?", text)]

"""What in an answer stands in neither the question nor anything that the agent read."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

from fetchbench.boards.agent.sources import is_among
from fetchbench.boards.facts import haystacks_of
from fetchbench.boards.marks import Found
from fetchbench.match import Haystack, values_in
from fetchbench.model import BLOCK_BREAK, Fact, Question
from fetchbench.providers.citations import find_urls, index_spans, url_spans
from fetchbench.providers.reply import Result

_URL_PUNCTUATION = re.compile(r"[/?&=#]")
_NUMERAL = re.compile(r"[-−]?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
# Not part of a name, a version or a time. A short unit may be joined to it.
_NUMERAL_IN_PLACE = re.compile(
    rf"(?<![\w.])(?<![0-9][,:])(?P<currency>[$€£¥₹])?(?P<digits>{_NUMERAL.pattern})"
    r"(?![.,:]?[0-9])(?:(?P<percent> ?%)|(?P<word>(?= \w))|(?=[^\W\d]{0,4}\b))"
)
_MULTIPLIER = re.compile(r"illion|thousand|\b(?:k|m|mn|b|bn)\b", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"([12]\d)\d\d[-–/](\d\d)\Z")  # 1939–45
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_UNIT_RATE = re.compile(r"\D?1(?:\.0+)? [^\d.=\n]{1,30}(?:=|≈|equals|is worth)")  # "1 euro = ..."


class Unsupported(Struct, frozen=True):
    kind: str  # fact, number or url
    text: str


class _Numeral(NamedTuple):
    value: Decimal
    sign: str  # of a currency or a percentage
    before_a_word: bool


def _numerals(text: str) -> list[_Numeral]:
    return [
        _Numeral(
            Decimal(found["digits"].replace(",", "").replace("−", "-")),
            found["currency"] or (found["percent"] or "").strip(),
            found["word"] is not None,
        )
        for found in _NUMERAL_IN_PLACE.finditer(text)
    ]


@lru_cache(maxsize=64)  # several measures search the same rollout
def haystack_of(hit: Result) -> Haystack:
    return haystacks_of([hit])[0]


class Support:
    """The question, and all that was read in one rollout."""

    def __init__(self, question: Question, read: Sequence[Result]) -> None:
        self._facts, self._urls = question.facts, [hit.url for hit in read]
        self._texts = [Haystack(question.question), *map(haystack_of, read), _labels_of(read)]

    def holds(self, fact: Fact) -> bool:
        return any(text.find(fact) for text in self._texts)

    def lacking_in(self, answer: str, found: Found, cited: Sequence[str]) -> list[Unsupported]:
        """`found` says where each of the question's facts is in the answer."""
        items = [*self._lacking_values(answer, found), *self._lacking_urls(cited)]
        return [Unsupported(kind, text) for kind, text in dict.fromkeys(items)]

    def _lacking_values(self, answer: str, found: Found) -> Iterator[tuple[str, str]]:
        settled = url_spans(answer) + index_spans(answer)  # a URL is checked whole
        for fact, span in zip(self._facts, found, strict=True):
            if span is None:
                continue
            if not (held := self.holds(fact)):
                yield "fact", answer[span.start : span.end]
            # The key says that a fact's alternatives are one value, but a regex may match many.
            if not held or fact.regex is None:
                settled.append((span.start, span.end))
        for value in values_in(answer):
            number = answer[value.start : value.end]
            checked = any(start <= value.start and value.end <= end for start, end in settled)
            if checked or _UNIT_RATE.match(answer, value.start) or self._has_number(number):
                continue
            year = _SHORT_YEAR.match(answer, max(0, value.start - len("1939-")), value.end)
            if not (year and self._has_number(year[1] + year[2])):
                yield "number", number

    def _has_number(self, number: str) -> bool:
        """The model may add a unit or set it otherwise: it reads "22C" and writes "22°C"."""
        if self.holds(Fact((number,))):
            return True
        if _VERSION.fullmatch(number):  # whoever read of 3.12.1 may write 3.12
            release = re.compile(rf"(?<![\d.]){re.escape(number)}\.\d")
            if any(release.search(text.visible) for text in self._texts):
                return True
        if len(numerals := _numerals(number)) != 1:  # a date or a range must be there whole
            return False
        [written] = numerals
        unit = _NUMERAL.sub("", number).strip()
        if _MULTIPLIER.search(unit):
            return False
        # So many digits are no coincidence, but "12 seats" does not vouch for "$12".
        is_distinctive = len(written.value.normalize().as_tuple().digits) > 2 or written.value % 1
        return any(
            (read.sign in ("", written.sign) or not unit)
            and (is_distinctive or not (unit and read.before_a_word))
            for read in self._read_numerals
            if read.value == written.value
        )

    @cached_property
    def _read_numerals(self) -> set[_Numeral]:
        return {numeral for text in self._texts for numeral in _numerals(text.visible)}

    def _lacking_urls(self, cited: Sequence[str]) -> list[tuple[str, str]]:
        if not (unlisted := [url for url in cited if not is_among(url, self._urls)]):
            return []
        links = [url for text in self._texts for url in find_urls(text.text)]
        return [("url", url) for url in unlisted if not is_among(url, links)]


def _labels_of(read: Sequence[Result]) -> Haystack:
    """The model reads a result's date too, and its URL, which may hold the number of an issue."""
    paths = (hit.url.partition("://")[2].partition("/")[2] for hit in read)
    parts = [*(hit.published for hit in read), *_URL_PUNCTUATION.split("/".join(paths))]
    return Haystack(BLOCK_BREAK.join(parts), reduced=True)

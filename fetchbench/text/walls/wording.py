"""Tells a notice to the reader from content, including content that speaks of such notices."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from fetchbench.text.walls.patterns import Patterns
from fetchbench.text.walls.signatures import (
    Signature,
    ideas,
    signatures,
    vocabulary,
    wording_sieve,
)

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?=[^a-z])|(?<=[。！？])")
_MAY_END = re.compile(r"[.!?…]\s|[。！？]")
_QUOTED = re.compile(r"[\"“„«「`][^\"“”„«»「」`]{6,}[\"”“»」`]|(?<!\w)['‘].{6,}?'(?!\w)|^>.*")
_MAY_QUOTE = re.compile(r"[\"“„«「`'‘>]")
_CLAUSE_START = re.compile(
    r"(?:^|[,:!.…|¿¡–—-] ?|\b(?:please|sorry|but|bitte|favor|пожалуйста) )$", re.IGNORECASE
)
_TITLE_PARTS = re.compile(r" [|·•–—-] |: ")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")
_FIGURE = re.compile(r"(?<![^\W\d])\d")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€₽円元]")

# A sentence of a wall is no longer than this, so what goes beyond it is content.
_LONGEST_NOTICE = 300


class Sentence:
    def __init__(self, text: str, unquoted: str, *, seen: bool = True) -> None:
        self.text, self._unquoted, self._seen = text, unquoted, seen
        self.hints = wording_sieve()(unquoted)

    @cached_property
    def content(self) -> int:
        """How many of its characters are neither a wall's talk nor a site's furniture."""
        text = self.text
        words = len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)
        is_statement = words >= 6 or (words >= 3 and text[-1] in ".。")
        if not (self._seen and (is_statement or (words >= 2 and _FIGURE.search(text)))):
            return 0  # a menu item, a button or a label
        return max(0, len(text) - _LONGEST_NOTICE) if self.is_talk else len(text)

    @property
    def has_own_figure(self) -> bool:
        """A price, or a number that is no part of a wall's talk or a site's furniture."""
        return bool(_PRICE.search(self.text) or (self.content and _FIGURE.search(self.text)))

    @property
    def states_a_figure(self) -> bool:
        is_statement = self.text.endswith(".") or ": " in self.text
        return self.content > 0 and is_statement and _FIGURE.search(self.text) is not None

    @property
    def is_talk(self) -> bool:
        words = vocabulary()
        if self.has(words.furniture):
            return True
        if self.has(words.topic) and words.address.regex.search(self._unquoted):
            return True
        return any(
            any(self.notices(each)) or any(self.headings(each)) or self.is_cue(each)
            for each in hinted_signatures(self.hints)
        )

    def notices(self, signature: Signature) -> Iterator[str]:
        """The signature's wording, where the sentence says it rather than mentions it."""
        sentence = self._unquoted
        found = signature.says.regex.finditer(sentence) if signature.says in self.hints else ()
        for match in found:
            opens = match[0][0].isupper() or _CLAUSE_START.search(sentence[: match.start()][-12:])
            if opens or _UNSPACED.search(match[0]):
                yield match[0]

    def headings(self, signature: Signature) -> Iterator[str]:
        """The signature's headings, where one is the whole sentence or a whole part of a title."""
        for part in _TITLE_PARTS.split(self._unquoted) if signature.headings in self.hints else ():
            if signature.headings.regex.fullmatch(part.strip(" .!?…。！")):
                yield part

    def is_cue(self, signature: Signature) -> bool:
        """Whether it brings together all the ideas of one of the signature's cues."""
        cues = ([ideas()[name] for name in cue] for cue in signature.cues)
        return (
            len(self.text) <= _LONGEST_NOTICE
            and any(self.hints.issuperset(cue) and all(map(self.has, cue)) for cue in cues)
            and not vocabulary().narration.regex.search(self._unquoted)
        )

    def has(self, patterns: Patterns) -> bool:
        return patterns in self.hints and patterns.regex.search(self._unquoted) is not None


def sentences_of(lines: Iterable[str], *, seen: bool = True) -> Iterator[Sentence]:
    """What is not `seen`, such as a title, may be a notice but is never content."""
    for line in lines:
        # Blanking quotations first keeps one that holds several sentences in one piece.
        masked = line
        if _MAY_QUOTE.search(line):
            masked = _QUOTED.sub(lambda quote: "\0" * len(quote[0]), line)
        gaps = _SENTENCE_END.finditer(masked) if _MAY_END.search(masked) else ()
        starts = [0, *(gap.end() for gap in gaps)]
        for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
            if text := line[start:end].strip():
                yield Sentence(text, masked[start:end].strip(), seen=seen)


def is_content(sentence: str) -> bool:
    """Whether a sentence is neither a wall's talk nor a site's furniture."""
    return not Sentence(sentence, sentence).is_talk


def hinted_signatures(hints: set[Patterns]) -> Iterator[Signature]:
    """Those whose wording may be in a text with these hints. One may come more than once."""
    for hint in hints:
        for needed, signature in _needs().get(hint, ()):
            if needed <= hints:
                yield signature


@cache
def _needs() -> dict[Patterns, list[tuple[set[Patterns], Signature]]]:
    needs: dict[Patterns, list[tuple[set[Patterns], Signature]]] = {}
    for signature in signatures():
        cues = ([ideas()[name] for name in cue] for cue in signature.cues)
        for patterns in ([signature.says], [signature.headings], *cues):
            needs.setdefault(patterns[0], []).append((set(patterns), signature))
    return needs

"""Tells a notice to the reader from content, including content that speaks of such notices."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fetchbench.text.walls.signatures import Signature, signatures, vocabulary

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?=[^a-z])|(?<=[。！？])")
_QUOTED = re.compile(r"[\"“„«「`][^\"“”„«»「」`]{6,}[\"”“»」`]|(?<!\w)['‘].{6,}?'(?!\w)|^>.*")
_CLAUSE_START = re.compile(
    r"(?:^|[,:!.…|¿¡–—-] ?|\b(?:please|sorry|but|bitte|favor|пожалуйста) )$", re.IGNORECASE
)
_TITLE_PARTS = re.compile(r" [|·•–—-] |: ")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")
_FIGURE = re.compile(r"(?<![^\W\d])\d")

# A sentence of a wall is no longer than this, so what goes beyond it is content.
_LONGEST_NOTICE = 300


@dataclass(frozen=True)
class Sentence:
    text: str
    unquoted: str
    content: int  # how many of its characters are neither a wall's talk nor a site's furniture

    @property
    def states_a_figure(self) -> bool:
        is_statement = self.text.endswith(".") or ": " in self.text
        return self.content > 0 and is_statement and _FIGURE.search(self.text) is not None


def sentences_of(lines: Iterable[str]) -> Iterator[Sentence]:
    for line in lines:
        # Blanking quotations first keeps one that holds several sentences in one piece.
        masked = _QUOTED.sub(lambda quote: "\0" * len(quote[0]), line)
        starts = [0, *(gap.end() for gap in _SENTENCE_END.finditer(masked))]
        for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
            text, unquoted = line[start:end].strip(), masked[start:end].strip()
            if text:
                yield Sentence(text, unquoted, _content(text, unquoted))


def is_content(sentence: str) -> bool:
    """Whether a sentence is neither a wall's talk nor a site's furniture."""
    return not _is_talk(sentence)


def notices(signature: Signature, sentence: str) -> Iterator[str]:
    """The signature's wording, where the sentence says it rather than mentions it."""
    for match in signature.says.finditer(sentence):
        opens = match[0][0].isupper() or _CLAUSE_START.search(sentence[: match.start()][-12:])
        if opens or _UNSPACED.search(match[0]):
            yield match[0]


def headings(signature: Signature, sentence: str) -> Iterator[str]:
    """The signature's headings, where one is the whole sentence or a whole part of a title."""
    for part in _TITLE_PARTS.split(sentence):
        if signature.headings.fullmatch(part.strip(" .!?…。！")):
            yield part


def _content(text: str, unquoted: str) -> int:
    words = len(text.split()) + len(_UNSPACED.findall(text)) // 2
    is_statement = words >= 6 or (words >= 3 and text[-1] in ".。")
    if not is_statement and not (words >= 2 and _FIGURE.search(text)):
        return 0  # a menu item, a button or a label
    return max(0, len(text) - _LONGEST_NOTICE) if _is_talk(unquoted) else len(text)


def _is_talk(sentence: str) -> bool:
    words = vocabulary()
    if words.furniture.search(sentence):
        return True
    if words.topic.search(sentence) and words.address.search(sentence):
        return True
    return any(
        any(notices(signature, sentence)) or any(headings(signature, sentence))
        for signature in signatures()
    )

"""Choose two truth phrases from a page: one near its start, and one near its end."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, product
from typing import NamedTuple
from urllib.parse import unquote

from fetchbench.match import Haystack
from fetchbench.model import Document, Fact
from fetchbench.text.walls import is_content

_WORDS = range(6, 3, -1)  # the most that a run of words allows
_UNSPACED_LENGTH = 12
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{8,}")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)")
_SHORTEST_PROSE = 60  # a block of fewer characters is a heading, a label or a menu item
# The stretch of the text that each phrase comes from, counted from its end. Bylines and
# disclaimers stand at the very ends of a web page, and tools rightly differ on keeping them.
_STRETCH, _PDF_STRETCH = (0.08, 0.3), (0.0, 0.02)
_TRIED = 40  # at each end
_SUMMARY = re.compile(r"<meta\b[^<>]*?\bcontent=(?:\"([^\"]*)\"|'([^']*)')", re.IGNORECASE)


class _Phrase(NamedTuple):
    phrase: str
    sentence: str


def propose_phrases(
    document: Document, url: str, *, markup: str = "", main: str = "", wall: str = ""
) -> tuple[str, ...]:
    """Two phrases in the page's order, or none if it has too little text.

    `main` is the page's main content as Markdown, and `wall` what a plain request was sent
    instead of the page. A phrase is plain words, as digits and punctuation change and get
    retypeset. It stands once on the page, and nowhere that a tool could get without reading it.
    """
    summaries = [double or single for double, single in _SUMMARY.findall(markup)]
    elsewhere = [re.sub(r"[\W_]+", " ", unquote(url)), document.title, *summaries, wall]
    chooser = _Chooser(document, html.unescape("\n\n".join(elsewhere)), markup)
    for text, shortest in product((Haystack(main).visible, document.text), (_SHORTEST_PROSE, 0)):
        counts = Counter(_candidates(text, shortest, by_line=document.format == "pdf"))
        candidates = [each for each in counts if counts[each] == 1]  # not a PDF's running header
        if phrases := chooser.one_from_each_end(candidates):
            return phrases
    return ()


class _Chooser:
    def __init__(self, document: Document, elsewhere: str, markup: str) -> None:
        self._page = Haystack(document.text, reduced=True)
        self._elsewhere = Haystack(elsewhere, reduced=True)
        self._markup = " ".join(html.unescape(markup).split())
        self._counts = Counter(re.findall(r"\w+", document.text.casefold()))
        self._is_pdf = document.format == "pdf"

    def one_from_each_end(self, candidates: Sequence[_Phrase]) -> tuple[str, ...]:
        half = len(candidates) // 2
        shares = _PDF_STRETCH if self._is_pdf else _STRETCH
        start, end = (int(len(candidates) * share) for share in shares)
        for stretch in (slice(start, min(half, max(end, start + 1))), slice(half)):
            first = self._best(candidates[stretch])
            last = first and self._best(candidates[::-1][stretch])
            if first and last and first[1] != last[1]:
                return tuple(phrase for _, phrase in sorted((first, last)))
        return ()

    def _best(self, candidates: Sequence[_Phrase]) -> tuple[int, str] | None:
        """Its place on the page, and the phrase."""
        for phrase, sentence in sorted(candidates, key=self._rank, reverse=True)[:_TRIED]:
            fact = Fact((phrase,))
            places = list(islice(self._page.find_all(fact), 2))
            if len(places) == 1 and is_content(sentence) and not self._elsewhere.find(fact):
                return places[0].start, phrase
        return None

    def _rank(self, candidate: _Phrase) -> tuple[bool, bool, float]:
        """Best is a part of a whole sentence, unbroken by tags, in long and rare words."""
        words = candidate.phrase.casefold().split()
        rarity = sum(min(len(word), 8) / (1 + self._counts[word]) ** 0.5 for word in words)
        if self._is_pdf:
            return not any(map(self._may_be_misread, words)), True, rarity
        is_sentence = candidate.sentence[-1] in ".!?。！？।"
        return is_sentence, candidate.phrase in self._markup, rarity

    def _may_be_misread(self, word: str) -> bool:
        """A PDF has no spaces, only gaps, so our reader may cut a word or run two together."""
        counts = self._counts
        halves = (min(counts[word[:n]], counts[word[n:]]) for n in range(1, len(word)))
        return counts[word] < 2 or any(rarer > counts[word] for rarer in halves)


def _candidates(text: str, shortest_block: int, *, by_line: bool) -> Iterator[_Phrase]:
    """In order. A PDF's stay within a line, since each reader joins lines in its own way."""
    for block in text.split("\n\n"):
        if len(block) < (shortest_block / 2 if _UNSPACED.search(block) else shortest_block):
            continue
        for line in block.splitlines() if by_line else [" ".join(block.split())]:
            for sentence in _SENTENCE.findall(line):
                for phrase in _phrases_in(sentence):
                    yield _Phrase(phrase, sentence)


def _phrases_in(sentence: str) -> Iterator[str]:
    for run in _UNSPACED.findall(sentence):
        yield run[:_UNSPACED_LENGTH]
    # Parted here, a word keeps its place before a comma, and the comma ends the run.
    tokens = re.sub(r"(?<=\w)([,;:.!?])(?=\s|$)", r" \1", sentence).split()
    for plain, group in groupby(tokens, key=_is_plain_word):
        words = list(group)
        while plain and (length := next((n for n in _WORDS if n <= len(words)), 0)):
            yield " ".join(words[:length])
            del words[:length]


def _is_plain_word(token: str) -> bool:
    if _UNSPACED.search(token):
        return False
    return token.isalpha() or all(unicodedata.category(letter)[0] in "LM" for letter in token)

"""Choose quotes from a page's text, and propose facts from a quote."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from fetchbench.authoring.weakness import holds, is_short, is_too_long
from fetchbench.authoring.words import STOP_WORDS, keywords
from fetchbench.errors import InputError
from fetchbench.match import Haystack, judge, page_haystack, values_in
from fetchbench.match.quotes import SENTENCE_GAP
from fetchbench.model import Document, Fact, Question, Reading
from fetchbench.urls import is_web_url, login_of

_REACH = 300  # characters that a quote may run to on each side of what was found
_FEWEST_WORDS = 6  # a shorter passage, such as a table cell, takes in its neighbours
_FEWEST_CHARACTERS = 40
_MOST_MATCHES = 200
_NEAR_ENOUGH = 70  # of rapidfuzz's 100
_WORD = re.compile(r"[^\W\d]\w{3,}")
_BARE_NUMBER = re.compile(r"(?!(19|20)\d\d$)[\d,]+(\.\d+)?")
_UNIT = re.compile(r"[ -]?([a-z]+|[kKMGTP]i?[Bb])\b")


def check_source_url(url: str) -> None:
    if not is_web_url(url):
        raise InputError(f'"{url}" is not a URL. Give a whole one, starting with https://.')
    if login_of(url):
        raise InputError(
            "The address holds a login, which would be written to the key. Give it without one, "
            "and the login in an entry under [mirrors] in bench.toml."
        )


def passages_with(fact: Fact, documents: Iterable[Document], question: str = "") -> list[str]:
    """The passages that hold a fact, those most like the question first. Never struck text."""
    asked = set(keywords(question))

    def likeness(place: tuple[str, str]) -> tuple[int, ...]:
        return tuple(len(asked.intersection(keywords(text))) for text in place)

    # What leads up to a passage, such as its heading, settles a tie.
    places = [
        (
            _passage_around(text, match.start, match.end),
            text[max(0, match.start - _REACH) : match.end],
        )
        for document in documents
        for text in [document.text]
        for match in islice(page_haystack(text).find_all(fact), _MOST_MATCHES)
        if not any(start < match.end and match.start < end for start, end in document.struck)
    ]
    return list(dict.fromkeys(passage for passage, _ in sorted(places, key=likeness, reverse=True)))


def find_passages(sought: str, document: Document, question: str) -> list[str]:
    """As `passages_with`, for text that a person typed. If there is none, the error says why."""
    if passages := passages_with(Fact((sought,)), [document], question):
        return passages
    if holds(document.text, Fact((sought,))):
        raise InputError(f'"{sought}" is only in struck-through text. Look for the current value.')
    from rapidfuzz.fuzz import partial_ratio_alignment

    text, hint = document.text, ""
    near = partial_ratio_alignment(sought.lower(), text.lower(), score_cutoff=_NEAR_ENOUGH)
    if near:
        around = text[max(0, near.dest_start - 30) : near.dest_end + 30]
        hint = f' The nearest text is "…{" ".join(around.split())}…".'
    raise InputError(f'"{sought}" is not on the page.{hint} Try a whole word or value from it.')


def other_passages(question: Question, documents: Sequence[Document]) -> list[str]:
    """The passages that hold the same facts as one of the quote's, and might be meant instead."""
    holding = [passages_with(fact, documents, question.question) for fact in question.facts]
    others = []
    for quoted in question.quote:
        choices = [passages for passages in holding if quoted in passages]
        others += [p for p in choices[0] if all(p in each for each in choices)] if choices else []
    return [passage for passage in dict.fromkeys(others) if passage not in question.quote]


def quote_for(
    facts: Sequence[Fact], documents: Sequence[Document], question: str
) -> tuple[str, ...]:
    """Few passages that hold all the facts between them, or none if a fact is not there."""
    left = {fact: passages_with(fact, documents, question) for fact in facts}
    if not all(left.values()):
        return ()
    quote = []
    while left:
        candidates = [passage for passages in left.values() for passage in passages]
        best = max(candidates, key=lambda p: sum(p in passages for passages in left.values()))
        quote.append(best)
        left = {fact: passages for fact, passages in left.items() if best not in passages}
    return tuple(quote)


def with_quote(draft: Question, readings: Sequence[Reading], now: datetime) -> Question:
    """The draft, with passages for any facts outside its quote, checked against its sources."""
    documents = [reading.document for reading in readings]
    if absent := [fact for fact in draft.facts if not passages_with(fact, documents)]:
        remedy = "Use the page's own wording, outside any struck-through text."
        raise InputError(*(f'The fact "{fact}" is not on the page. {remedy}' for fact in absent))
    outside = [
        fact
        for fact in draft.facts
        if not any(holds(passage, fact.anywhere) for passage in draft.quote)
    ]
    quote = tuple(dict.fromkeys((*draft.quote, *quote_for(outside, documents, draft.question))))
    question = replace(draft, quote=quote, checked=now)
    if (verdict := judge(question, readings, now.date()).verdict) != "exact":
        raise InputError(f'The quote found is "{verdict}", not exact. Try another passage.')
    return question


def candidate_facts(
    passages: Sequence[str], sought: Sequence[str], question: str, document: Document
) -> tuple[list[Fact], list[Fact]]:
    """The likeliest facts in the passages, and the others. None is struck through on the page."""
    proposals = [propose_facts(*pair, question) for pair in zip(passages, sought, strict=True)]
    offered = dict.fromkeys(fact for best, rest in proposals for fact in (*best, *rest))
    standing = [fact for fact in offered if passages_with(fact, [document])]
    likely = [fact for fact in standing if any(fact in best for best, _ in proposals)]
    return likely, [fact for fact in standing if fact not in likely]


def propose_facts(quote: str, sought: str, question: str) -> tuple[list[Fact], list[Fact]]:
    """The likeliest facts in a quote, and other candidates. None is given away by the question."""
    asked = set(keywords(question))

    def usable(wordings: Iterable[str]) -> list[Fact]:
        facts = (Fact((wording,)) for wording in dict.fromkeys(wordings))
        return [
            _anchored(fact, quote, question)
            for fact in facts
            if not is_too_long(fact)
            and holds(quote, fact)
            and not holds(question, fact)
            and not asked.issuperset(keywords(fact.any[0]))
        ]

    itself, within, around = usable([sought]), usable(_values(sought)), usable(_values(quote))
    is_brief = len(sought.split()) <= 3
    likely = itself if itself and is_brief else within or itself or around
    others = [fact for fact in dict.fromkeys([*itself, *around]) if fact not in likely]
    return likely, others


def unwrapped(passage: str) -> str:
    """On one line, unless that would join values: the cells `Jan` and `2019` are not a date."""
    blocks = [" ".join(block.split()) for block in re.split(r"\n\n+", passage.strip())]
    joined, apart = " ".join(blocks), "\n\n".join(blocks)
    if len(blocks) == 1:
        return joined
    one, other = ([text[v.start : v.end] for v in values_in(text)] for text in (joined, apart))
    return joined if one == other else apart


def anchors(fact: Fact, quote: str, question: str, *, only_asked: bool = False) -> list[str]:
    """Words that a fact could be tied to by `near`: the question's first, and the nearest first."""
    if not (match := Haystack(quote, reduced=True).find(fact)):
        return []
    asked = set(keywords(question))
    words = [
        (word[0].casefold() not in asked, abs(word.start() - match.start), word[0])
        for word in re.finditer(r"[^\W\d]\w+", quote)
        if word[0].casefold() in asked or (not only_asked and _is_notable(word[0]))
        if not match.start <= word.start() < match.end
    ]
    return [word for *_, word in sorted(words)]


def _is_notable(word: str) -> bool:
    return bool(_WORD.fullmatch(word) and keywords(word))


def _anchored(fact: Fact, quote: str, question: str) -> Fact:
    """A fact that would match by chance is tied to a word beside it."""
    words = anchors(fact, quote, question) if is_short(fact) else []
    tied = (replace(fact, near=(word,)) for word in words)
    return next((each for each in tied if holds(quote, each)), fact)


def _values(text: str) -> list[str]:
    """A bare number takes the word after it, which is mostly its unit: `14 days`, `5 GB`."""
    wordings = []
    for value in values_in(text):
        wording, unit = text[value.start : value.end], _UNIT.match(text, value.end)
        counted = _BARE_NUMBER.fullmatch(wording) and unit and unit[1] not in STOP_WORDS
        wordings.append(wording + unit[0] if unit and counted else wording)
    return wordings


def _passage_around(text: str, start: int, end: int) -> str:
    """The sentence, cut at a space if it is very long, with its neighbours if it is very short."""
    low, high = max(0, start - _REACH), min(len(text), end + _REACH)
    starts = [g.end() for g in SENTENCE_GAP.finditer(text, low, start + 1) if g.end() <= start]
    ends = [gap.start() for gap in SENTENCE_GAP.finditer(text, end, high)]
    if low == 0:
        starts.insert(0, 0)
    if high == len(text):
        ends.append(high)
    starts = starts or [max(low, text.find(" ", low, start) + 1)]
    ends = ends or [max(end, text.rfind(" ", end, high))]
    start, end = starts.pop(), ends.pop(0)
    while len(text[start:end].split()) < _FEWEST_WORDS and end - start < _FEWEST_CHARACTERS:
        # A bare value belongs to what comes before it: its row's first cell, or its heading.
        if starts and not (ends and _WORD.search(text, start, end)):
            start = starts.pop()
        elif ends:
            end = ends.pop(0)
        else:
            break
    return unwrapped(text[start:end])

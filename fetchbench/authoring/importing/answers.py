"""Turn a question set's gold answers into facts.

A gold answer is written for a human judge: "the frontal lobe", "Taylor Michel Momsen", "red, white
and blue". What such a judge would also accept is written into the key, where its owner can see it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from fetchbench.authoring.words import STOP_WORDS
from fetchbench.match import find_fact
from fetchbench.match.tokens import tokens_of
from fetchbench.match.vocabulary import ORDINALS
from fetchbench.workspace.keys import Table

_LONGEST_ITEM = 4  # words; a longer part of an answer is a clause, not an item of a list

_TOLERANCE = re.compile(r"\s*\((?=acceptable range)", re.IGNORECASE)
_FULL_STOP = re.compile(r"(?<!\S)([^\s.]+)\.$")  # but the last stop of "D.C." stays
_QUOTED = re.compile(r"""["“'‘]+([^"“”]+?)[.,]?["”'’]+\.?""")
_ASIDE = re.compile(r"(?:^|\s+)[(\[]([^()\[\]]*)[)\]](?!\w)")  # not the brackets of f(x)
_ALSO_ACCEPTED = re.compile(r"(?:also )?(?:accept|or|aka|a\.k\.a\.|also known as):? (.+)", re.I)
_ARTICLE = re.compile(r"(?:the|an?) (?=\S)", re.IGNORECASE)
# Not "before", "under" and their like, which change the answer.
_PREPOSITION = re.compile(r"(?:in|on|at|by|from|during|with|to|as|for|of) (?=\S)", re.IGNORECASE)
_OR = re.compile(r",? or ", re.IGNORECASE)
_BOUND = re.compile(r"\bor (?:\w+er|more|less|above|below|so|not)$", re.IGNORECASE)  # 5 or more
_SEPARATOR = re.compile(r"[,;]? (?:and|&) |[,;] |\s*\n\s*", re.IGNORECASE)
_CLAUSE = re.compile(r", (?:who|which|where|when) .*")
_AUTHOR = re.compile(r"^([A-Z]\S* .*[A-Z]\w+) by (?:the )?[A-Z].*")
_TITLE = re.compile(  # or a trade, as in "physician George Huntington"
    r"(?:Sir|Dame|Dr|Mrs?|Ms|Prof(?:essor)?|President|Justice|[a-z]{4,})\.? (?=[A-Z]\S* [A-Z])"
)
_NAME = re.compile(
    r"([^\W\d_]{2,})(?: [^\W\d_]+\.?){1,2}? ([^\W\d_][\w'’-]{2,})(?<! Jr)(?:,? [JS]r\.?)?"
)
_ASKS_FOR_PERSON = re.compile(
    r"\b(?:who|whom|whose|name|act(?:or|ress)|president)\b", re.IGNORECASE
)
_ASKS_FOR_PLACE = re.compile(r"\b(?:where|city|town|capital)\b", re.IGNORECASE)
_PLACE = re.compile(r"([A-Z][^,\d]+), [A-Z][^,\d]+")
_COMMON_NOUN = re.compile("(?:[a-z]+[ -]){0,2}[a-z]{4,}")
_NO_PLAIN_PLURAL = re.compile(r"(?:[sxzy]|[cs]h|ed|ing|al|ic|[ai]ble|ive|ism)$|^\w+ed ")
_SHORT_YEARS = re.compile(r"\b(\d\d)(\d\d)[-–](\d\d)\b(?![-–])")
_ABBREVIATED = {"Saint": "St.", "Mount": "Mt."} | {
    word: f"{number}{word[-2:]}" for number, word in enumerate(ORDINALS, start=1)
}
_SPELLINGS = _ABBREVIATED | {short: word for word, short in _ABBREVIATED.items()} | {"St": "Saint"}


def answer_fields(answers: Sequence[str], question: str) -> Table:
    """The `facts` and `note` of a key's entry. The answers are alternatives, and may be blank."""
    parts = [_TOLERANCE.split(answer.strip()) for answer in answers]
    golds = _distinct(_unquoted(gold) for gold, *_ in parts)
    facts = [_wordings(golds, question)] if golds else []
    if listed := next((gold for gold in golds if _items(gold)), None):
        # All the items of the list, in any order; or else one of the other answers.
        others = _wordings([gold for gold in golds if gold != listed], question)
        facts = [_distinct([*_wordings([item], question), *others]) for item in _items(listed)]
    return {
        "facts": [{"any": wordings} for wordings in facts],
        "note": " ".join(note.rstrip(") ") for _, *notes in parts for note in notes),
    }


def _unquoted(answer: str) -> str:
    answer = re.sub(r"(?<=[a-z\d])Â\s", " ", answer)  # a no-break space, as some sets garble it
    if quoted := _QUOTED.fullmatch(answer):
        answer = quoted[1]
    elif len(re.findall('["“”]', answer)) > 1:
        answer = re.sub(r'(?<!\d)["“”]+', "", answer)
    return _FULL_STOP.sub(r"\1", answer).strip()


def _distinct(wordings: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for wording in filter(None, wordings):
        first.setdefault(wording.casefold(), wording)
    return list(first.values())


def _items(answer: str) -> list[str]:
    """The items of a list. "Oslo, Norway" and "May 5, 2020" are not lists."""
    bare = _ASIDE.sub("", answer).strip()
    values = [token for token in tokens_of(bare) if token.value]
    separators = [
        found
        for found in _SEPARATOR.finditer(bare)
        if not any(value.start < found.start() < value.end for value in values)
    ]
    edges = [0, *(at for found in separators for at in found.span()), len(bare)]
    items = [bare[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if [found[0] for found in separators] in ([], [", "]) or _OR.search(bare):
        return []
    is_range = bare.lower().startswith("between ") and values
    are_items = all(len(item.split()) <= _LONGEST_ITEM and _has_keyword(item) for item in items)
    return _distinct(items) if are_items and not is_range else []


def _wordings(golds: Sequence[str], question: str) -> list[str]:
    """The golds, and then their other forms, but none that an echo of the question would match."""
    rules = [_without_asides, _either, _without_lead, _full_years, _respelled]
    if _ASKS_FOR_PERSON.search(question):
        rules.append(_shorter_name)
    if _ASKS_FOR_PLACE.search(question):
        rules.append(_without_region)
    wordings = list(golds)
    for gold in golds:
        forms = [gold]
        for rule in rules:
            forms = [new for form in forms for new in _usable(rule(form), question) or [form]]
        wordings += [*forms, *_usable((_other_number(form, gold) for form in forms), question)]
    return _distinct(wordings)


def _usable(forms: Iterable[str], question: str) -> list[str]:
    return [form for form in forms if _has_keyword(form) and not find_fact(form, question)]


def _has_keyword(wording: str) -> bool:
    words = re.findall(r"\w+", wording.casefold())
    return any(word.isdigit() or (word[1:] and word not in STOP_WORDS) for word in words)


def _without_asides(answer: str) -> Iterator[str]:
    """An aside is optional. One that abbreviates the answer, or says "accept", is an answer too."""
    bare = _AUTHOR.sub(r"\1", _CLAUSE.sub("", _ASIDE.sub("", answer)).strip())
    yield bare
    for aside in _ASIDE.findall(answer):
        if accepted := _ALSO_ACCEPTED.fullmatch(aside):
            yield accepted[1]
        elif re.fullmatch("[A-Z]{2,5}", aside) and aside[0] == bare[:1].upper():
            yield aside


def _either(answer: str) -> Iterator[str]:
    """Each side of "A or B". In "5 or 6 days", the 5 takes its unit along."""
    sides = _OR.split(answer)
    if len(sides) == 1 or _BOUND.search(answer) or _ASIDE.search(answer):
        return
    unit = re.fullmatch(r"[\d.,]+( \D+)", sides[-1])
    for side in (each for listed in sides for each in listed.split(", ")):
        if len(side.split()) <= _LONGEST_ITEM:
            yield side + unit[1] if unit and side[-1:].isdigit() else side


def _without_lead(answer: str) -> Iterator[str]:
    """Without a leading preposition and article. "The Who" and "A minor" keep theirs."""
    rest = answer
    if (preposition := _PREPOSITION.match(rest)) and not _is_title(rest):
        rest = rest[preposition.end() :]
    if (article := _ARTICLE.match(rest)) and not (article[0] == "A " and rest.count(" ") == 1):
        rest = rest[article.end() :]
    yield rest


def _is_title(answer: str) -> bool:
    """As "On the Road" and "In Bruges" are, though "In 1908" is not."""
    return answer[0].isupper() and not answer.isupper() and answer.split()[-1][0].isupper()


def _shorter_name(answer: str) -> Iterator[str]:
    """A person without a title or middle names."""
    title = _TITLE.match(answer)
    yield (answer := answer[title.end() :] if title else answer)
    words = answer.split()
    is_name = all(word[0].isupper() and word.casefold() not in STOP_WORDS for word in words)
    if is_name and (name := _NAME.fullmatch(answer)):
        yield f"{name[1]} {name[2]}"


def _full_years(answer: str) -> Iterator[str]:
    """1951–52 as 1951–1952."""
    years = _SHORT_YEARS.search(answer)
    if years and years[2] < years[3]:
        yield answer
        yield _SHORT_YEARS.sub(r"\1\2–\1\3", answer)


def _respelled(answer: str) -> Iterator[str]:
    """The fourth season as the 4th, St. Louis as Saint Louis, and the other way round."""
    yield answer
    first, _, rest = answer.partition(" ")
    if (other := _SPELLINGS.get(first)) and rest and (first.istitle() or rest.isalpha()):
        yield f"{other} {rest}"


def _without_region(answer: str) -> Iterator[str]:
    """Gulfstream Park, without Florida."""
    if place := _PLACE.fullmatch(answer):
        yield place[1]


def _other_number(answer: str, gold: str) -> str:
    """The singular or plural of a common noun, or "". A bare word, as "green", gets no plural."""
    if not _COMMON_NOUN.fullmatch(answer) or any(token.value for token in tokens_of(answer)):
        return ""
    if re.search("[^siu]s$", answer) and not re.search("(?:i|[sxo]|[cs]h)es$", answer):
        return answer[:-1]
    is_countable = not (gold.isalpha() or answer.startswith(ORDINALS))
    return f"{answer}s" if is_countable and not _NO_PLAIN_PLURAL.search(answer) else ""

"""Warn that a key may be out of date although its facts are still on the page.

String matching cannot tell what a passage means. It can tell when the words that give a value its
meaning have changed: its subject, unit, period, bounds and conditions. A person then decides.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from fetchbench.match.haystack import NEAR, Haystack
from fetchbench.match.quotes import SENTENCE_GAP, sentence_around
from fetchbench.match.tokens import (
    Token,
    align,
    count_negations,
    has_opposite,
    has_rival,
    has_twin,
    periods_in,
    qualifiers_in,
    telling,
    tokens_of,
)
from fetchbench.match.vocabulary import NEGATIONS, stem
from fetchbench.model import Document, Fact, Question
from fetchbench.text.edits import Span

RENUMBERED = "the quoted passage is still there, but a number in it has changed"
APART = "the parts of the quote are on the page, but no longer together"

_BESIDE = 4  # words after a value that may say what it counts
_LONGEST_SUBJECT = 8  # words
_SHORTEST_SENTENCE = 6  # words; a shorter block is a cell or a heading
_MOST_PLACES = 50  # looked at for each fact

_NEGATION_BEFORE = re.compile(r"(?:\b(?:no longer|not|never|cannot)|n['’]t) \Z", re.IGNORECASE)
_AUXILIARY = re.compile(r"is|are|was|were|has|have|will|can|must|may|do|does")
_OPENS_CONDITION = re.compile(r"for|if|when|while|during|on|in|with|per|from|provided")
_ADDRESS = re.compile(r"[\w*.:/@-]*[./:][\w*.:/@-]*\w", re.ASCII)
_CODE = re.compile(
    r"""(?<![\w-])--?[a-z][\w-]*|[\w*:/@-]*\w(?:[_.]|::|(?<=[a-z])(?=[A-Z]))[a-zA-Z][\w./-]*\w"""
)


def doubts_about_copy(
    parts: Sequence[str], spans: Sequence[Span], document: Document, facts: Sequence[Fact]
) -> list[str]:
    """For a quote that is on the page word for word: what stands around it, and in its gaps."""
    text, doubts = document.text, []
    for part, (start, end) in zip(parts, spans, strict=True):
        if _NEGATION_BEFORE.search(text, max(0, start - 12), start):
            doubts.append("on the page, a negation stands just before the quoted words")
        elif part[:2].istitle() and text[start].islower():
            lead = text[sentence_around(text, (start, end))[0] : start]
            if _is_condition(tokens_of(lead)) or qualifiers_in(tokens_of(lead)):
                doubts.append(f'the quoted sentence now begins with "{" ".join(lead.split())}"')
        if any(left <= start and end - 1 <= right for left, right in document.struck):
            doubts.append("the quoted passage is struck through")
    for (left, right), (before, after) in zip(pairwise(parts), pairwise(spans), strict=True):
        omitted, tokens = text[before[1] : after[0]], tokens_of(right)
        is_unfinished = left[-1] not in ".!?" and SENTENCE_GAP.search(omitted)
        if is_unfinished and has_rival(tokens, _stating(right, tokens, facts), tokens_of(omitted)):
            doubts.append("the quote's ellipsis skips another value of the same kind as a fact")
    return doubts


def doubts_about_rewording(
    quoted: str, found: str, question: Question, page: Haystack
) -> list[str]:
    """For a passage that was edited, and still holds its facts."""
    old, new = tokens_of(quoted), tokens_of(found)
    stating = _stating(quoted, old, question.facts)
    asked = {stem(token.word) for token in tokens_of(question.question)}
    doubts = [RENUMBERED] if has_rival(old, stating, new) else []
    for change, start, end, new_start, new_end in align(old, new).get_opcodes():
        was, now = old[start:end], new[new_start:new_end]
        follows_fact = _follows_fact(old, start, stating)
        if change == "insert" and follows_fact and any(t.value and not t.in_brackets for t in now):
            doubts.append(RENUMBERED)
        if change == "insert":
            matters = _narrows(now) or (start in stating and bool(qualifiers_in(now)))
        elif telling(was, besides=now) and telling(now, besides=was):
            matters = (
                follows_fact
                or any(start <= at < end for at in stating)
                or any(token.is_name or stem(token.word) in asked for token in was + now)
                or (has_opposite(was, now) and not any(t.word in NEGATIONS for t in was + now))
                or _is_subject(old, start, stating)
                or _is_still_a_term(old[max(0, start - 1) : end + 1], page)
            )
        else:
            lost_name = any(token.is_name for token in telling(was, besides=new))
            matters = lost_name or (not now and follows_fact and _is_condition(was))
        if matters:
            doubts.append(_edit(_text(quoted, was), _text(found, now)))
    for fact in question.facts:
        grown = (name for name in _longer_names(found, fact) if name not in quoted)
        doubts += (_edit(str(fact), name) for name in grown)
    lost_code = [_edit(code, "") for code in _CODE.findall(quoted) if code not in found]
    return doubts or lost_code or list(_changes_of_sense(old, new, lost_too=True))


def doubts_about_move(quoted: str, page: Haystack, facts: Sequence[Fact]) -> list[str]:
    """For a passage that is gone: does each of its facts stand in one about the same thing?"""
    before = Haystack(quoted, reduced=True)
    stated = [fact for fact in facts if before.find(fact.anywhere)]
    doubts = []
    for fact in stated or facts:
        places = islice(page.find_all(fact), _MOST_PLACES)
        contexts = [_context(page.text, (place.start, place.end)) for place in places]
        if not any(_restates(quoted, context, fact) for context in contexts):
            where = f': "{" ".join(contexts[0].split())[:NEAR]}"' if len(contexts) == 1 else ""
            doubts.append(
                f"the quoted passage is gone, and {fact} may be about something else{where}"
            )
    return doubts


def _context(text: str, span: Span) -> str:
    """The sentence that holds a span. A cell or a list item takes in its neighbours."""
    start, end = sentence_around(text, span)
    if len(text[start:end].split()) < _SHORTEST_SENTENCE:
        start, end = sentence_around(text, (max(0, start - NEAR // 2), min(len(text), end + 40)))
    return text[start:end]


def _restates(quoted: str, context: str, fact: Fact) -> bool:
    """Does it have the quote's names and most of its words, and nothing against them?"""
    old, new = tokens_of(quoted), tokens_of(context)
    stating = _stating(quoted, old, [fact])
    rest = [token for at, token in enumerate(old) if at not in stating]
    words, lost = telling(rest, besides=[]), telling(rest, besides=new)
    gained = telling(new, besides=old)
    has_other_subject = gained and any(token.is_name or token is old[0] for token in lost)
    return (
        2 * len(lost) <= len(words)
        and not has_other_subject
        and not has_opposite(lost, gained)
        and all(code in context for code in _CODE.findall(quoted))
        and not has_rival(old, stating, new)
        and not has_twin(new, _stating(context, new, [fact]))
        and not any(_changes_of_sense(old, new, lost_too=False))
    )


def _changes_of_sense(old: list[Token], new: list[Token], *, lost_too: bool) -> Iterator[str]:
    flips = has_opposite(old, new)
    if count_negations(old, new) != count_negations(new, old) and not flips:
        yield "a negation in the quoted passage has come or gone"
    if periods_in(old) - periods_in(new) or (lost_too and not periods_in(old) and periods_in(new)):
        yield "a period of time in the quoted passage has changed"
    # A bound on a value that is new says nothing of the old ones.
    known = {token.value for token in old}
    added = [at for at, token in enumerate(new) if token.value and token.value not in known]
    kept = [token for at, token in enumerate(new) if all(abs(at - n) > 1 for n in added)]
    before, after = qualifiers_in(old), qualifiers_in(kept)
    gained = after - before if lost_too else after.keys() - before.keys()
    yield from (f"the quoted passage has gained {kind}" for kind in sorted(gained))
    if lost_too:
        yield from (f"the quoted passage has lost {kind}" for kind in sorted(before - after))
    for was, now in (("is", "was"), ("are", "were"), ("will", "was")):
        if was in _words(old) - _words(new) and now in _words(new) - _words(old):
            yield _edit(was, now)


def _stating(text: str, tokens: list[Token], facts: Sequence[Fact]) -> list[int]:
    """The indexes of the tokens that state a fact."""
    haystack = Haystack(text, reduced=True)
    places = [match for fact in facts for match in haystack.find_all(fact.anywhere)]
    return [
        at
        for at, token in enumerate(tokens)
        if any(place.start < token.end and token.start < place.end for place in places)
    ]


def _longer_names(text: str, fact: Fact) -> list[str]:
    """The longer names that hold a fact, as `https://*.example.com` holds `.example.com`."""
    matches = list(Haystack(text, reduced=True).find_all(fact.anywhere))
    return [
        name[0]
        for name in _ADDRESS.finditer(text)
        for match in matches
        if name.start() <= match.start and match.end <= name.end()
        if name.span() != (match.start, match.end)
    ]


def _is_subject(tokens: list[Token], at: int, stating: list[int]) -> bool:
    """Is the word ahead of its sentence's verb? Without an auxiliary, only the first is sure."""
    start = max(index for index in range(at + 1) if tokens[index].opens_sentence)
    opening = tokens[start : start + _LONGEST_SUBJECT + 1]
    verb = next((n for n, token in enumerate(opening) if _AUXILIARY.fullmatch(token.word)), None)
    if verb:
        return at - start < verb
    is_near = any(0 <= index - at <= _LONGEST_SUBJECT for index in stating)
    return is_near and not telling(tokens[start:at], besides=[])


def _follows_fact(tokens: list[Token], at: int, stating: list[int]) -> bool:
    """Is the word in the phrase that follows a fact: "$12 per seat", "30 days of purchase"?"""
    last = max((index for index in stating if index < at), default=None)
    if last is None or at - last > _BESIDE:
        return False
    return not any(
        token.word in ("and", "or") or token.opens_sentence for token in tokens[last + 1 : at]
    )


def _is_still_a_term(tokens: list[Token], page: Haystack) -> bool:
    """A page that still says "request body" elsewhere has not renamed it "request headers"."""
    pairs = (pair for pair in pairwise(tokens) if len(telling(list(pair), besides=[])) == 2)
    return any(f"{left.word} {right.word}" in page.folded.lower for left, right in pairs)


def _narrows(added: list[Token]) -> bool:
    """Do these new words name another subject, set a condition, or cut the sentence in two?"""
    outside = [token for token in added if not token.in_brackets]
    if added[0].word in ("and", "or"):
        return False
    interrupts = len(added) > 2 and any(token.opens_sentence for token in added[1:])
    return interrupts or _is_condition(added) or any(token.is_name for token in outside[:3])


def _is_condition(tokens: list[Token]) -> bool:
    return len(tokens) > 1 and _OPENS_CONDITION.fullmatch(tokens[0].word) is not None


def _words(tokens: list[Token]) -> set[str]:
    return {token.word for token in tokens}


def _text(passage: str, tokens: list[Token]) -> str:
    return " ".join(passage[tokens[0].start : tokens[-1].end].split()) if tokens else ""


def _edit(was: str, now: str) -> str:
    if was and now:
        return f'in the quoted passage, "{was}" has become "{now}"'
    return (
        f'the quoted passage has lost "{was}"' if was else f'the quoted passage has gained "{now}"'
    )

"""Prepare a text once, and search it for any number of facts."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from heapq import merge

from msgspec import Struct

from fetchbench.match.fold import Folded
from fetchbench.match.pattern import Pattern, pattern_of
from fetchbench.match.regex import regex_spans, regex_subject
from fetchbench.model import Fact
from fetchbench.text.edits import Edited, Span
from fetchbench.text.markdown import reduce_markup
from fetchbench.text.spacing import measure, offset_after, tidy

NEAR = 200  # characters of reduced text

# What a fact such as __init__, *args, <br> or &amp; has in common with markup.
_LIKE_MARKUP = re.compile(r"[*`\\]|~~|<[a-zA-Z/!]|&#?\w+;|\][(\[]|\b_|_\b|^(?:[#>]+|\d+[.)]) ")
_FULL_STOP = re.compile(r"(?<=\S[\w%)])\.\Z")
_DOTTED_INITIALS = re.compile(r"(?<![\w.])[A-Z](?:\. ?[A-Z]){1,4}\b\.?")
_PLAIN_INITIALS = re.compile(r"(?<![\w.$-])(?<!\d )[A-Z]{2,4}(?![\w.$-])")


class Match(Struct, frozen=True):
    """Where a fact stands in the text as it was passed: `text[start:end]`."""

    start: int
    end: int


class Haystack:
    """`text` is Markdown, HTML or plain text; with `reduced`, it is a Document's text.

    A blank line parts two blocks, and no fact spans it.
    """

    def __init__(self, text: str, *, reduced: bool = False) -> None:
        self.text = text
        self._shown = Edited(text) if reduced else reduce_markup(text)
        self._neighbours: dict[str, list[Span]] = {}

    @property
    def visible(self) -> str:
        """The text without its markup."""
        return self._tidied.text

    @property
    def length(self) -> int:
        """The characters that a reader sees. Any gap, even between blocks, counts as one."""
        return measure(self._shown.text)

    def offset_at(self, n: int) -> int:
        """The offset in `text` at which `length` reaches `n`."""
        shown = self._shown
        offset = offset_after(shown.text, n) if n > 0 else 0
        if offset >= len(shown.text):
            return len(self.text)
        return shown.source_span(offset - 1, offset)[1] if offset else 0

    def find(self, fact: Fact) -> Match | None:
        return next(self.find_all(fact), None)

    def find_all(self, fact: Fact) -> Iterator[Match]:
        """Every match, in order and without overlap."""
        done = 0
        for start, end in self._spans(fact):
            if start >= done and self.is_near(match := Match(start, end), fact.near):
                yield match
                done = end

    def is_near(self, match: Match, phrases: Sequence[str]) -> bool:
        """Does each phrase stand within `NEAR` characters of the match?"""
        return all(self._is_near(match.start, match.end, self._shown_spans(p)) for p in phrases)

    @cached_property
    def folded(self) -> Folded:
        return Folded(self._shown.text)

    def locate(self, span: Span) -> Span:
        """From a span of `folded` to the same span of `text`."""
        return self._shown.source_span(*self.folded.source_span(*span))

    def _spans(self, fact: Fact) -> Iterator[Span]:
        searches = [search for wording in fact.any for search in self._searches(wording)]
        if fact.regex is not None:
            searches += self._regex_searches(fact.regex)
        return searches[0] if len(searches) == 1 else merge(*searches)

    def _searches(self, wording: str) -> list[Iterator[Span]]:
        patterns, like_markup = _patterns(wording)
        searches: list[Iterator[Span]] = [map(self.locate, p.spans(self.folded)) for p in patterns]
        if like_markup and self._shown.text != self.text:  # what was taken for markup may be text
            written = self._as_written
            searches.append(written.source_span(*span) for span in patterns[0].spans(written))
        return searches

    def _regex_searches(self, regex: str) -> list[Iterator[Span]]:
        """On the visible text, and again with plain typography: both `é` and `'` should work."""
        tidied, (subject, plain) = self._tidied, self._regex_subjects
        found = [regex_spans(regex, subject)]
        if plain.cased != subject:
            found.append(plain.source_span(*span) for span in regex_spans(regex, plain.cased))
        return [(self._shown.source_span(*tidied.source_span(*s)) for s in each) for each in found]

    def _shown_spans(self, phrase: str) -> list[Span]:
        if phrase not in self._neighbours:
            offset_of, spans = self._shown.offset_of, merge(*self._searches(phrase))
            self._neighbours[phrase] = [(offset_of(start), offset_of(end)) for start, end in spans]
        return self._neighbours[phrase]

    def _is_near(self, start: int, end: int, spans: list[Span]) -> bool:
        start, end = self._shown.offset_of(start), self._shown.offset_of(end)
        index = bisect_left(spans, (start, start))
        for other_start, other_end in spans[max(0, index - 1) : index + 1]:
            left, right = min(end, other_end), max(start, other_start)
            # Measured like `length`, so that a format's padding does not count.
            if (
                right - left <= 20 * NEAR
                and measure(f"x{self._shown.text[left:right]}x") <= NEAR + 2
            ):
                return True
        return False

    @cached_property
    def _tidied(self) -> Edited:
        return tidy(self._shown.text)

    @cached_property
    def _as_written(self) -> Folded:
        return Folded(self.text)

    @cached_property
    def _regex_subjects(self) -> tuple[str, Folded]:
        subject = regex_subject(self.visible)
        return subject, Folded(subject.replace("–", "-"))


@lru_cache(maxsize=4096)
def _patterns(wording: str) -> tuple[list[Pattern], bool]:
    """The wording as written and as it may be meant, and whether it looks like markup."""
    wordings = [wording]
    if _FULL_STOP.search(wording):  # the key's sentence ended there, but a text's need not
        wordings.append(wording[:-1])
    if "`" in wording:  # the key's author marked code as code
        wordings.append(wording.replace("`", ""))
    patterns = [*map(pattern_of, wordings), *_other_initials(wordings[-1])]
    return patterns, _LIKE_MARKUP.search(wording) is not None


def _other_initials(wording: str) -> Iterator[Pattern]:
    """`JK Rowling` for `J.K. Rowling`, and the other way round."""
    if wording.isupper() and " " in wording.strip() and "." not in wording:
        return  # a phrase set in capitals
    if dotted := _DOTTED_INITIALS.findall(wording):
        plain = {initials: re.sub(r"\W", "", initials) for initials in dotted}
        joined = _DOTTED_INITIALS.sub(lambda found: plain[found[0]], wording)
        yield Pattern(joined, capitals=tuple(plain.values()))
    elif _PLAIN_INITIALS.search(wording):
        spelled = _PLAIN_INITIALS.sub(lambda found: f"{'.'.join(found[0])}.", wording)
        yield Pattern(spelled.removesuffix("."))

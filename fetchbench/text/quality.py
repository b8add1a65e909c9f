"""Measure an extractor's reply against its source page: coverage, noise, code and tables.

The reply's words are aligned with the page's, so a word counts as what it was in the place that
it came from: "Pricing" is noise from the menu, and content from the heading.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from msgspec import Struct

from fetchbench.text.extraction import html_of
from fetchbench.text.returned import WORD, Returned, normalised, words_of
from fetchbench.text.structure import Part, Structure, read_structure

_MOST_EXAMPLES = 5
_LONGEST_EXAMPLE = 120
_ANCHOR = 3  # so many words in a row say where on the page a passage comes from
_MOST_PLACES = 20  # that are tried for one anchor
_NEARBY = 12  # a shorter run must lie within so many words of the last one


class Share(Struct, frozen=True):
    """`count` out of `total`, with the worst of what went wrong."""

    count: int
    total: int
    examples: tuple[str, ...] = ()

    @property
    def value(self) -> float:
        return self.count / self.total


class Quality(Struct, frozen=True):
    """Each is None where there is nothing to count."""

    coverage: Share | None = None  # words of main content that came back; examples are missing
    noise: Share | None = None  # words of the reply that are not content; examples are those
    code: Share | None = None  # code blocks that are intact; examples begin the others
    tables: Share | None = None  # rows that are intact; examples are the others


class Outline:
    """A page's words, indexed once for all the replies that are measured against it."""

    def __init__(self, structure: Structure) -> None:
        self.code = structure.code
        self.rows = [row for row in structure.rows if sum(map(bool, map(words_of, row))) > 1]
        self.text = normalised("\n".join(text for _, text in structure.passages))
        self.words: list[str] = []
        self.parts: list[Part] = []
        for part, text in structure.passages:
            words = words_of(text)
            self.words += words
            self.parts += [part] * len(words)
        self.places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        shifted = (self.words[shift:] for shift in range(_ANCHOR))
        for place, anchor in enumerate(zip(*shifted, strict=False)):
            self.places[anchor].append(place)


def outline_of(body: bytes, content_type: str | None = None) -> Outline | None:
    """None unless the page is HTML with some main content."""
    source = html_of(body, content_type)
    structure = read_structure(source) if source else None
    outline = Outline(structure) if structure else None
    return outline if outline and Part.MAIN in outline.parts else None


def measure_reply(outline: Outline, reply: str) -> Quality:
    """`reply` is the text exactly as returned: HTML, Markdown or plain text."""
    read = Returned(reply)
    origins = _align(outline, words_of(read.shown))
    found = set(origins)
    if "<" in outline.text and "<" in reply and not read.is_html:
        found.update(_align(outline, words_of(reply)))  # what was taken for a tag may be text
    missing = [part is Part.MAIN and at not in found for at, part in enumerate(outline.parts)]
    main = outline.parts.count(Part.MAIN)
    noisy = [at is None or outline.parts[at] is Part.BOILERPLATE for at in origins]
    noisy += [True] * len(words_of(read.scripts))
    said = normalised(f"{read.shown}\n{read.scripts}")
    return Quality(
        coverage=_share(main - sum(missing), main, _longest_runs(outline.text, missing)),
        noise=_share(sum(noisy), len(noisy), _longest_runs(said, noisy)),
        code=_intact(outline.code, [b[0].strip() for b in outline.code if not read.has_code(b)]),
        tables=_intact(outline.rows, [" | ".join(r) for r in outline.rows if not read.has_row(r)]),
    )


def _share(count: int, total: int, examples: list[str]) -> Share | None:
    lines = (" ".join(example.split()) for example in examples[:_MOST_EXAMPLES])
    cut = (x if len(x) <= _LONGEST_EXAMPLE else x[: _LONGEST_EXAMPLE - 1] + "…" for x in lines)
    return Share(count, total, tuple(cut)) if total else None


def _intact(wanted: Sequence[object], broken: list[str]) -> Share | None:
    return _share(len(wanted) - len(broken), len(wanted), broken)


def _longest_runs(text: str, chosen: list[bool]) -> list[str]:
    """The passages of `text` that have the most chosen words in a row."""
    edges = [0, *accumulate(len(list(run)) for _, run in groupby(chosen))]
    runs = [(start, end) for start, end in pairwise(edges) if start < end and chosen[start]]
    runs.sort(key=lambda run: run[0] - run[1])
    spans = [word.span() for word in WORD.finditer(text)] if runs else []
    return [text[spans[start][0] : spans[end - 1][1]] for start, end in runs[:_MOST_EXAMPLES]]


def _align(outline: Outline, words: list[str]) -> list[int | None]:
    """For each word of a reply, the place on the page that it came from. No place serves twice."""
    page: list[str | None] = [*outline.words, None]  # a word is struck off once it is used
    origins: list[int | None] = []
    cursor = 0

    def run_from(place: int) -> int:
        at, length = len(origins), 0
        while at + length < len(words) and page[place + length] == words[at + length]:
            length += 1
        return length

    while (at := len(origins)) < len(words):
        places = outline.places.get(tuple(words[at : at + _ANCHOR]), [])
        ahead = bisect_left(places, cursor)
        tried = places[ahead : ahead + _MOST_PLACES] + places[: min(ahead, _MOST_PLACES)]
        place = max(tried, key=lambda p: (run_from(p), -outline.parts[p]), default=cursor)
        length = run_from(place)
        if length < _ANCHOR and words[at] in (nearby := page[cursor : cursor + _NEARBY]):
            length, place = 1, cursor + nearby.index(words[at])
        if not length:
            origins.append(None)
            continue
        origins += range(place, place + length)
        page[place : place + length] = [None] * length
        cursor = place + length
    return origins

"""What in an answer stands in neither the question nor anything that the agent read."""

import re
from collections.abc import Sequence

from fetchbench.grade.evidence import Found
from fetchbench.grade.lanes.sources import is_among, urls_in
from fetchbench.match import Haystack, values_in
from fetchbench.model import Fact, Question
from fetchbench.replies.lanes.trajectory import Hit
from fetchbench.replies.reply import BLOCK_BREAK

_URL_PUNCTUATION = re.compile(r"[/?&=#]")


def haystack_of(hit: Hit) -> Haystack:
    return Haystack(BLOCK_BREAK.join(filter(None, (hit.title, hit.text))), reduced=hit.reduced)


def unsupported_items(
    question: Question, answer: str, found: Found, cited: Sequence[str], read: Sequence[Hit]
) -> list[dict[str, str]]:
    """`found` says where each of the question's facts is in the answer."""
    texts = [Haystack(question.question), *map(haystack_of, read), *map(_labels_of, read)]

    def is_read(fact: Fact) -> bool:
        return any(text.find(fact) for text in texts)

    items, settled = [], []
    for fact, span in zip(question.facts, found, strict=True):
        if span is None:
            continue
        supported = is_read(fact)
        if not supported:
            items.append(("fact", answer[span.start : span.end]))
        # The key says that a fact's alternatives are one value, but a regex may match many.
        if not supported or fact.regex is None:
            settled.append(span)
    for value in values_in(answer):
        number = answer[value.start : value.end]
        in_a_fact = any(span.start <= value.start and value.end <= span.end for span in settled)
        if not in_a_fact and not is_read(Fact((number,))):
            items.append(("number", number))
    if cited:
        links = (url for text in texts for url in urls_in(text.text))
        known = [*(hit.url for hit in read), *links]
        items += [("url", url) for url in cited if not is_among(url, known)]
    return [{"kind": kind, "text": text} for kind, text in dict.fromkeys(items)]


def _labels_of(hit: Hit) -> Haystack:
    """The model reads a result's date too, and its URL, which may hold the number of an issue."""
    path = hit.url.partition("://")[2].partition("/")[2]
    parts = [hit.published, *_URL_PUNCTUATION.split(path)]
    return Haystack(BLOCK_BREAK.join(parts), reduced=True)

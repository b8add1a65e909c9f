"""A span of stored text, with enough around it to be judged by eye."""

from typing import NamedTuple


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


def excerpt(text: str, start: int, end: int, around: int = 70) -> Excerpt:
    """Cut at word boundaries, with an ellipsis where text was left out."""
    before, after = text[max(0, start - around) : start], text[end : end + around]
    if start > around:
        before = "…" + (before.partition(" ")[2] or before)
    if end + around < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    return Excerpt(before, text[start:end], after)

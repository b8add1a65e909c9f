"""Reduce a question to its words, to tell when two ask the same and to make an id for it."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import count

from fetchbench.errors import InputError
from fetchbench.match.vocabulary import FUNCTION_WORDS
from fetchbench.model import Question, TruthPage
from fetchbench.wording import did_you_mean

_ID_WORDS = 5
_LONGEST_ID = 48

STOP_WORDS = FUNCTION_WORDS | {"long", "many", "much", "no", "not", "one", "yes"}


def normalised(text: str) -> str:
    """Text without its case, spacing, quote style and closing punctuation."""
    folded = re.sub("[\"'‘’“”]", "", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.split()).rstrip("?.! ")


def keywords(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in STOP_WORDS]


def printable(text: str) -> str:
    """On one line, with a single space for each run of blanks and control characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def new_id(question: str, taken: Container[str]) -> str:
    """A readable id made of the question's first keywords."""
    words = keywords(question)
    stem = "-".join(words[:_ID_WORDS])[:_LONGEST_ID].rstrip("-") or "question"
    return unused_id(stem, taken)


def unused_id(stem: str, taken: Container[str]) -> str:
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def require_ids(ids: Sequence[str], entries: Sequence[Question | TruthPage], lack: str) -> None:
    """`lack` is the start of the error, as in "pages/ has no page"."""
    known = [entry.id for entry in entries]
    some = f" The ids begin: {', '.join(known[:5])}." if known else ""
    if unknown := [id for id in ids if id not in known]:
        raise InputError(*(f'{lack} "{id}".{did_you_mean(id, known) or some}' for id in unknown))

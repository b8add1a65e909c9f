"""reviews.jsonl: people's verdicts on answers, kept beside a run's sealed records."""

import codecs
import hashlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from fetchbench.errors import RunError
from fetchbench.model import Question

REVIEWS = "reviews.jsonl"

Opinion = Literal["correct", "partly_right", "wrong", "declined"]
OPINIONS: tuple[Opinion, ...] = ("correct", "partly_right", "wrong", "declined")


class Review(Struct, frozen=True, kw_only=True, omit_defaults=True):
    answer: str  # its hash
    question: str  # its id, for those who read the file
    verdict: Opinion
    note: str = ""
    at: datetime


def answer_hash(question: Question, text: str) -> str:
    """It leaves out the provider, so that the same words always get the same verdict."""
    return hashlib.sha256(msgspec.json.encode((question.id, question.question, text))).hexdigest()


def read_reviews(folder: Path) -> dict[str, Review]:
    """The latest verdict on each answer."""
    path, reviews = folder / REVIEWS, {}
    for number, line in enumerate(_whole_lines(path).splitlines(), 1):
        try:
            if line.strip():
                review = msgspec.json.decode(line, type=Review)
                reviews[review.answer] = review
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise RunError(
                f"{path}:{number}: this is not a review ({error}). Mend or remove the line: "
                "no score depends on it."
            ) from None
    return reviews


def add_reviews(folder: Path, reviews: Iterable[Review]) -> None:
    from filelock import FileLock

    path, lines = folder / REVIEWS, msgspec.json.Encoder().encode_lines(reviews)
    if lines:
        with FileLock(folder / ".reviews.lock"), path.open("ab") as file:
            whole = _whole_lines(path)
            torn = len(_content(path)) - len(whole)
            file.truncate(path.stat().st_size - torn)
            file.write(lines if not whole or whole.endswith(b"\n") else b"\n" + lines)


def _content(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8) if path.exists() else b""


def _whole_lines(path: Path) -> bytes:
    """Without a last line that was cut off in the writing."""
    content = _content(path)
    return content if content.rstrip().endswith(b"}") else content[: content.rfind(b"\n") + 1]

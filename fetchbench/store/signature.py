"""The one line that says what produced a run's numbers."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Self

import msgspec
from msgspec import Struct

from fetchbench.config.variables import map_strings
from fetchbench.model import Question, TruthPage, as_plain
from fetchbench.store.plan import Item
from fetchbench.urls import without_login
from fetchbench.version import RULES_VERSION

K = 5  # the results that fact@5 looks at

# Fields that can change a verdict, a score, or which provider is given a question.
_GRADED = ("class_", "question", "source", "quote", "facts", "also", "derived", "manual")
_PARTS = {
    "key": "the key or the mirrors",
    "n": "the number of questions",
    "pages": "the number of pages",
    "k": "the number of results graded",
    "match": "the matching rules",
}


def graded_fields(item: Item) -> list[object]:
    """Equal for two entries exactly when their scores can be compared."""
    if isinstance(item, TruthPage):
        return [item.id, item.class_, item.url, item.phrases]
    return [item.id, bool(item.skip), item.library, item.repo, *(getattr(item, f) for f in _GRADED)]


def changed_ids(before: Iterable[Item], after: Iterable[Item]) -> list[str]:
    """Of the entries that were added, removed, or so edited that their scores do not compare."""
    old, new = ({item.id: graded_fields(item) for item in items} for items in (before, after))

    def bare(fields: object) -> object:  # format 1 stored a URL's `user:password@`
        return map_strings(as_plain(fields), without_login)

    pairs = ((id, old.get(id), new.get(id)) for id in old | new)
    return [id for id, was, now in pairs if was != now and bare(was) != bare(now)]


def fingerprint(items: Iterable[Item], mirrors: Mapping[str, str]) -> str:
    """The same whatever the order of entries, or the files that they are in."""
    entries = sorted(msgspec.json.encode(graded_fields(item)) for item in items)
    entries.append(msgspec.json.encode(mirrors, order="sorted"))
    return hashlib.sha256(b"\n".join(entries)).hexdigest()


class Signature(Struct, frozen=True):
    """It is printed with every score."""

    key: str  # of the questions and pages that were graded, and the mirrors
    n: int
    pages: int
    day: date
    k: int = K
    match: int = RULES_VERSION

    @classmethod
    def of(
        cls,
        questions: Sequence[Question],
        pages: Sequence[TruthPage],
        mirrors: Mapping[str, str],
        day: date,
    ) -> Self:
        return cls(fingerprint([*questions, *pages], mirrors)[:6], len(questions), len(pages), day)

    def differences(self, other: Self) -> list[str]:
        """In words. There are none exactly when two runs' scores can be set side by side."""
        return [words for f, words in _PARTS.items() if getattr(self, f) != getattr(other, f)]

    def __str__(self) -> str:
        counts = f"n:{self.n}" + (f"|pages:{self.pages}" if self.pages else "")
        return f"key:{self.key}|{counts}|k:{self.k}|match:{self.match}|date:{self.day}"

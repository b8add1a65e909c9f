"""The one line that says what produced a run's numbers."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

import msgspec

from fetchbench.model import Question, TruthPage
from fetchbench.version import RULES_VERSION

K = 5  # the results that fact@5 looks at

# Fields that can change a verdict, a score, or which provider is given a question.
_GRADED = ("class_", "question", "source", "quote", "facts", "also", "derived", "manual")


def graded_fields(item: Question | TruthPage) -> list[object]:
    """Equal for two entries exactly when their scores can be compared."""
    if isinstance(item, TruthPage):
        return [item.id, item.class_, item.url, item.phrases]
    return [item.id, bool(item.skip), item.library, item.repo, *(getattr(item, f) for f in _GRADED)]


def fingerprint(items: Iterable[Question | TruthPage], mirrors: Mapping[str, str]) -> str:
    """The same whatever the order of entries, or the files that they are in."""
    entries = sorted(msgspec.json.encode(graded_fields(item)) for item in items)
    entries.append(msgspec.json.encode(mirrors, order="sorted"))
    return hashlib.sha256(b"\n".join(entries)).hexdigest()


def signature(
    questions: Sequence[Question], pages: Sequence[TruthPage], mirrors: Mapping[str, str], day: date
) -> str:
    """Over the questions and pages that were graded."""
    key = fingerprint([*questions, *pages], mirrors)[:6]
    counts = f"n:{len(questions)}" + (f"|pages:{len(pages)}" if pages else "")
    return f"key:{key}|{counts}|k:{K}|match:{RULES_VERSION}|date:{day}"

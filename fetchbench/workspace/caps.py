"""Questions that are longer than a provider says it takes."""

from collections.abc import Iterable

from fetchbench.model import Question, TruthPage
from fetchbench.wording import listed
from fetchbench.workspace.specs.base import Spec

_MOST_NAMED = 10


def over_cap(spec: Spec, items: Iterable[Question | TruthPage]) -> str | None:
    """A warning that names them. They are still sent whole, as a cut one is another question."""
    chars, words = spec.max_query_chars, spec.max_query_words
    too_long = {
        item.id: None
        for item in items
        if isinstance(item, Question)
        and (
            (chars and len(item.question) > chars) or (words and len(item.question.split()) > words)
        )
    }
    if not too_long:
        return None
    limits = ((chars, "characters"), (words, "words"))
    cap = " or ".join(f"{limit:,} {unit}" for limit, unit in limits if limit)
    named = listed(list(too_long), _MOST_NAMED)
    return f"too long for its cap of {cap}: {named}. Sent whole, so a refusal is a failed call"

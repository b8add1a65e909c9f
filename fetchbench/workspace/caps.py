"""Questions that are longer than a provider says it takes."""

from collections.abc import Iterable

from fetchbench.model import Question, TruthPage
from fetchbench.wording import listed
from fetchbench.workspace.specs.base import Spec

_MOST_NAMED = 10


def over_cap(spec: Spec, items: Iterable[Question | TruthPage]) -> str | None:
    """A warning that names them. They are still sent whole, as a cut one is another question."""
    chars, words = spec.max_query_chars, spec.max_query_words

    def is_too_long(query: str) -> bool:
        return bool((chars and len(query) > chars) or (words and len(query.split()) > words))

    questions = (item for item in items if isinstance(item, Question))
    too_long = list(dict.fromkeys(each.id for each in questions if is_too_long(each.question)))
    if not too_long:
        return None
    limits = ((chars, "characters"), (words, "words"))
    cap = " or ".join(f"{limit:,} {unit}" for limit, unit in limits if limit)
    named = listed(too_long, _MOST_NAMED)
    return f"too long for its cap of {cap}: {named}. Sent whole, so a refusal is a failed call"

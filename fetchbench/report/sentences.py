"""Sentences about a run that every format shares.

They are plain text, in which `named` marks a provider and backticks mark a command. Each writer
takes them apart with `phrases`, and escapes every part.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from fetchbench.analysis.diagnostics.slices import drafted_in
from fetchbench.config.variables import not_set
from fetchbench.grade.scorecard import Row, Scorecard
from fetchbench.report.escaping import one_line
from fetchbench.report.numbers import dollars
from fetchbench.wording import counted, listed

PRACTICE_NOTICE = "Practice data: a fictional web and stand-in providers. No vendor was measured."

_MARKED = re.compile("\u2068(?P<name>[^\u2069]*)\u2069|`(?P<code>[^`\u2068]+)`")
_NOT_SET = re.compile(r"[\w, ]+(?= (is|are) not set\. )")


def named(name: str) -> str:
    return f"\u2068{one_line(name)}\u2069"


def phrases(sentence: str) -> Iterator[tuple[str, str]]:
    """Each part with its kind: "name", "code" or ""."""
    done = 0
    for marked in _MARKED.finditer(sentence):
        kind = marked.lastgroup or ""
        yield sentence[done : marked.start()], ""
        yield marked[kind], kind
        done = marked.end()
    yield sentence[done:], ""


def grouped(reasons: Iterable[tuple[str, str | None]]) -> Iterator[tuple[str, str]]:
    """From (name, reason) to (names, reason). Unset variables count as one reason."""
    names: dict[str | None, list[str]] = {}
    variables: dict[str, None] = {}
    for name, reason in reasons:
        if not reason:
            continue
        unset = re.split(", | and ", found[0]) if (found := _NOT_SET.match(reason)) else []
        if unset and reason == not_set(unset):
            variables |= dict.fromkeys(unset)
            names.setdefault(None, []).append(name)
        else:
            names.setdefault(reason.rstrip("."), []).append(name)
    for reason, sharing in names.items():
        yield listed(sharing), not_set(list(variables)) if reason is None else reason


def by_provider(remarks: Iterable[tuple[str, str | None]], link: str = ":") -> list[str]:
    """Each remark is said once, with all the providers that it is about."""
    said: dict[str, list[str]] = {}
    for names, remark in grouped(dict.fromkeys((named(name), text) for name, text in remarks)):
        said.setdefault(names, []).append(remark.rstrip("."))
    return [f"{names}{link} {'; '.join(each)}." for names, each in said.items()]


def not_measured(rows: Iterable[Row]) -> list[str]:
    return by_provider(((row.provider, row.reason) for row in rows), ": not measured:")


def on_trust(card: Scorecard) -> list[str]:
    if not card.on_trust:
        return []
    return [
        f"This is a public bundle. The scores of {counted(card.on_trust, 'private question')} "
        "were taken on trust; the rest were graded again here. Breakdowns by class or question, "
        "and the key’s verdicts, cover only the public questions."
    ]


def samples_shown(card: Scorecard) -> str:
    """As in "4 of 30 questions are shown", or "" if all are."""
    sizes = {
        "question": (len(card.questions), card.signature.n),
        "page": (len(card.pages), card.signature.pages),
    }
    if all(n == total for n, total in sizes.values()):
        return ""
    parts = [f"{n:,} of {counted(total, noun)}" for noun, (n, total) in sizes.items() if total]
    return f"{parts[0]} are shown" + "".join(f", and {part}" for part in parts[1:])


def drafted_note(whole: Scorecard) -> str:
    found = drafted_in(whole)
    if not found.drafted:
        return ""
    ways = ", ".join(f"{n:,} {tag}" for tag, n in found.by_tag.items())
    return f"{found.drafted:,} of {counted(found.questions, 'question')} were drafted ({ways})."


def cost_summary(rows: Sequence[Row], *, advise: bool = True) -> str:
    costs = [row.cost for row in rows if row.measured]
    if not (totals := [cost.total for cost in costs if cost.total is not None]):
        return "unknown." + (" Give each provider a `price`, in USD a call." if advise else "")
    parts = [f"{dollars(sum(totals))} for the measured rows"]
    if unpriced := sum(cost.unpriced_calls for cost in costs):
        parts[0] += f", without {counted(unpriced, 'call')} of unknown cost"
    if any(cost.basis == "listed" and cost.total for cost in costs):
        dates = [cost.price_date for cost in costs if cost.price_date]
        parts.append(
            "~ marks a listed price" + (f" (the oldest is from {min(dates)})" if dates else "")
        )
    if any(cost.basis == "reported" for cost in costs):
        parts.append("a plain figure is as the provider reported it")
    return "; ".join(parts) + "."

"""The state of the key: its verdicts, and the questions that were dropped or doubted."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from fetchbench.grade.scorecard import Scorecard
from fetchbench.match import MANUAL_DAYS
from fetchbench.model import Question, TruthPage, Verdict
from fetchbench.report.excerpts import excerpt, title_of, urls_of
from fetchbench.report.numbers import count
from fetchbench.report.table import Table
from fetchbench.store.plan import Item
from fetchbench.store.records import Page

_MEANINGS = {
    "exact": "The key’s quote is on the page, word for word",
    "close": "The quote was slightly reworded, with every fact intact",
    "facts": "Every fact is on the page",
    "manual": f"The source cannot be read, and a person checked it within {MANUAL_DAYS} days",
    "failed": "A fact has changed or is missing",
    "unreadable": "The source could not be read",
    "unverified": "No page states the answer",
    "skipped": "The key leaves it out",
}
_NEAREST = 300  # characters of a page


# Two texts, stretch by stretch: each as the key has it, and as the page does.
Diff = list[tuple[str, str]]


class Doubt(NamedTuple):
    id: str
    verdict: str
    title: str
    urls: tuple[str, ...]
    reasons: tuple[str, ...]
    diffs: list[Diff]  # of the passages that verification compared
    nearest: tuple[str, str] | None  # or else what the key says, and the text most like it


class KeyView(NamedTuple):
    verdicts: Table
    dropped: list[Doubt]
    warned: list[Doubt]  # graded all the same
    dropped_count: int  # these two count the private questions too
    warned_count: int


def verdict_counts(verdicts: Iterable[Verdict]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in _tally(verdicts)) or "no questions"


def _tally(verdicts: Iterable[Verdict]) -> list[tuple[str, int]]:
    counts = Counter[str](verdict.verdict for verdict in verdicts)
    return [(name, counts[name]) for name in _MEANINGS if counts[name]]


def diff_words(before: str, after: str) -> Diff:
    old, new = before.split(), after.split()
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(" ".join(old[i:j]), " ".join(new[k:m])) for _, i, j, k, m in changes]


def key_view(card: Scorecard, whole: Scorecard) -> KeyView:
    verdicts = {verdict.id: verdict for verdict in card.verdicts}
    questions = {question.id: question for question in card.questions}
    checks = card.run.checks[:1]
    pages = {page.url: page for check in checks for page in check.sources}
    pages |= {t.render.url: t.render for check in checks for t in check.truths if t.render}

    def doubt(id: str, name: str, item: Item | None, reasons: tuple[str, ...]) -> Doubt:
        if item is None:
            return Doubt(id, name, id, (), reasons, [], None)
        urls, verdict = urls_of(item), verdicts.get(id) if isinstance(item, Question) else None
        passages = verdict.passages if verdict else ()
        diffs = [diff_words(each.quoted, each.found) for each in passages if each.found]
        is_found = diffs or (verdict and verdict.graded)
        nearest = None if is_found else _nearest(item, [pages[u] for u in urls if u in pages])
        return Doubt(id, name, title_of(item), urls, reasons, diffs, nearest)

    return KeyView(
        verdicts=Table(
            "Verdict",
            figures=["Questions"],
            prose=["Meaning"],
            title="Verdicts",
            rows=[(name, count(n), _MEANINGS[name]) for name, n in _tally(card.verdicts)],
        ),
        dropped=[
            doubt(d.id, d.verdict, card.dropped_items.get(d.id), (d.reason,)) for d in card.dropped
        ],
        warned=[
            doubt(v.id, v.verdict, questions.get(v.id), v.warnings)
            for v in card.verdicts
            if _is_doubtful(v)
        ],
        dropped_count=len(whole.dropped),
        warned_count=sum(map(_is_doubtful, whole.verdicts)),
    )


def _is_doubtful(verdict: Verdict) -> bool:
    return verdict.graded and bool(verdict.warnings or any(p.found for p in verdict.passages))


def _nearest(item: Item, pages: list[Page]) -> tuple[str, str]:
    if isinstance(item, TruthPage):
        expected = sought = " … ".join(item.phrases)
    else:
        expected = " … ".join(item.quote) or "; ".join(map(str, item.facts))
        sought = f"{item.question} {expected}"
    text = " ".join(" ".join(page.reading().document.text for page in pages).split())
    return expected, text and _most_like(sought, text)


def _most_like(sought: str, text: str) -> str:
    def words(part: str) -> set[str]:
        return set(re.findall(r"\w+", part.casefold()))

    wanted, starts = words(sought), range(0, len(text), _NEAREST // 3)
    best = max(starts, key=lambda at: sum(map(len, wanted & words(text[at : at + _NEAREST]))))
    return "".join(excerpt(text, best, best + _NEAREST, 30))

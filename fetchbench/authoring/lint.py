"""Lint a workspace's keys and page sets, offline."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec import Struct

from fetchbench.authoring.weakness import PageSample, Weakness, page_weaknesses, question_weaknesses
from fetchbench.authoring.words import normalised
from fetchbench.boards import BOARDS
from fetchbench.boards.facts import facts_of
from fetchbench.config.positions import Layout
from fetchbench.grade.stats import detectable_gap, fewest_trials, questions_needed
from fetchbench.model import Question, TruthPage
from fetchbench.providers.read import reply_of
from fetchbench.report.numbers import points
from fetchbench.store import Run
from fetchbench.store.plan import Item
from fetchbench.urls import comparable
from fetchbench.wording import counted, display_path
from fetchbench.workspace import Workspace
from fetchbench.workspace.entries import EntryFile
from fetchbench.workspace.keys import id_of

RULES = {
    "in-question": "given away by the question",
    "in-url": "given away by the URL",
    "short": "short enough to match by chance",
    "common": "found on unrelated pages",
    "long": "too long to match",
    "not-in-quote": "missing from the quote",
    "stale": "also listed as stale",
    "duplicate": "duplicated",
    "old": "not checked lately",
    "no-phrases": "without truth phrases",
    "unbalanced": "class out of balance",
    "few-pages": "too many questions on a few pages",
    "too-few": "key too small",
}

_LOPSIDED = 5  # how many times larger than the smallest class the largest may be
_FEWEST_TO_BALANCE = 20
_FEWEST_TO_SPREAD = 10
_FEW_PAGES = 5
_FAIR_SHARE = 3  # questions to a page
_DRAFT_MORE = "`fetchbench key draft`"
_COMMON_SHARE = 0.1  # of unrelated pages


class LintWarning(Struct, frozen=True):
    """A weakness, with its place. One of the key as a whole has no file, line or id."""

    rule: str
    message: str
    file: str | None = None
    line: int | None = None
    id: str | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, (place, self.id, f"{self.message} [{self.rule}]")))


def lint(
    workspace: Workspace, today: date, *, gap: float | None = None, run: Run | None = None
) -> list[LintWarning]:
    """Every finding, in file order.

    `gap` is the difference in scores that the key should be able to detect. The pages of `run`
    show which facts turn up by chance.
    """
    weaknesses = list(_weaknesses(workspace, today, quick=False))
    if run:
        in_use = [question for question in workspace.questions if not question.skip]
        weaknesses += _common_facts([*in_use, *workspace.pages], run)
    findings = []
    layouts = {
        Question: _locate(workspace.key_files, "question"),
        TruthPage: _locate(workspace.page_files, "page"),
    }
    for entry, weakness in weaknesses:
        path, layout, index = layouts[type(entry)][entry.id]
        line = layout.line(index, weakness.field)
        findings.append(
            LintWarning(weakness.rule, weakness.message, display_path(path), line, entry.id)
        )
    findings.sort(key=lambda finding: (finding.file, finding.line or 0))
    return [*findings, *_of_whole_key(workspace.questions, gap)]


def summary(workspace: Workspace) -> str | None:
    """One line on what can be told quickly, or None if that finds nothing."""
    today = datetime.now(UTC).date()
    counts = Counter(weakness.rule for _, weakness in _weaknesses(workspace, today, quick=True))
    if not counts:
        return None
    kinds = ", ".join(f"{count} {RULES[rule]}" for rule, count in counts.most_common(3))
    more = ", and more" if len(counts) > 3 else ""
    return f"Weak spots in the key: {kinds}{more}. See `fetchbench key lint`."


def _weaknesses(
    workspace: Workspace, today: date, *, quick: bool
) -> Iterator[tuple[Item, Weakness]]:
    asked: dict[str, str] = {}
    for question in workspace.questions:
        if question.skip:
            continue
        for weakness in question_weaknesses(question, today, quick=quick):
            yield question, weakness
        if (first := asked.setdefault(normalised(question.question), question.id)) != question.id:
            message = f'asks the same as "{first}". Remove one.'
            yield question, Weakness("duplicate", "question", message)
    listed: dict[str, str] = {}
    for page in workspace.pages:
        for weakness in page_weaknesses(page):
            yield page, weakness
        if (first := listed.setdefault(page.url, page.id)) != page.id:
            yield page, Weakness("duplicate", "url", f'is the same page as "{first}". Remove one.')


def _of_whole_key(questions: Sequence[Question], gap: float | None) -> Iterator[LintWarning]:
    classes = Counter(question.class_ for question in questions if not question.skip)
    total = classes.total()
    if total >= _FEWEST_TO_BALANCE:
        by_size = classes.most_common()
        (largest, most), (smallest, fewest) = by_size[0], by_size[-1]
        if most > _LOPSIDED * fewest:
            yield LintWarning(
                "unbalanced",
                f'Class "{largest}" has {most} questions and "{smallest}" has {fewest}, so scores '
                f"lean to the first. Add questions with {_DRAFT_MORE}, or merge the small classes.",
            )
    pages = Counter(comparable(q.source[0]) for q in questions if q.source and not q.skip)
    crowded = [count for _, count in pages.most_common(_FEW_PAGES) if count > _FAIR_SHARE]
    if total >= _FEWEST_TO_SPREAD and 2 * sum(crowded) > total:
        yield LintWarning(
            "few-pages",
            f"{sum(crowded)} of {total} questions come from {counted(len(crowded), 'page')}, led "
            f"by {pages.most_common(1)[0][0]}. Questions on one page pass or fail together, so "
            f"they count for little more than one. Add other pages with {_DRAFT_MORE}.",
        )
    if gap and total < (needed := questions_needed(gap) or 0):
        yield LintWarning(
            "too-few",
            f"A gap of {gap * 100:g} points needs about {needed} questions, "
            f"and there are {total}. Add more with {_DRAFT_MORE}.",
        )


def power(questions: Sequence[Question]) -> str:
    """How small a difference between two providers this many questions can show.

    Questions on one page are taken to pass or fail together.
    """
    pages = Counter(comparable(q.source[0]) if q.source else q.id for q in questions if not q.skip)
    count = pages.total()
    gap = detectable_gap(fewest_trials(pages.values()))
    if gap is None:
        return f"With {counted(count, 'question')}, two providers cannot be told apart."
    return f"{count:,} questions can show a gap of about {points(gap)} between two providers."


def _locate(paths: Sequence[Path], kind: str) -> dict[str, tuple[Path, Layout, int]]:
    places = {}
    for path in paths:
        file = EntryFile(path, kind)
        for index, table in enumerate(file.tables):
            places[id_of(table)] = (path, file.layout, index)
    return places


def _common_facts(entries: Sequence[Item], run: Run) -> Iterator[tuple[Item, Weakness]]:
    """Facts on unrelated pages: not an entry's own sources, nor the results returned for it."""
    pages, returned = _sample_pages(run), _returned_urls(run)
    for entry in entries:
        if isinstance(entry, Question):
            field, facts = "facts", entry.facts
            own = [*entry.source, *entry.also, *returned[entry.id]]
        else:
            field, facts = "phrases", facts_of(entry)
            own = [entry.url]
        for fact in facts:
            if where := pages.too_common(fact, _COMMON_SHARE, besides=set(map(comparable, own))):
                remedy = "Make it more specific" + (", or add `near`." if field == "facts" else ".")
                message = f'"{fact}" is on {where} of run {run.id}. {remedy}'
                yield entry, Weakness("common", field, message)


def _sample_pages(run: Run) -> PageSample:
    readable = {
        comparable(url): page.text
        for url, page in run.pages.items()
        if page.text and not page.summary.problem
    }
    urls = sorted(readable, key=lambda url: hashlib.sha256(url.encode()).digest())
    return PageSample((url, readable[url].text()) for url in urls)


def _returned_urls(run: Run) -> dict[str, list[str]]:
    urls: dict[str, list[str]] = defaultdict(list)
    for call in run.calls.values():
        if BOARDS[call.board].ranks_results:
            urls[call.id] += [r.url for r in reply_of(call, run.providers).results if r.url]
    return urls

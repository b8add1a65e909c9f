"""The starter key holds against Debian's copies of its sources, and both files are well made."""

import shutil
from collections import Counter
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from fetchbench import load_workspace
from fetchbench.match import Haystack, judge
from fetchbench.model import Reading
from fetchbench.text import extract
from tests.debian import needs_debian_docs, packaged
from tests.material import ROOT


def starter_workspace():
    """A copy, since a checkout may also hold its owner's keys and settings."""
    with TemporaryDirectory() as root:
        for folder in ("keys", "pages"):
            Path(root, folder).mkdir()
            shutil.copy(ROOT / folder / "starter.toml", Path(root, folder))
        return load_workspace(root)


STARTER = starter_workspace()
QUESTIONS = STARTER.questions
PINNED = (
    "https://docs.python.org/3.11/",
    "https://www.postgresql.org/docs/15/",
    "https://httpd.apache.org/docs/2.4/",
)


@cache
def reading(url):
    return Reading(url=url, status=200, document=extract(packaged(url), url=url))


@needs_debian_docs
@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.id)
def test_every_fact_is_in_the_source_and_in_each_equivalent(question):
    for url in question.source + question.also:
        verdict = judge(question, [reading(url)], date(2026, 12, 1))
        assert (verdict.verdict, verdict.missing) == ("facts", ()), url


def test_no_question_or_address_gives_its_answer_away():
    for question in QUESTIONS:
        given = Haystack(" ".join((question.question, *question.source)))
        assert not [fact for fact in question.facts if given.find(fact)], question.id


def test_sources_are_pinned_to_a_version_or_marked():
    assert len(QUESTIONS) >= 44
    for question in QUESTIONS:
        assert question.source[0].startswith(PINNED) != ("unpinned" in question.tags), question.id
        assert not question.quote, "the key holds facts, not other people's sentences"


def test_the_page_set_awaits_its_truth():
    pages = STARTER.pages
    assert Counter(page.class_ for page in pages) == dict.fromkeys(
        ("reviews", "jobs", "social", "profiles", "pdf"), 3
    )
    assert not any(page.phrases or page.checked for page in pages)

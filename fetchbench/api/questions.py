"""Editing questions against their live sources: `key add`, `key quote` and `verify --update`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fetchbench.api.blocking import wait_for
from fetchbench.authoring.editing import append_questions, key_file, update_entries
from fetchbench.authoring.formatting import render
from fetchbench.authoring.importing.sheet import read_listed
from fetchbench.authoring.passages import (
    candidate_facts,
    check_source_url,
    find_passages,
    other_passages,
    with_quote,
)
from fetchbench.authoring.upkeep import Proposal, propose
from fetchbench.authoring.weakness import question_weaknesses
from fetchbench.authoring.words import new_id, normalised, require_ids
from fetchbench.errors import InputError
from fetchbench.match import judge
from fetchbench.model import Fact, Question, Reading, Verdict
from fetchbench.record.progress import SILENT, Progress
from fetchbench.record.verify import Verification, verify
from fetchbench.urls import comparable, without_fragment
from fetchbench.wording import counted
from fetchbench.workspace import Workspace
from fetchbench.workspace.keys import read_question

_EDITED = "edited meanwhile, so left as it is. Run the command again."


class Prompts(NamedTuple):
    """Whoever settles what the arguments of `add_question` leave open."""

    passage: Callable[[str, list[str]], str]  # given the text sought, and the passages that hold it
    question: Callable[[], str]
    facts: Callable[[list[Fact], list[Fact]], Sequence[Fact]]  # given the likeliest, and the rest


class AddedQuestion(NamedTuple):
    toml: str
    file: Path
    warnings: list[str]


class Quoted(NamedTuple):
    """A question with its new quote, or with none and the `problem`."""

    question: Question
    problem: str = ""
    others: Sequence[str] = ()  # passages that fit as well


class UpdatedKey(NamedTuple):
    verified: Verification  # with the verdicts as they stand after the edits
    stamped: int
    revised: int
    warnings: list[str]


def add_question(
    workspace: Workspace,
    url: str,
    find: Sequence[str],
    prompts: Prompts,
    *,
    question: str = "",
    facts: Sequence[str] = (),
    stale: Sequence[str] = (),
    pick: Sequence[int] = (),
    id: str = "",
    class_: str = "general",
    to: Path | None = None,
    dry_run: bool = False,
) -> AddedQuestion:
    """Quote a passage of the page for each text in `find`, and append the verified entry."""
    path = key_file(workspace, to)
    if not all(text.strip() for text in find):
        raise InputError("--find is empty. Put 'single quotes' round text that holds a $.")
    required, superseded = read_facts(facts), read_facts(stale)
    verified = _read_source(workspace, url, find)
    [reading] = verified.readings.values()
    passages = []
    for text, number in zip_longest(find, pick[: len(find)]):
        found = find_passages(text, reading.document, question)
        passages.append(
            _picked(found, number, f'"{text}"') if number else prompts.passage(text, found)
        )
    question = question.strip() or prompts.question()
    id = id.strip() or new_id(question, {other.id for other in workspace.questions})
    for other in workspace.questions:
        if normalised(other.question) == normalised(question):
            raise InputError(f'"{other.id}" already asks this. Edit it, or reword the question.')
        if other.id == id:
            raise InputError(f'The id "{id}" is already used. Give another --id.')
    chosen = required or prompts.facts(*candidate_facts(passages, find, question, reading.document))
    entry = Question(
        id=id,
        class_=class_,
        question=question,
        source=(url,),
        quote=tuple(passages),
        facts=tuple(chosen),
        stale=superseded,
    )
    entry = with_quote(entry, [reading], verified.checked_at)
    if not (added := [entry] if dry_run else append_questions(path, [entry])):
        raise InputError("Another command has just added this question. Nothing was written.")
    warnings = [each.message for each in question_weaknesses(entry, verified.checked_at.date())]
    if other_passages(replace(entry, quote=entry.quote[len(set(passages)) :]), [reading.document]):
        warnings.insert(0, "several passages fit a --fact. Choose one with --find.")
    return AddedQuestion(render(added[0]), path, warnings)


def quote_questions(
    workspace: Workspace,
    ids: Sequence[str] = (),
    *,
    pick: int = 1,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> list[Quoted]:
    """Those named, or else all that lack a quote. Passage 1 is the one most like the question."""
    usable = [q for q in workspace.questions if q.source and not (q.skip or q.derived)]
    require_ids(ids, usable, "No question in use with a source has the id")
    wanted = [q for q in usable if (q.id in ids if ids else not q.quote)]
    bare = tuple(replace(question, quote=()) for question in wanted)
    verified = wait_for(verify(replace(workspace, questions=bare), progress))
    outcomes = {
        question.id: _quoted(question, verdict, verified, pick)
        for question, verdict in zip(bare, verified.verdicts, strict=True)
    }
    edits = [(old, outcomes[old.id].question) for old in wanted if not outcomes[old.id].problem]
    for id in () if dry_run else update_entries(workspace.key_files, edits):
        outcomes[id] = Quoted(outcomes[id].question, f"It was {_EDITED}")
    return list(outcomes.values())


def update_key(
    workspace: Workspace,
    verified: Verification,
    decide: Callable[[Proposal, bool], bool],
    *,
    rewordings: bool = False,
    accepted: Sequence[str] = (),
) -> UpdatedKey:
    """Stamp each question that holds, and revise those whose source has changed.

    `decide` has the last word on each proposal. It is told whether `rewordings` or `accepted`
    covers it; a changed fact or a warning is covered only by `accepted`.
    """
    require_ids(accepted, workspace.questions, "No question in the key has the id")
    edits, verdicts, warnings, today = [], [], [], verified.checked_at.date()
    try:
        for question, verdict in zip(workspace.questions, verified.verdicts, strict=True):
            was_read = verdict.verdict not in ("skipped", "unverified")
            readings = _readings(question, verified) if was_read else []
            proposal, revised = propose(question, verdict, readings, today), question
            to_do = _left_to_do(question, verdict, readings, proposal)
            warnings += [f"{question.id}: {each}" for each in to_do]
            is_routine = bool(rewordings and proposal and proposal.is_rewording)
            if proposal and decide(proposal, is_routine or question.id in accepted):
                revised, verdict = proposal.revised, judge(proposal.revised, readings, today)
            if verdict.graded and verdict.verdict != "manual" and not verdict.warnings:
                edits.append((question, replace(revised, checked=verified.checked_at)))
            elif revised != question:
                edits.append((question, revised))
            verdicts.append(verdict)
    finally:  # answers given before Ctrl-C are kept
        edited = update_entries(workspace.key_files, edits)
    written = [(old, new) for old, new in edits if old.id not in edited]
    return UpdatedKey(
        replace(verified, verdicts=tuple(verdicts)),
        stamped=sum(new.checked == verified.checked_at for _, new in written),
        revised=sum(replace(new, checked=old.checked) != old for old, new in written),
        warnings=[*warnings, *(f"{id}: {_EDITED}" for id in edited)],
    )


def read_facts(texts: Sequence[str]) -> tuple[Fact, ...]:
    """Facts as typed: plain text, or a table as in a key."""
    if not texts:
        return ()
    try:
        written = [fact for text in texts for fact in read_listed("facts", text.strip())]
    except ValueError as error:
        raise InputError(f"A fact {error}") from None
    question = read_question({"id": "-", "question": "-", "facts": written})
    if isinstance(question, list):
        raise InputError(*map(str, question))
    return question.facts


def _read_source(workspace: Workspace, url: str, sought: Sequence[str]) -> Verification:
    """Read a page as `verify` will, in a browser if only scripts bring what is sought."""
    check_source_url(url)
    probe = Question(id="-", question="-", source=(url,), facts=tuple(Fact((s,)) for s in sought))
    verified = wait_for(verify(replace(workspace, questions=(probe,))))
    [verdict] = verified.verdicts
    if verdict.verdict == "unreadable":
        cause = ": ".join(filter(None, (verdict.reason, verdict.detail)))
        raise InputError(
            f"{url} could not be read ({cause}). Check the URL. If only a person can read it, "
            f"write the entry yourself with manual = {verified.checked_at.date()}."
        )
    return verified


def _readings(question: Question, verified: Verification) -> list[Reading]:
    return [verified.pages[without_fragment(url)].reading() for url in question.source]


def _picked(passages: Sequence[str], pick: int, sought: str) -> str:
    if pick > len(passages):
        raise InputError(f"--pick is too high: {sought} is in {counted(len(passages), 'passage')}.")
    return passages[pick - 1]


def _quoted(question: Question, verdict: Verdict, verified: Verification, pick: int) -> Quoted:
    if verdict.verdict in ("unreadable", "manual"):
        cause = verdict.detail or verdict.reason
        return Quoted(question, f"Its source could not be read ({cause}).")
    readings = _readings(question, verified)
    try:
        likeliest = with_quote(question, readings, verified.checked_at)
        others = other_passages(likeliest, [reading.document for reading in readings])
        if pick == 1:
            return Quoted(likeliest, others=others)
        quote = _picked([likeliest.quote[0], *others], pick, "the answer")
        return Quoted(with_quote(replace(question, quote=(quote,)), readings, verified.checked_at))
    except InputError as error:
        return Quoted(question, " ".join(error.problems))


def _left_to_do(
    question: Question, verdict: Verdict, readings: Sequence[Reading], proposal: Proposal | None
) -> Iterator[str]:
    """What only the key's owner can mend."""
    known = set(map(comparable, (*question.source, *question.also)))
    for reading in readings:
        if reading.final_url and not reading.problem and comparable(reading.final_url) not in known:
            yield (
                f"{reading.url} has moved to {reading.final_url} "
                "(make that its `source`, or add it to `also`)."
            )
    if not proposal and verdict.verdict == "failed":
        yield "no new value can be told from its quote. Edit it yourself."
    elif not proposal and verdict.graded and verdict.warnings:
        yield (
            "it has a warning, so it is not stamped. If its facts still hold, run "
            f"`fetchbench key quote {question.id}`."
        )

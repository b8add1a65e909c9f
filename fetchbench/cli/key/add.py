from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import (
    can_ask,
    confirm,
    dry_run_option,
    say,
    to_option,
)
from fetchbench.errors import InputError
from fetchbench.report.escaping import inert
from fetchbench.wording import counted

if TYPE_CHECKING:
    from fetchbench.model import Document, Fact, Question

_PASSAGES_SHOWN = 8


@click.command()
@click.argument("url")
@click.option("--find", metavar="TEXT", multiple=True, required=True, help="Text to look for.")
@click.option("-q", "--question", metavar="TEXT", help="What providers will be asked.")
@click.option("--fact", metavar="FACT", multiple=True, help="A fact, in place of those proposed.")
@click.option("--stale", metavar="FACT", multiple=True, help="A superseded value.")
@click.option("--pick", type=click.IntRange(1), metavar="N", multiple=True, help="Take passage N.")
@click.option("--id", "id_", metavar="ID", help="By default, made from the question.")
@click.option("--class", "class_", metavar="NAME", default="general", help="Such as price or docs.")
@to_option
@dry_run_option
def add(
    url: str,
    find: tuple[str, ...],
    question: str | None,
    fact: tuple[str, ...],
    stale: tuple[str, ...],
    pick: tuple[int, ...],
    id_: str | None,
    class_: str,
    to: Path | None,
    dry_run: bool,
) -> None:
    """Add a verified question, with its quote lifted from the page.

    On a terminal, it asks for what the options leave open. In a script it takes the passage most
    like the question, and the likeliest facts. --find, --pick and --fact may be repeated.

    \b
    Examples:
      fetchbench key add https://harbor.example/pricing --find '$12'
      fetchbench key add URL --find '$12' -q 'What does Team cost?'
    """
    import asyncio

    from msgspec.structs import replace

    from fetchbench.authoring import adding
    from fetchbench.authoring.editing import append_entries, render
    from fetchbench.authoring.naming import key_file, new_id
    from fetchbench.authoring.passages import other_passages
    from fetchbench.model import Question
    from fetchbench.wording import display_path

    workspace = context.workspace()
    path = key_file(workspace, to)
    if not all(text.strip() for text in find):
        raise InputError("--find is empty. Put 'single quotes' round text that holds a $.")
    facts = adding.read_facts(fact) if fact else ()
    superseded = adding.read_facts(stale) if stale else ()
    verified = asyncio.run(adding.read_source(workspace, url, find))
    document = adding.document_of(verified)
    passages = [
        _choose(adding.find_passages(text, document, question or ""), text, picked)
        for text, picked in zip_longest(find, pick[: len(find)])
    ]
    asked = (question or "").strip() or _ask_question()
    draft = Question(
        id=(id_ or "").strip() or new_id(asked, {other.id for other in workspace.questions}),
        class_=class_,
        question=asked,
        source=(url,),
        quote=tuple(passages),
        facts=facts or _choose_facts(passages, find, asked, document),
        stale=superseded,
    )
    adding.refuse_repeat(draft, workspace.questions)
    entry = adding.completed(draft, verified)
    added = [entry] if dry_run else append_entries(path, [entry])
    if not added:
        raise InputError("Another command has just added this question. Nothing was written.")
    click.echo(inert(render(added[0])), nl=False)
    say(f"Verified, and {'would be ' if dry_run else ''}added to {display_path(path)}.")
    if other_passages(replace(entry, quote=entry.quote[len(set(passages)) :]), [document]):
        say("warning: several passages fit a --fact. Choose one with --find.", style="yellow")
    _warn(entry)


def _choose(passages: list[str], sought: str, picked: int | None) -> str:
    if picked and picked > len(passages):
        raise InputError(
            f'--pick is too high: "{sought}" is in {counted(len(passages), "passage")}.'
        )
    if picked:
        return passages[picked - 1]
    if len(passages) == 1 and not can_ask():
        return passages[0]
    if len(passages) > 1:
        say(f'Several passages fit "{sought}" ({len(passages)}):', style="yellow")
    for number, passage in enumerate(passages[:_PASSAGES_SHOWN], 1):
        say(f"{number}. {passage}", by=2)
    if len(passages) > _PASSAGES_SHOWN:
        say(f"and {len(passages) - _PASSAGES_SHOWN} more, which a longer --find would rule out.", 2)
    if not can_ask():
        say(f'Took passage 1 for "{sought}". --pick chooses another.')
    elif len(passages) > 1:
        numbers = click.IntRange(1, len(passages))
        return passages[int(click.prompt("Passage", 1, type=numbers, err=True)) - 1]
    return passages[0]


def _ask_question() -> str:
    while can_ask():
        if question := str(click.prompt("Question", err=True)).strip():
            return question
    raise InputError("The question is missing. Give it with --question.")


def _choose_facts(
    passages: list[str], find: Sequence[str], question: str, document: "Document"
) -> tuple["Fact", ...]:
    from fetchbench.authoring.adding import candidate_facts, read_facts

    likely, others = candidate_facts(passages, find, question, document)
    if not can_ask():
        if not likely:
            raise InputError("The passage has no value that the question lacks. Give a --fact.")
        if others:
            say(f"Also in the passage, for --fact: {'; '.join(map(str, others))}")
        return tuple(likely)
    chosen = [f for f in (*likely, *others) if confirm(f'Require "{f}"?', default=f in likely)]
    while True:
        typed = click.prompt("Another fact, or Enter", "", show_default=False, err=True)
        if chosen and not typed:
            return tuple(dict.fromkeys(chosen))
        try:
            chosen += read_facts([typed])
        except InputError as error:
            say(str(error) if typed else "A question needs at least one fact.", style="red")


def _warn(entry: "Question") -> None:
    from fetchbench.authoring.weakness import question_weaknesses

    for weakness in question_weaknesses(entry, context.today(), quick=False):
        say(f"warning: {weakness.message}", style="yellow")

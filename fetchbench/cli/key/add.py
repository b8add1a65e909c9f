"""`fetchbench key add`: one question, from a page and its answer."""

from typing import TYPE_CHECKING, Any

import click

from fetchbench.cli import context
from fetchbench.cli.key.dialogue import can_ask, confirm, dry_run_option, say, to_option
from fetchbench.errors import InputError
from fetchbench.report.escaping import inert
from fetchbench.wording import display_path

if TYPE_CHECKING:
    from fetchbench.model import Fact

_PASSAGES_SHOWN = 8


@click.command()
@click.argument("url")
@click.option("--find", metavar="TEXT", multiple=True, required=True, help="Text to look for.")
@click.option("-q", "--question", metavar="TEXT", default="", help="What providers will be asked.")
@click.option("--fact", "facts", metavar="FACT", multiple=True, help="In place of those proposed.")
@click.option("--stale", metavar="FACT", multiple=True, help="A superseded value.")
@click.option("--pick", type=click.IntRange(1), metavar="N", multiple=True, help="Take passage N.")
@click.option("--id", metavar="ID", default="", help="By default, made from the question.")
@click.option("--class", "class_", metavar="NAME", default="general", help="Such as price or docs.")
@to_option
@dry_run_option
def add(url: str, find: tuple[str, ...], dry_run: bool, **options: Any) -> None:
    """Add a verified question, with its quote lifted from the page.

    On a terminal, it asks for what the options leave open. In a script it takes the passage most
    like the question, and the likeliest facts. --find, --pick and --fact may be repeated.

    \b
    Examples:
      fetchbench key add https://harbor.example/pricing --find '$12'
      fetchbench key add URL --find '$12' -q 'What does Team cost?'
    """
    from fetchbench.api.questions import Prompts, add_question

    prompts = Prompts(_choose_passage, _ask_question, _choose_facts)
    added = add_question(context.workspace(), url, find, prompts, dry_run=dry_run, **options)
    click.echo(inert(added.toml), nl=False)
    say(f"Verified, and {'would be ' if dry_run else ''}added to {display_path(added.file)}.")
    for warning in added.warnings:
        context.warn(warning)


def _choose_passage(sought: str, passages: list[str]) -> str:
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


def _choose_facts(likely: list["Fact"], others: list["Fact"]) -> list["Fact"]:
    from fetchbench.api.questions import read_facts

    if not can_ask():
        if not likely:
            raise InputError("The passage has no value that the question lacks. Give a --fact.")
        if others:
            say(f"Also in the passage, for --fact: {'; '.join(map(str, others))}")
        return likely
    chosen = [f for f in (*likely, *others) if confirm(f'Require "{f}"?', default=f in likely)]
    while True:
        typed = click.prompt("Another fact, or Enter", "", show_default=False, err=True)
        if chosen and not typed:
            return list(dict.fromkeys(chosen))
        try:
            chosen += read_facts([typed])
        except InputError as error:
            say(str(error) if typed else "A question needs at least one fact.", style="red")

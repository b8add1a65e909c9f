"""`fetchbench key draft --review`: prune drafted questions, and finish unfinished ones."""

import re
from collections.abc import Sequence
from contextlib import suppress

import click

from fetchbench.api.drafting import DraftReview
from fetchbench.cli.key.dialogue import say
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.wording import counted

_SCREENFUL = 10
_QUOTE_SHOWN = 200  # characters


def skim(review: DraftReview) -> None:
    """Each answer is saved as it is given."""
    ready, waiting = review.in_use, review.unfinished
    pruned = finished = 0
    with suppress(click.Abort):  # q, Ctrl-C, or the end of the input
        for start in range(0, len(ready), _SCREENFUL):
            pruned += review.prune(_unwanted(ready[start : start + _SCREENFUL], start, len(ready)))
        for draft in waiting:
            finished += _finish(review, draft)
    said = f"Pruned {counted(pruned, 'question')}. Each stays in its file, with `skip` set."
    click.echo(
        said + (f" Finished {finished} of {counted(len(waiting), 'draft')}." if waiting else "")
    )


def _unwanted(screen: Sequence[Question], before: int, total: int) -> list[Question]:
    by_number = {str(number): question for number, question in enumerate(screen, before + 1)}
    for number, question in by_number.items():
        say(f"{number}. {question.question}", style="bold")
        say("; ".join(map(str, question.facts)), 4, "green")
        say(f"“{' … '.join(question.quote)[-_QUOTE_SHOWN:]}” {' '.join(question.source)}", 4, "dim")
    while True:
        typed = _ask(f"Of {total}. Numbers to drop, Enter to keep these, or q to stop")
        numbers = re.findall(r"[^\s,]+", typed)
        if all(number in by_number for number in numbers):
            return [by_number[number] for number in dict.fromkeys(numbers)]
        say(f"Give numbers from {before + 1} to {before + len(screen)}, as in: 2 5", style="red")


def _finish(review: DraftReview, draft: Question) -> bool:
    say(draft.question, style="bold")
    offered = {
        str(n): pair for n, pair in enumerate(zip(draft.source, draft.quote, strict=False), 1)
    }
    for number, (url, passage) in offered.items():
        say(f"{number}. {passage}", 2)
        say(url, 5, "dim")
    while number := _ask("The passage that answers it, Enter for none, or q to stop"):
        if number not in offered:
            say(f"Give a number from 1 to {len(offered)}.", style="red")
        elif facts := _ask("The answer, as the passage words it (several: a; b)"):
            try:
                review.finish(draft, *offered[number], facts.split("; "))
            except InputError as error:
                say(str(error), style="red")
            else:
                return True
    return False


def _ask(text: str) -> str:
    typed = str(click.prompt(text, "", show_default=False, err=True)).strip()
    if typed.lower() == "q":
        raise click.Abort
    return typed

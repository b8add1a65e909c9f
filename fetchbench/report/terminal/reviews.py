"""An answer laid out for its reviewer."""

from rich.console import Console
from rich.text import Text

from fetchbench.grade.reviews import AnswerToReview
from fetchbench.report.escaping import inert
from fetchbench.report.terminal.screen import indented, shown

_SHOWN_AT_FIRST = 2000  # characters of an answer


def print_for_review(console: Console, answer: AnswerToReview, place: int, total: int) -> None:
    question = answer.question
    console.print()
    console.rule(shown(f"{place} of {total}: {question.id}"), align="left", style="dim")
    console.print(shown(question.question, "bold"))
    key = {"facts": question.facts, "quote": question.quote, "source": question.source}
    for label, entries in key.items():
        if entries:
            console.print(Text(f"{label:<7}", "dim") + shown("; ".join(map(str, entries))))
    console.print("answer", style="dim")
    console.print(indented(Text(inert(answer.text[:_SHOWN_AT_FIRST].strip()))))
    if (unseen := len(answer.text) - _SHOWN_AT_FIRST) > 0:
        console.print(f"  and {unseen:,} more characters: m shows them all", style="yellow")

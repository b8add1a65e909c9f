"""What verification found."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from fetchbench.grade.selection import why_dropped
from fetchbench.model import Question, Verdict
from fetchbench.report.key import diff_words
from fetchbench.report.terminal.screen import indented, shown
from fetchbench.store.records import Page, read_in_browser

_STYLES = {"failed": "red", "unreadable": "red", "close": "yellow", "manual": "yellow"}


def print_verdicts(
    console: Console, questions: Sequence[Question], verdicts: Sequence[Verdict]
) -> None:
    """Only those with something to say."""
    for question, verdict in zip(questions, verdicts, strict=True):
        if verdict.verdict not in ("exact", "facts") or verdict.warnings:
            _print_verdict(console, question, verdict)


def _print_verdict(console: Console, question: Question, verdict: Verdict) -> None:
    label = Text(f"{verdict.verdict:<11}", _STYLES.get(verdict.verdict, "dim"))
    console.print(label + shown(question.id, "bold"))
    if verdict.verdict in _STYLES:
        for url in question.source:
            console.print(indented(url, 11, "dim"))
    if grounds := why_dropped(verdict):
        console.print(indented(grounds, 11))
    for passage in verdict.passages:
        if passage.found:
            console.print(indented(word_diff(passage.quoted, passage.found), 11))
    for warning in verdict.warnings:
        console.print(indented(warning, 11, "yellow"))


def print_browser_reads(console: Console, pages: Mapping[str, Page]) -> None:
    if urls := read_in_browser(pages):
        few = ", ".join(urls) if len(urls) < 4 else f"{len(urls):,} pages; --json lists them"
        console.print(Text.assemble(("Read in the browser: ", "bold"), shown(few)))


def word_diff(before: str, after: str) -> Text:
    """Marked as git marks it, [-old-]{+new+}, so that it reads without colour too."""
    parts = (
        shown(old)
        if old == new
        else shown(old and f"[-{old}-]", "red") + shown(new and f"{{+{new}+}}", "green")
        for old, new in diff_words(before, after)
    )
    return Text(" ").join(parts)

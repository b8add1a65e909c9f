"""`fetchbench review`: a person's verdicts on answers, at a prompt or in a sheet."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context
from fetchbench.report.escaping import inert
from fetchbench.wording import counted

if TYPE_CHECKING:
    from fetchbench.api.reviewing import RunReview
    from fetchbench.grade.reviews import AnswerToReview
    from fetchbench.store.reviews import Opinion

_VERDICTS: dict[str, "Opinion"] = {
    "c": "correct",
    "p": "partly_right",
    "w": "wrong",
    "d": "declined",
}
_FILE = click.Path(dir_okay=False, path_type=Path)
_ASK = "[c]orrect, [p]artly right, [w]rong, [d]eclined; [s]kip, [b]ack, [q]uit"


@click.command()
@context.run_argument
@click.option(
    "--hits",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Also a sample of N of each provider's hits.",
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Only a random sample, to estimate corrected scores: about N of each provider's disputed "
    "answers, N other misses and N hits.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the sample.")
@click.option("--again", is_flag=True, help="Also the answers that already have a verdict.")
@click.option("--export", "export_to", type=_FILE, help="Write the answers as CSV, to fill in.")
@click.option("--import", "import_from", type=_FILE, help="Store the verdicts of a filled sheet.")
def review(
    run_name: str,
    hits: int,
    sample: int | None,
    seed: int,
    again: bool,
    export_to: Path | None,
    import_from: Path | None,
) -> None:
    """Judge missed answers yourself, with provider names hidden.

    Covers the answer, docs and agent boards. Answers on which the strict and lenient readings
    differ come first. Each verdict is stored at once, so you can stop and go on later. Verdicts
    give an estimate of the corrected score, and never change a score.

    \b
    Examples:
      fetchbench review --sample 20
      fetchbench review --export review.csv
      fetchbench review --import review.csv
    """
    from fetchbench.api.reviewing import RunReview

    if export_to and import_from:
        raise click.UsageError("Give --export or --import, not both.")
    context.limit_memory(run_name)
    run = RunReview(run_name, context.folder(), read_only=bool(export_to))
    if import_from:
        counts = run.import_sheet(context.given_path(import_from))
        click.echo(
            f"Verdicts: {counts.new:,} new, {counts.changed:,} changed, "
            f"{counts.unchanged:,} as before, {counts.blank:,} left blank."
        )
    elif not (answers := run.answers(hits=hits, sample=sample, seed=seed, again=again)):
        click.echo("No answer is left to review. --hits adds hits; --again, those done.")
    elif export_to:
        run.export_sheet(answers, export_to)
        name = click.format_filename(export_to)
        click.echo(
            f"Wrote {counted(len(answers), 'answer')} to {name}. In its verdict column, write "
            "correct, partly right, wrong or declined.\n"
            f"Then: {context.command_line('review', run.run_id, '--import', name)}"
        )
    else:
        _step_through(run, answers)
    if not export_to:  # the table would show whose answers they were, so `grade` prints it
        grading = context.command_line("grade", run.run_id)
        click.echo(f"To see each provider's verdicts and corrected score: {grading}")


def _step_through(run: "RunReview", answers: Sequence["AnswerToReview"]) -> None:
    from fetchbench.report.terminal.reviews import print_for_review

    console, place, judged = context.console(), 0, set()
    while place < len(answers):
        answer = answers[place]
        print_for_review(console, answer, place + 1, len(answers))
        choice, note = _ask(answer)
        if choice == "q":
            break
        if verdict := _VERDICTS.get(choice):
            run.give_verdict(answer, verdict, note)
            judged.add(answer.hash)
        place = max(0, place - 1) if choice == "b" else place + 1
    click.echo(f"\nReviewed {len(judged):,} of {len(answers):,}.")


def _ask(answer: "AnswerToReview") -> tuple[str, str]:
    """A letter, and the note typed after it."""
    words = ("correct", "partly", "wrong", "declined", "skip", "back", "quit")
    while True:
        try:
            word, _, note = click.prompt(_ASK, type=str).strip().partition(" ")
        except click.Abort:  # Ctrl-C, or the end of the input
            return "q", ""
        word = word.lower()
        if word == "partly":
            note = note.removeprefix("right")
        if word in ("m", "more"):
            click.echo_via_pager(inert(answer.text))
        elif word and any(known.startswith(word) for known in words):
            return word[0], inert(note).strip()
        else:
            click.echo("Type one of those letters. A note may follow it, after a space.")

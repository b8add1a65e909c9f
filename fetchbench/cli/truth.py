"""`fetchbench truth`: the phrases that show whether a fetch tool really read a page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context

if TYPE_CHECKING:
    from fetchbench.authoring.truth import TruthResult


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--headed", is_flag=True, help="Open a window, so that you can pass a site's check.")
@click.option(
    "--from",
    "saved",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Read one page from a copy that you saved: HTML, MHTML, PDF or text.",
)
@click.option("--renew", is_flag=True, help="Propose new phrases in place of the old.")
@context.json_option
def truth(
    ids: tuple[str, ...], headed: bool, saved: Path | None, renew: bool, as_json: bool
) -> None:
    """Confirm or propose pages' phrases, in a real browser.

    Reads the pages in pages/, writes their `phrases` and `checked`, and keeps each one's text and
    screenshot in snapshots/truth/. Exits with 1 if a page was not confirmed.

    \b
    Examples:
      fetchbench truth
      fetchbench truth acme-reviews --headed
      fetchbench truth acme-reviews --from ~/Downloads/acme.mhtml
    """
    from fetchbench.api.truth import read_truth
    from fetchbench.report.terminal.progress import ProgressDisplay

    if saved and headed:
        raise click.UsageError("--from reads a file and opens no window. Leave out --headed.")
    workspace, saved = context.workspace(), saved and context.given_path(saved)
    with ProgressDisplay(context.console(stderr=True)) as progress:
        results = read_truth(
            workspace, ids, saved=saved, headed=headed, renew=renew, progress=progress
        )
    if as_json:
        context.print_json({"pages": results})
    else:
        _print_results(results)
    context.fail_if(not all(result.holds and result.is_fresh for result in results))


def _print_results(results: Sequence["TruthResult"]) -> None:
    from fetchbench.report.terminal.screen import indented, shown

    console = context.console()
    for result in results:
        label = shown(result.outcome, "green" if result.holds else "red")
        label.pad_right(11 - len(result.outcome))
        console.print(label + shown(result.id, "bold"))
        for line, style in _lines(result):
            console.print(indented(line, 11, style))
    counts = Counter(result.outcome for result in results)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    console.print(f"Truth: {tally}. The evidence is in snapshots/truth/.")
    if counts["proposed"]:
        console.print("Read the proposed phrases, and edit any that may not be there tomorrow.")


def _lines(result: "TruthResult") -> Iterator[tuple[str, str]]:
    def command(*options: str) -> str:
        return context.command_line("truth", result.id, *options)

    if result.outcome == "proposed":
        yield from ((f'"{phrase}"', "") for phrase in result.phrases)
    yield from ((f'missing "{phrase}"', "") for phrase in result.missing)
    yield from ((warning, "yellow") for warning in result.warnings)
    if result.holds:
        return
    if result.detail:
        wall = result.outcome == "blocked"
        yield f"Wall: {result.detail}" if wall else result.detail, ""
    yield f"What was seen: {result.evidence}", "dim"
    if result.is_fresh:
        yield f"Its truth of {result.checked:%Y-%m-%d %H:%M} UTC still holds.", "dim"
    elif result.outcome == "changed":
        yield f"If the page has changed: {command('--renew')}", "dim"
    elif result.outcome == "blocked" and result.via == "browser":
        yield f"Pass the check yourself: {command('--headed')}", "dim"
        yield f"Or save the page: {command('--from', 'FILE')}", "dim"

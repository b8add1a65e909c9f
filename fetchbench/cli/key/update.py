"""`fetchbench verify --update`: show each change to a source, and ask whether to take it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fetchbench.api import questions
from fetchbench.cli import context
from fetchbench.cli.key.dialogue import can_ask, confirm, say
from fetchbench.report.table import Styled, Table
from fetchbench.report.terminal.screen import indented, print_table
from fetchbench.report.terminal.verdicts import word_diff

if TYPE_CHECKING:
    from fetchbench.authoring.upkeep import Proposal
    from fetchbench.record.verify import Verification
    from fetchbench.workspace import Workspace


def update_key(
    workspace: "Workspace", verified: "Verification", *, rewordings: bool, accepted: Sequence[str]
) -> "Verification":
    """Give the verdicts as they stand after the edits."""
    updated = questions.update_key(
        workspace, verified, _decide, rewordings=rewordings, accepted=accepted
    )
    for warning in updated.warnings:
        say(warning, style="yellow")
    say(f"Key updated: {updated.stamped} stamped as checked, {updated.revised} revised.")
    return updated.verified


def _decide(proposal: "Proposal", agreed: bool) -> bool:
    console, verdict = context.console(stderr=True), proposal.verdict
    say(f"{verdict.id}: {'a value has changed' if proposal.changed else 'reworded'}", style="bold")
    if agreed or can_ask():  # otherwise the verdict is about to show the same
        for passage in verdict.passages:
            console.print(indented(word_diff(passage.quoted, passage.found)))
        for warning in verdict.warnings:
            say(f"warning: {warning}", by=2, style="yellow")
    if proposal.changed:
        table = Table("In the key", "On the page")
        for old, new in proposal.changed:
            table.add_row(Styled(str(old), "bad"), Styled(str(new), "good"))
        print_table(console, table)
    if agreed:
        return True
    if can_ask():
        value = "Take the new value, and keep the old one as stale?"
        return confirm(value if proposal.changed else "Take the new wording?")
    flag = "--yes" if proposal.is_rewording else f"--accept {verdict.id}"
    say(f"Left as it is. To take it, add {flag}.", by=2)
    return False

"""`run --dry-run`: what a run would do."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from fetchbench.cli import context
from fetchbench.record.planning import plan_run
from fetchbench.report.figures import count, counted
from fetchbench.report.terminal.screen import indented, shown
from fetchbench.store import Run
from fetchbench.workspace import Workspace


def print_plan(
    workspace: Workspace,
    providers: Sequence[str],
    resumed: Path | None,
    *,
    unverified: bool,
    as_json: bool,
) -> None:
    run = Run(resumed) if resumed else None
    plans = plan_run(workspace, providers, unverified=unverified, resumed=run)
    calls = sum(plan.calls for plan in plans if not plan.problem)
    if as_json:
        context.print_json({"dry_run": True, "calls": calls, "providers": plans})
        return
    console = context.console()
    table = Table("provider", "kind", box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
    table.add_column("calls", justify="right")
    for plan in plans:
        style = "dim" if plan.problem else None
        table.add_row(shown(plan.provider), plan.kind, count(plan.calls), style=style)
    console.print(table)
    for plan in plans:
        if plan.problem:
            console.print(
                indented(f"{plan.provider} would be skipped: {plan.problem}.", 1, "yellow")
            )
    console.print(
        f"At most {counted(calls, 'call')}, if every question verifies. Nothing was sent."
    )

"""Print what `run --dry-run` found: each provider's calls, and what they would cost."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fetchbench.cli import context
from fetchbench.report.numbers import count, dollars
from fetchbench.report.sentences import grouped
from fetchbench.report.table import Table
from fetchbench.report.terminal.screen import indented, print_table, shown
from fetchbench.wording import counted, listed

if TYPE_CHECKING:
    from fetchbench.api.running import RunEstimate


def print_estimate(estimate: "RunEstimate", cap: float | None, *, as_json: bool) -> None:
    if as_json:
        context.print_json(estimate)
        return
    console = context.console()
    table = Table("provider", "kind", figures=("calls", "estimate", "price date"), prose=[""])
    for plan in estimate.providers:
        cells = (count(plan.calls), dollars(plan.cost), str(plan.price_date or ""))
        remark = "skipped" if plan.problem else ""
        table.add_row(plan.provider, plan.kind, *cells, remark, tone="muted" if remark else "")
    print_table(console, table)
    for warning in _warnings(estimate):
        console.print(indented(warning, 1, "yellow"))
    calls = counted(estimate.calls, "call")
    console.print(f"\nAt most {calls}, if every question verifies. Nothing was sent.")
    if estimate.calls:
        console.print(shown(_cost(estimate, cap)))


def _warnings(estimate: "RunEstimate") -> Iterator[str]:
    plans = estimate.providers
    for names, problem in grouped((plan.provider, plan.problem) for plan in plans):
        yield f"{names} would be skipped: {problem}."
    for names, warning in grouped((plan.provider, plan.warning) for plan in plans):
        yield f"{names}: {warning}."
    agents = {plan.provider for plan in plans if plan.kind == "agent"}
    if lanes := [name for name in estimate.unpriced if name in agents]:
        yield (
            f"No estimate for {listed(lanes)}: a lane's call is a whole rollout, whose tokens "
            "and searches are known only afterwards. To learn its cost, run with a small "
            "--max-cost (an API lane needs `token_prices`), then resume."
        )


def _cost(estimate: "RunEstimate", cap: float | None) -> str:
    if estimate.cost is None:
        return "The cost is unknown. Give each provider a `price`, in USD a call."
    if not (estimate.cost or estimate.unpriced):
        return "They would cost nothing."
    sentence = f"About {dollars(estimate.cost)} at listed prices"
    if estimate.unpriced:
        sentence += f", and an unknown amount for {listed(estimate.unpriced)}"
    if cap is not None and estimate.cost > cap:
        sentence += f". That is over the cap of {dollars(cap)}, so the run would stop early"
    return f"{sentence}."

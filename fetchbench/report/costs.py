"""What the rows of a board cost, and where those figures came from."""

from collections.abc import Sequence

from fetchbench.grade.scorecard import Cost, Row
from fetchbench.report.numbers import NOT_APPLICABLE, dollars
from fetchbench.wording import counted

COST_HEADINGS = ("per 1k", "per full")


def cost_cells(cost: Cost) -> tuple[str, str]:
    if cost.basis == "unknown":
        return "unknown", NOT_APPLICABLE
    about = "~" if cost.basis == "listed" and cost.total else ""
    per_full = cost.per_full_answer
    return (
        about + dollars(cost.per_1000_calls),
        NOT_APPLICABLE if per_full is None else about + dollars(per_full),
    )


def cost_summary(rows: Sequence[Row]) -> str:
    costs = [row.cost for row in rows if row.measured]
    if not (totals := [cost.total for cost in costs if cost.total is not None]):
        return "unknown. Give each provider a `price`, in USD a call."
    parts = [f"{dollars(sum(totals))} for the measured rows"]
    if unpriced := sum(cost.unpriced_calls for cost in costs):
        parts[0] += f", without {counted(unpriced, 'call')} of unknown cost"
    if any(cost.basis == "listed" and cost.total for cost in costs):
        dates = [cost.price_date for cost in costs if cost.price_date]
        parts.append(
            "~ marks a listed price" + (f" (the oldest is from {min(dates)})" if dates else "")
        )
    if any(cost.basis == "reported" for cost in costs):
        parts.append("a plain figure is as the provider reported it")
    return "; ".join(parts) + "."

"""Gates for CI: limits on a run's scores, and regressions since an earlier run."""

from collections.abc import Iterable

from fetchbench.analysis.comparison import Changes, changes_between
from fetchbench.analysis.gates import limits_broken, parse_limits, regressions_in
from fetchbench.api.arguments import PathName, as_flag, as_list
from fetchbench.api.results import GradedRun, as_graded
from fetchbench.errors import InputError
from fetchbench.grade.scorecard import Scorecard
from fetchbench.workspace import Workspace


def check_gates(
    run: GradedRun | PathName = "latest",
    *,
    workspace: Workspace | PathName = ".",
    fail_under: Iterable[str] = (),
    fail_over: Iterable[str] = (),
    baseline: GradedRun | PathName | None = None,
    fail_on_regression: bool = False,
) -> list[str]:
    """Why gates trip, or nothing if all hold. Limits are written as on the command line.

    A regression, and a limit on growth such as "p95=+20%", are judged against `baseline`.
    """
    gates = Gates(fail_under, fail_over, fail_on_regression, comparing=baseline is not None)
    if not (gates.limits or gates.on_regression):
        raise InputError("No gate was given. Pass fail_under, fail_over or fail_on_regression.")
    card = as_graded(run, workspace).card
    if baseline is None:
        return gates.tripped(card)
    return gates.tripped(card, changes_between(as_graded(baseline, workspace).card, card))


class Gates:
    """`comparing` says that there will be an earlier run to judge against."""

    def __init__(
        self,
        under: Iterable[str],
        over: Iterable[str],
        on_regression: bool = False,
        *,
        comparing: bool = False,
    ) -> None:
        self.limits = parse_limits(
            map(str, as_list(under, str | float | int, "fail_under", 'a list such as ["80%"]')),
            as_list(over, str, "fail_over", 'a list such as ["p95=800ms"]'),
            comparing=comparing,
        )
        self.on_regression = as_flag(on_regression, "fail_on_regression")
        if on_regression and not comparing:
            raise InputError('fail_on_regression needs a baseline, such as baseline="previous".')

    def check_names(self, providers: list[str]) -> None:
        """Refuse a limit on a provider that is not among these, before a run is paid for."""
        for limit in self.limits:
            limit.check_who(providers)

    def tripped(self, card: Scorecard, changes: Changes | None = None) -> list[str]:
        regressions = regressions_in(changes) if changes and self.on_regression else ()
        return [*regressions, *limits_broken(card, self.limits, changes)]

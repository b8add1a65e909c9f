"""Percentile bootstrap intervals over questions, for latency, context size and cost."""

from bisect import bisect_left
from collections.abc import Sequence
from math import ceil, fsum, inf

from fetchbench.grade.stats.draws import DRAWS, permutation
from fetchbench.grade.stats.intervals import Interval

_TAIL = 0.025


def median_interval(values: Sequence[float]) -> Interval | None:
    """The interval for a median, or None with fewer than two values.

    It needs no draws: a resample's median is among the k smallest values when half of its picks
    are, and that chance is binomial.
    """
    n = len(values)
    if n < 2:
        return None
    rank = bisect_left(range(1, n), _TAIL, key=lambda k: _chance_of_half(k, n))
    ordered = sorted(values)
    return ordered[rank], ordered[-1 - rank]


def ratio_interval(numerators: Sequence[float], denominators: Sequence[float]) -> Interval | None:
    """The interval for one total over another, such as cost per correct answer.

    None with fewer than two questions, or with so few non-zero denominators that the ratio has no
    upper bound.
    """
    pairs = sorted(zip(numerators, denominators, strict=True))
    if len(pairs) < 2:
        return None
    # A complex number carries both totals through one addition.
    totals = _resampled_totals([complex(*pair) for pair in pairs])
    ratios = sorted(total.real / total.imag if total.imag else inf for total in totals)
    cut = int(len(ratios) * _TAIL)
    return None if ratios[-1 - cut] == inf else (ratios[cut], ratios[-1 - cut])


def _chance_of_half(k: int, n: int) -> float:
    """P[X >= n/2] for X ~ Binomial(n, k/n), by weights relative to the likeliest count, k."""
    weights = [1.0] * (n + 1)
    for x in range(k, n):
        weights[x + 1] = weights[x] * ((n - x) * k) / ((x + 1) * (n - k))
    for x in range(k, 0, -1):
        weights[x - 1] = weights[x] * (x * (n - k)) / ((n - x + 1) * k)
    return fsum(weights[ceil(n / 2) :]) / fsum(weights)


def _resampled_totals(values: list[complex]) -> list[complex]:
    """The totals of at least DRAWS resamples, in log(n) passes rather than n.

    Totals of m picks, added to a shuffle of themselves, are totals of 2m picks. So the binary
    digits of n say when to double, and when to add one pick more.
    """
    totals = picks = values * ceil(DRAWS / len(values))
    for place, digit in enumerate(f"{len(values):b}"[1:]):
        totals = _add_shuffled(totals, totals, 2 * place)
        if digit == "1":
            totals = _add_shuffled(totals, picks, 2 * place + 1)
    return totals


def _add_shuffled(totals: list[complex], more: list[complex], stream: int) -> list[complex]:
    order = permutation(len(more), stream)
    return [total + more[index] for total, index in zip(totals, order, strict=True)]

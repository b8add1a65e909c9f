"""Intervals for a mean score and for a difference between paired scores."""

from collections.abc import Sequence
from math import fsum, sqrt

from fetchbench.grade.stats.student import boundary, t_critical

Interval = tuple[float, float]

Z = 1.959964


def mean_interval(values: Sequence[float], *, binary: bool) -> Interval | None:
    """Wilson's interval for 0/1 scores, a t interval for other shares, None for no values.

    Shares that are all alike would give a t interval of no width, as if five perfect questions
    proved a perfect provider. They get Wilson's too: no share varies more than a 0/1 score does.
    """
    if not values:
        return None
    if binary or min(values) == max(values):
        return wilson(fsum(values) / len(values), len(values))
    low, high = t_interval(values)
    return max(low, 0.0), min(high, 1.0)


def wilson(rate: float, n: int) -> Interval:
    pull = Z * Z / n
    centre = (rate + pull / 2) / (1 + pull)
    reach = Z * sqrt((rate * (1 - rate) + pull / 4) / n) / (1 + pull)
    return 0.0 if rate == 0 else centre - reach, 1.0 if rate == 1 else centre + reach


def variance(values: Sequence[float]) -> float:
    mean = fsum(values) / len(values)
    return fsum([(value - mean) * (value - mean) for value in values]) / (len(values) - 1)


def t_interval(values: Sequence[float]) -> Interval:
    n = len(values)
    mean, reach = fsum(values) / n, t_critical(n - 1) * sqrt(variance(values) / n)
    return mean - reach, mean + reach


def tango(wins: int, losses: int, n: int) -> Interval:
    """Tango's score interval for a difference of paired 0/1 scores."""

    def plausible(delta: float) -> bool:
        b = (2 * n - wins + losses) * delta - wins - losses
        q = (sqrt(max(b * b + 8 * n * losses * delta * (1 - delta), 0.0)) - b) / (4 * n)
        spread = sqrt(max(n * (2 * q + delta * (1 - delta)), 0.0))
        return abs(wins - losses - n * delta) <= Z * spread

    observed = (wins - losses) / n
    return boundary(plausible, observed, -1.0), boundary(plausible, observed, 1.0)
